# The fault test stands between the engine and these functions of the C library.
FAULTY_CALLS := malloc calloc realloc mmap open read pread write pwrite fsync
$(BUILD)/tests/faults/each_call_mpi_test: LDFLAGS += $(FAULTY_CALLS:%=-Wl,--wrap=%)
