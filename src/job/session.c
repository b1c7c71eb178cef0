#include "job/session.h"

#include "comm/comm.h"
#include "io/file.h"
#include "io/spool.h"
#include "job/memory_limit.h"
#include "kernel/isa.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    NOTICES_SHOWN = 8,
    /* What a rank takes before any data: the program, MPI, HDF5, and the blocks being read. */
    RANK_OVERHEAD = 48 << 20,
    LEAST_DEFAULT_BUDGET = 8 << 20
};

/* The rest is left to the page cache, which the input and the spill files need. */
static uint64_t default_budget(const Runtime *runtime, Resources *resources) {
    if (!resources->node_memory) {
        resources->node_memory = memory_limit("");
    }
    /* Growing tables take more addresses than memory. */
    const uint64_t share =
        min_u64(resources->node_memory / (uint64_t)comm_node_ranks(runtime) / 3 * 2,
                memory_addresses_left() / 2);
    return max_u64(share, RANK_OVERHEAD + LEAST_DEFAULT_BUDGET) - RANK_OVERHEAD;
}

static Status choose_spill_folder(Runtime *runtime, const char *given, Error *err) {
    const char *const usual = getenv("TMPDIR");
    runtime->spill_folder = given ? given : usual && *usual ? usual : "/tmp";
    if (given) {
        int fd = -1;
        TRY(file_open_scratch(given, &fd, err));
        close(fd);
    }
    return OK;
}

Status session_open(Runtime *runtime, MPI_Comm comm, Status so_far, Resources *resources,
                    Error *err) {
    TRY(comm_open(runtime, &comm, err));
    so_far = so_far == OK ? isa_choose(getenv("MPIMR_KERNEL"), &runtime->isa, err) : so_far;
    so_far = so_far == OK ? choose_spill_folder(runtime, resources->spill_folder, err) : so_far;
    TRY(comm_agree(runtime, so_far, err));
    /* Ranks size their messages by it, so they must have the same. */
    runtime->memory_budget =
        resources->memory_budget ? resources->memory_budget : default_budget(runtime, resources);
    comm_combine(runtime, COMBINE_MIN, &runtime->memory_budget, 1);
    return OK;
}

void session_close(Runtime *runtime) {
    spool_pool_free(runtime);
    buffer_free(&runtime->notices);
    buffer_free(&runtime->replaced_files);
    comm_close(runtime);
}

/* Appends up to `most` distinct lines, and says whether more were left. */
static bool keep_distinct(Text lines, uint32_t most, Buffer *kept) {
    Text seen[NOTICES_SHOWN + 1];
    uint32_t count = 0;
    while (lines.size) {
        const char *const end = memchr(lines.data, '\n', lines.size);
        const Text line = {lines.data, end ? (size_t)(end + 1 - lines.data) : lines.size};
        lines = (Text){lines.data + line.size, lines.size - line.size};
        bool is_new = true;
        for (uint32_t i = 0; i < count; i++) {
            is_new &= !text_equal(seen[i], line);
        }
        if (is_new && count == most) {
            return true;
        }
        if (is_new) {
            seen[count++] = line;
            buffer_append(kept, line.data, line.size);
        }
    }
    return false;
}

Status session_collect_notices(Runtime *runtime, Buffer *lines, Error *err) {
    Buffer mine = {0};
    Buffer all = {0};
    keep_distinct(buffer_text(&runtime->notices), NOTICES_SHOWN + 1, &mine);
    const Status so_far = runtime->notices.failed ? fail_memory(err) : buffer_check(&mine, err);
    const Status status = comm_gather(runtime, so_far, buffer_text(&mine), &all, err);
    if (status == OK && keep_distinct(buffer_text(&all), NOTICES_SHOWN, lines)) {
        buffer_printf(lines, "further notices are left out\n");
    }
    buffer_free(&mine);
    buffer_free(&all);
    return status;
}
