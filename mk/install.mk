# The libraries, the examples and installation. See docs/install.md.

PREFIX ?= /usr/local
# conda's pkg-config would look for packages there.
unexport PREFIX
BINDIR = $(PREFIX)/bin
LIBDIR = $(PREFIX)/lib
INCLUDEDIR = $(PREFIX)/include
DATADIR = $(PREFIX)/share
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/^.define MPIMR_VERSION "\(.*\)"/\1/p' include/mpimr.h)
# Until 1.0, a minor release may change the interface.
SONAME := libmpimr.so.$(basename $(VERSION))
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

.PHONY: libraries examples install uninstall dist test-install

libraries: $(BUILD)/libmpimr.so $(BUILD)/libmpimr.a
examples: $(EXAMPLES)

# As one object, the engine can keep its inner names from clashing with the user's.
$(BUILD)/mpimr.o: $(BUILD)/engine.a
	@$(LD) -r -o $@ --whole-archive $<
	@$(OBJCOPY) --wildcard --keep-global-symbol='mpimr_*' $@

$(BUILD)/libmpimr.a: $(BUILD)/mpimr.o
	@rm -f $@
	@$(AR) qcs $@ $<

$(BUILD)/libmpimr.so: $(BUILD)/mpimr.o
	@echo "link $@"
	@$(MPICC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,defs -o $@ $< $(LIBS)
	@ln -sf $(@F) $(@D)/$(SONAME)

.SECONDEXPANSION:
$(EXAMPLES): %: %.o $$(EXTRA_OBJECTS) $(BUILD)/libmpimr.a
	@$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

INSTALLER = $(foreach name,BINDIR LIBDIR INCLUDEDIR DATADIR DESTDIR VERSION SONAME,$(name)='$($(name))') \
	scripts/install

install: $(PROGRAM) libraries
	@$(INSTALLER) add $(abspath $(PROGRAM)) $(BUILD) '$(MPICC)' '$(filter -L%,$(LDFLAGS)) $(LIBS)'

uninstall:
	@$(INSTALLER) remove

dist:
	@scripts/dist mpimr-$(VERSION) "$(DIST_FOLDER)"

test-install:
	@$(NEED) build run install
	$(PYTHON) tests/install/run.py
