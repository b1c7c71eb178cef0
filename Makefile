# `make` builds ./mpimr and installs nothing. On a cluster, load the MPI and HDF5 modules, or set
# MPICC, HDF5_CFLAGS and HDF5_LIBS.
#
# These install the packages that they lack, saying so first:
#   make demo          generate data.h5 and run two jobs on it
#   make test          unit, end-to-end, differential and documentation tests
#   make sanitize      the same under AddressSanitizer and UndefinedBehaviorSanitizer
#   make test-cluster  the Slurm scripts on a private cluster in network namespaces (as root)
#   make lint          formatting, static analysis and the folder rules
#   make coverage      which lines of src/ the tests run, in build/coverage/index.html
#   make fuzz          each libFuzzer target for FUZZ_SECONDS
#   make bench         time mpimr beside DuckDB, Polars and h5py (see docs/performance.md)
#
# docs/install.md covers install, uninstall, dist, test-install, test-conda, test-mpich and
# check-aarch64.

MPICC ?= mpicc
PKG_CONFIG ?= pkg-config
# Not from the environment, where conda's compilers put a BUILD of their own.
BUILD := build/release
PROGRAM ?= mpimr
.DEFAULT_GOAL := all
CFLAGS ?= -O3 -g

# The last four are the codecs of the HDF5 filters that work without a plug-in.
PACKAGES := libdeflate libisal libarchive blosc liblz4 liblzf libzstd
-include $(wildcard mk/*.mk)
ifeq ($(origin HDF5_CFLAGS),undefined)
HDF5_CFLAGS := $(shell $(PKG_CONFIG) --cflags hdf5 2>/dev/null)
endif
ifeq ($(origin HDF5_LIBS),undefined)
HDF5_LIBS := $(shell $(PKG_CONFIG) --libs hdf5 2>/dev/null)
endif
PACKAGE_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null)

INCLUDES := -Iinclude -Isrc -D_GNU_SOURCE $(patsubst -I%,-isystem %,$(HDF5_CFLAGS) $(PACKAGE_CFLAGS))
# Contracting a*b+c would make results depend on the instruction set.
REQUIRED_CFLAGS := -std=c11 -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -ffp-contract=off \
	-fno-math-errno -fPIC -fvisibility=hidden
COMPILE = $(MPICC) $(INCLUDES) $(CPPFLAGS) $(REQUIRED_CFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
PROBE_CC = $(MPICC) $(INCLUDES) $(CPPFLAGS)
LIBS := $(HDF5_LIBS) $(PACKAGE_LIBS) $(EXTRA_LIBS) -lunistring -lgmp -lm
# Debian's shared HDF5 loads two dozen libraries for S3, a tenth of a short job's time. The command
# takes its archive instead, where that links without them. -rdynamic serves filter plug-ins.
HDF5_ARCHIVE ?= $(wildcard $(patsubst -L%,%/libhdf5.a,$(filter -L/usr/lib/%,$(HDF5_LIBS))))
STATIC_HDF5_LIBS = -rdynamic $(patsubst -lhdf5,$(HDF5_ARCHIVE),$(LIBS)) -lsz -lz -ldl

ISAS := portable $(if $(findstring x86_64,$(shell $(MPICC) -dumpmachine 2>/dev/null)),avx2 avx512)
FLAGS_avx2 := -DKERNEL_AVX2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mfma -mf16c -mpclmul
FLAGS_avx512 := $(filter -m%,$(FLAGS_avx2)) -DKERNEL_AVX512 -mavx512f -mavx512bw -mavx512cd \
	-mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2 -mprefer-vector-width=512

SOURCES := $(sort $(shell find src -name '*.c'))
KERNEL_SOURCES := $(filter-out src/kernel/isa.c,$(filter src/kernel/%,$(SOURCES)))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/% $(KERNEL_SOURCES),$(SOURCES))) \
	$(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/%.$(isa).o))
ENGINE := $(BUILD)/engine.a
EXTRA_OBJECTS := $(EXTRA_SOURCES:%.c=$(BUILD)/%.o)

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests -name '*_test.c')))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))

.PHONY: all clean unit-tests
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAM)

$(PROGRAM): $(CLI_OBJECTS) $(EXTRA_OBJECTS) $(ENGINE)
	@echo "link $@"
	@$(if $(HDF5_ARCHIVE),$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(STATIC_HDF5_LIBS) 2>/dev/null ||) \
		$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(ENGINE): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/packages-found: scripts/packages.txt
	@PROBE_CC='$(PROBE_CC)' scripts/packages check build
	@mkdir -p $(@D)
	@touch $@

$(BUILD)/%.o: %.c | $(BUILD)/packages-found
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) $(if $(filter tests/%,$<),-Itests) -c -o $@ $<

define KERNEL_RULE
$$(BUILD)/%.$(1).o: %.c | $$(BUILD)/packages-found
	@mkdir -p $$(@D)
	@echo "cc $$< ($(1))"
	@$$(COMPILE) $$(FLAGS_$(1)) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

unit-tests: $(UNIT_TESTS)

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(UNIT_SUPPORT) $(EXTRA_OBJECTS) $(ENGINE)
	@$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcunit

clean:
	rm -rf build mpimr

include scripts/tasks.mk scripts/lint.mk
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
