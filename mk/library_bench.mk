# The programs that `make bench` times the library with. They load it as a user's program does.

MPICXX ?= mpicxx
LIBRARY_BENCHES := $(addprefix $(BUILD)/,$(basename $(wildcard bench/library/*.c*)))

.PHONY: library-benches
library-benches: $(LIBRARY_BENCHES)

$(BUILD)/bench/library/mrmpi: bench/library/mrmpi.cc bench/library/workload.h
	@mkdir -p $(@D)
	@$(MPICXX) -DOMPI_SKIP_MPICXX -Wall -Wextra $(WARNINGS) $(CFLAGS) -march=native -o $@ $< -lMapReduceMPI

$(BUILD)/bench/library/job: $(BUILD)/src/cli/arguments.o

$(BUILD)/bench/library/%: bench/library/%.c $(BUILD)/libmpimr.so
	@mkdir -p $(@D)
	@$(COMPILE) -march=native -o $@ $(filter %.c %.o,$^) -L$(BUILD) -Wl,-rpath,$(abspath $(BUILD)) -lmpimr
