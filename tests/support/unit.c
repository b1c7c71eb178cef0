#include "support/unit.h"

#include "comm/comm.h"
#include "io/spool.h"
#include "kernel/isa.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static Runtime runtime;
static char folder[PATH_MAX];

static bool mpi_is_running(void) {
    int is_running = 0;
    MPI_Initialized(&is_running);
    return is_running;
}

Runtime *unit_runtime(void) {
    if (!mpi_is_running()) {
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        MPI_Init(NULL, NULL);
    }
    if (!runtime.comm) {
        Error err;
        const MPI_Comm world = MPI_COMM_WORLD;
        runtime = (Runtime){.memory_budget = 256 << 20, .spill_folder = unit_folder()};
        ASSERT_OK(isa_choose(getenv("MPIMR_KERNEL"), &runtime.isa, &err));
        ASSERT_OK(comm_open(&runtime, &world, &err));
    }
    return &runtime;
}

static void close_runtime(void) {
    if (runtime.comm) {
        spool_pool_free(&runtime);
        buffer_free(&runtime.notices);
        buffer_free(&runtime.replaced_files);
        comm_close(&runtime);
    }
}

const char *unit_folder(void) {
    if (!*folder) {
        const char *const parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/mpimr-unit-XXXXXX", parent ? parent : "/tmp");
        CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(folder));
    }
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

uint64_t unit_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

void unit_assert_ok(Status status, const Error *err, const char *file, int line) {
    CU_assertImplementation(status == OK, (unsigned)line, status == OK ? "" : err->message, file,
                            "", CU_TRUE);
}

int unit_run(const char *name, CU_TestInfo *tests) {
    CU_SuiteInfo suites[] = {{name, NULL, NULL, NULL, close_runtime, tests}, CU_SUITE_INFO_NULL};
    if (CU_initialize_registry() != CUE_SUCCESS || CU_register_suites(suites) != CUE_SUCCESS) {
        return EXIT_FAILURE;
    }
    CU_basic_set_mode(CU_BRM_NORMAL);
    const bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    if (*folder) {
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    if (mpi_is_running()) {
        MPI_Finalize();
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
