PACKAGES += libisal
