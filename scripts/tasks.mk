# Targets that do more than compile. Each first installs the packages that it lacks, and then
# builds in a new make, which sees them.

# Debian's modules are installed for Debian's Python, which need not be the first on PATH.
PYTHON ?= $(shell python3 -c 'import h5py' 2>/dev/null && echo python3 || \
	command -v /usr/bin/python3 || echo python3)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
NEED = PROBE_CC='$(PROBE_CC)' PYTHON='$(PYTHON)' scripts/packages install

.PHONY: demo test test-cluster sanitize coverage fuzz bench print-python

DEMO_RANKS ?= 4
DEMO_RUN = mpirun -np $(DEMO_RANKS) ./$(PROGRAM)
demo: export OMPI_ALLOW_RUN_AS_ROOT = 1
demo: export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1
demo: export OMPI_MCA_rmaps_base_oversubscribe = 1
demo: export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe
demo:
	@$(NEED) build run
	@$(MAKE) $(PARALLEL) all
	test -e data.h5 || $(DEMO_RUN) gen emp --rows 1M --keys 10 -o data.h5
	$(DEMO_RUN) topn -k 10 data.h5 -f table
	$(DEMO_RUN) groupby -g deptno -a 'sum(sal)' data.h5 -f table

test:
	@$(NEED) build run test
	@$(MAKE) $(PARALLEL) all unit-tests examples
	@$(PYTHON) tests/run_unit.py $(UNIT_TESTS)
	$(PYTHON) tests/examples/run.py $(BUILD)/examples
	$(PYTHON) tests/e2e/run.py --program $(PROGRAM) $(E2E_OPTIONS)
	$(PYTHON) tests/differential/run.py --program $(PROGRAM) $(DIFFERENTIAL_OPTIONS)
	$(PYTHON) tests/docs/run.py --program $(PROGRAM)

test-cluster:
	@$(NEED) build run cluster
	@$(MAKE) $(PARALLEL) all
	$(PYTHON) tests/cluster/run.py --program $(PROGRAM)

SANITIZERS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize: export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/sanitize/leaks.supp:print_suppressions=0
# The sanitizer misjudges the thread-local blocks of MPI's plug-ins, and crashes when it scans them.
sanitize: export ASAN_OPTIONS = intercept_tls_get_addr=0
sanitize: export UBSAN_OPTIONS = print_stacktrace=1
sanitize:
	@$(MAKE) --no-print-directory BUILD=build/sanitize PROGRAM=build/sanitize/mpimr \
		CFLAGS='$(SANITIZERS)' EXTRA_SOURCES=tests/sanitize/mpi_leaks.c E2E_OPTIONS='--ranks 3' \
		DIFFERENTIAL_OPTIONS='--count 60' test

coverage:
	@$(NEED) build coverage
	@[ ! -d build/coverage ] || find build/coverage -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=build/coverage PROGRAM=build/coverage/mpimr \
		CFLAGS='-O1 --coverage' test
	lcov --quiet --capture --directory build/coverage/src --base-directory . \
		--include '$(CURDIR)/src/*' --output-file build/coverage/lines.info
	genhtml --quiet --output-directory build/coverage build/coverage/lines.info
	@lcov --summary build/coverage/lines.info

FUZZ_SECONDS ?= 60
FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
fuzz:
	@$(NEED) build fuzz
	@OMPI_CC=clang MPICH_CC=clang $(MAKE) $(PARALLEL) BUILD=build/fuzz \
		CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZERS:%=build/fuzz/tests/fuzz/%_fuzz)
	@set -e; for name in $(FUZZERS); do \
		echo "fuzz $$name"; \
		mkdir -p build/fuzz/corpus/$$name; \
		build/fuzz/tests/fuzz/$${name}_fuzz -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
			-verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/$$name- \
			build/fuzz/corpus/$$name; \
	done

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/support/expr_table.o $(ENGINE)
	@$(MPICC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

# A Python that already has the peers can be named in BENCH_PYTHON.
BENCH_PYTHON ?= build/peers/bin/python
bench: $(filter build/peers/%,$(BENCH_PYTHON))
	@$(NEED) build run bench
	@$(MAKE) $(PARALLEL) all build/pread library-benches
	$(BENCH_PYTHON) -m bench --program $(PROGRAM) $(BENCH_OPTIONS)

build/peers/bin/python:
	@scripts/conda-env build/peers python=3.12 python-duckdb polars h5py numpy pytables

build/pread: bench/pread.c $(BUILD)/src/cli/launch.o
	@mkdir -p $(@D)
	@$(COMPILE) -o $@ $(filter %.c %.o,$^)

print-python:
	@echo $(PYTHON)
