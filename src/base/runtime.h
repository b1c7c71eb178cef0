/* What every part of a running job shares on one rank. There is no global state. */
#pragma once

#include "base/buffer.h"

typedef enum Isa { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

typedef struct Counters {
    uint64_t rows_read;
    uint64_t bytes_read;
    uint64_t bad_rows;
    uint64_t rows_written;
    uint64_t shuffle_bytes; /* sent to other ranks in exchanges, gathers and reductions */
    uint64_t messages;      /* collective calls, and non-empty messages within exchanges */
    uint64_t spill_bytes;
} Counters;

typedef struct Runtime {
    struct Comm *comm;
    int32_t rank;
    int32_t ranks;
    Isa isa;
    /* Bytes for this rank. Spools share half of it and spill past that. An operator's own tables
     * and buffers stay within runtime_share(); at most two operators work at once. */
    uint64_t memory_budget;
    const char *spill_folder;
    struct SpoolPool *spool_pool; /* made by the first spool, freed by spool_pool_free() */
    Counters counters;
    double waiting;                  /* seconds spent waiting for other ranks to end a scan */
    Buffer replaced_files;           /* const char *: the old outputs that the job is to replace */
    Buffer notices;                  /* lines for the user */
    const char *volatile hdf5_input; /* the path that the HDF5 library is reading now, or NULL */
    mpimr_progress_function *on_progress;
    void *progress_context;
} Runtime;

static inline uint64_t runtime_share(const Runtime *runtime) {
    return runtime->memory_budget / 4;
}

/* Keeps a line that the user sees once, however many ranks or passes raise it. */
void runtime_notice(Runtime *runtime, const char *format, ...) PRINTF_LIKE(2, 3);
