#include "job/memory_limit.h"

#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* "max", 0 and anything else that is no positive number set no limit. */
static uint64_t limit_from(const char *text, uint64_t unit) {
    const uint64_t value = text ? strtoull(text, NULL, 10) : 0;
    return value && value < UINT64_MAX / unit ? value * unit : UINT64_MAX;
}

static uint64_t slurm_limit(void) {
    const uint64_t cpus = limit_from(getenv("SLURM_CPUS_ON_NODE"), 1);
    const uint64_t per_cpu = limit_from(getenv("SLURM_MEM_PER_CPU"), 1 << 20);
    return min_u64(limit_from(getenv("SLURM_MEM_PER_NODE"), 1 << 20),
                   per_cpu < UINT64_MAX / cpus ? per_cpu * cpus : UINT64_MAX);
}

/* A group is bound by the limits of all those above it. */
static uint64_t group_limit(const char *root, const char *mount, char *group, const char *name) {
    uint64_t limit = UINT64_MAX;
    for (;;) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, name);
        FILE *const file = fopen(path, "re");
        if (file) {
            char line[32];
            limit = min_u64(limit, limit_from(fgets(line, sizeof line, file), 1));
            fclose(file);
        }
        char *const slash = strrchr(group, '/');
        if (!slash) {
            return limit;
        }
        *slash = '\0';
    }
}

static uint64_t control_group_limit(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *const groups = fopen(line, "re");
    if (!groups) {
        return UINT64_MAX;
    }
    uint64_t limit = UINT64_MAX;
    while (fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *const version1 = strstr(line, ":memory:");
        if (strncmp(line, "0::", strlen("0::")) == 0) {
            limit = min_u64(limit, group_limit(root, "", line + strlen("0::"), "memory.max"));
        } else if (version1) {
            limit = min_u64(limit, group_limit(root, "/memory", version1 + strlen(":memory:"),
                                               "memory.limit_in_bytes"));
        }
    }
    fclose(groups);
    return limit;
}

uint64_t memory_limit(const char *root) {
    const uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return min_u64(machine, min_u64(slurm_limit(), control_group_limit(root)));
}

uint64_t memory_addresses_left(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return UINT64_MAX;
    }
    char pages[32] = "";
    FILE *const file = fopen("/proc/self/statm", "re");
    const uint64_t used = file && fgets(pages, sizeof pages, file)
                              ? strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE)
                              : 0;
    if (file) {
        fclose(file);
    }
    return limit.rlim_cur - min_u64(used, limit.rlim_cur);
}
