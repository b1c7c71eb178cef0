# `make lint`. A stamp under build/lint saves clang-tidy from reading a file that has not changed.

C_FILES = $(sort $(shell find $(wildcard src include tests bench examples) -name '*.[ch]'))
SHELL_FILES = $(shell grep -rlE '^.!/.*\<(ba)?sh$$' .ci scripts slurm tests)
TIDY_STAMPS = $(patsubst %.c,build/lint/%.tidy,$(filter-out $(KERNEL_SOURCES),$(filter %.c,$(C_FILES)))) \
	$(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=build/lint/%.$(isa).tidy))
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show 2>/dev/null)))
# A folder that already has ruff and mypy can be named in PYTHON_LINTERS.
PYTHON_LINTERS ?= build/linters/bin

.PHONY: lint lint-format lint-layers lint-python lint-shell lint-tidy

lint:
	@$(NEED) build test lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-format lint-layers lint-python lint-shell lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	@$(PYTHON) scripts/check_layers.py src

lint-python: $(PYTHON_LINTERS)/ruff
	@$(PYTHON_LINTERS)/ruff check --quiet .
	@$(PYTHON_LINTERS)/ruff format --quiet --diff .
	@$(PYTHON_LINTERS)/mypy

lint-shell:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

lint-tidy: $(TIDY_STAMPS)

build/linters/bin/ruff:
	@scripts/conda-env build/linters python=3.12 ruff=0.16 mypy=1.20

# $(1) is the stamp's ending and $(2) the instruction set's options.
define TIDY_RULE
build/lint/%$(1): %.c .clang-tidy
	@mkdir -p $$(@D)
	@$$(MPICC) $$(INCLUDES) -Itests $(2) -MM -MP -MT $$@ -MF $$@.d $$<
	@clang-tidy --quiet $$< -- $$(INCLUDES) $$(MPI_INCLUDES) -Itests $$(REQUIRED_CFLAGS) $(2) \
		-fno-caret-diagnostics
	@touch $$@
endef
$(eval $(call TIDY_RULE,.tidy))
$(foreach isa,$(ISAS),$(eval $(call TIDY_RULE,.$(isa).tidy,$(FLAGS_$(isa)))))

-include $(shell find build/lint -name '*.d' 2>/dev/null)
