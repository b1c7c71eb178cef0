#include "job/memory_limit.h"
#include "support/unit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void write_file(const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", unit_folder(), name);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *const file = fopen(path, "w");
    CU_ASSERT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_least_limit_holds(void) {
    unsetenv("SLURM_MEM_PER_NODE");
    unsetenv("SLURM_MEM_PER_CPU");
    CU_ASSERT(memory_limit(unit_folder()) > 900 << 20);

    write_file("/proc/self/cgroup", "4:memory:/old/job\n0::/slurm/job/step\n");
    write_file("/sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
    write_file("/sys/fs/cgroup/slurm/job/memory.max", "838860800\n");
    CU_ASSERT_EQUAL(memory_limit(unit_folder()), 800 << 20);
    write_file("/sys/fs/cgroup/memory/old/job/memory.limit_in_bytes", "734003200\n");
    CU_ASSERT_EQUAL(memory_limit(unit_folder()), 700 << 20);

    setenv("SLURM_MEM_PER_CPU", "150", 1);
    setenv("SLURM_CPUS_ON_NODE", "4", 1);
    CU_ASSERT_EQUAL(memory_limit(unit_folder()), 600 << 20);
    setenv("SLURM_MEM_PER_NODE", "500", 1);
    CU_ASSERT_EQUAL(memory_limit(unit_folder()), 500 << 20);
}

static void addresses_in_use_are_not_left(void) {
    struct rlimit old;
    CU_ASSERT_FATAL(getrlimit(RLIMIT_AS, &old) == 0);
    const uint64_t limit = min_u64(old.rlim_cur, UINT64_C(1) << 50);
    CU_ASSERT(setrlimit(RLIMIT_AS, &(struct rlimit){limit, old.rlim_max}) == 0);
    CU_ASSERT(memory_addresses_left() > 0 && memory_addresses_left() < limit - (1 << 20));
    CU_ASSERT(setrlimit(RLIMIT_AS, &old) == 0);
}

UNIT_MAIN(TEST(the_least_limit_holds), TEST(addresses_in_use_are_not_left))
