# Other MPIs, compilers and processors. The checks take minutes, so .ci/run leaves them out.

# GNU libiconv's header, which conda puts in front of the C library's, renames the functions.
EXTRA_LIBS += $(if $(findstring libiconv_open,$(shell $(PROBE_CC) -E -include iconv.h -x c /dev/null 2>&1)),-liconv)

PORTABILITY_CFLAGS ?= -O1
PORTABILITY_GOAL ?= test
build_in = --no-print-directory BUILD=build/$(1) PROGRAM=build/$(1)/mpimr

.PHONY: test-conda test-mpich check-aarch64

CONDA_FOLDER ?= build/conda-forge
$(CONDA_FOLDER)/bin/mpicc: environment.yml
	@scripts/conda-env $(CONDA_FOLDER) --file environment.yml
	@touch $@

test-conda: $(CONDA_FOLDER)/bin/mpicc
	$$(command -v micromamba || command -v mamba || command -v conda) run \
		--prefix $(abspath $(CONDA_FOLDER)) \
		$(MAKE) $(call build_in,conda) CFLAGS='$(PORTABILITY_CFLAGS)' $(PORTABILITY_GOAL)

# This build also has Arm's unsigned char, which no other test runs with.
# UCX's POSIX shared memory is a file, which the test of a file size limit would break.
test-mpich: export UCX_TLS = ^posix
test-mpich:
	@$(NEED) mpich
	@mkdir -p build/mpich/bin
	@ln -sf $$(command -v mpirun.mpich) build/mpich/bin/mpirun
	@ln -sf $$(command -v hydra_pmi_proxy) build/mpich/bin/
	PATH="$(CURDIR)/build/mpich/bin:$$PATH" $(MAKE) $(call build_in,mpich) MPICC=mpicc.mpich \
		HDF5_CFLAGS="$$($(PKG_CONFIG) --cflags hdf5-mpich)" \
		HDF5_LIBS="$$($(PKG_CONFIG) --libs hdf5-mpich)" \
		EXTRA_SOURCES=tests/mpich/yield.c \
		CFLAGS='$(PORTABILITY_CFLAGS) -funsigned-char' $(PORTABILITY_GOAL)

# It compiles every source file and links nothing, so this machine's library headers serve.
HOST_HEADERS = $(MPI_INCLUDES) -idirafter /usr/include -idirafter /usr/include/$(shell $(CC) -dumpmachine)
check-aarch64:
	@$(NEED) build aarch64
	@$(MAKE) $(PARALLEL) BUILD=build/aarch64 MPICC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
		CPPFLAGS='$(HOST_HEADERS)' CFLAGS='$(PORTABILITY_CFLAGS)' WARNINGS=-Werror \
		build/aarch64/engine.a $(CLI_OBJECTS:$(BUILD)/%=build/aarch64/%)
