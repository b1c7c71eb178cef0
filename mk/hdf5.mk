# The codecs behind the HDF5 filters that work without a plug-in.
PACKAGES += blosc liblz4 liblzf libzstd
