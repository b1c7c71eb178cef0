/* Finds values of given ranks in sets that stay spread over all ranks. Each round counts the
 * candidates into bins, adds the counts over the ranks and keeps one bin. */
#pragma once

#include "io/spool.h"
#include "op/keys/codes.h"

/* In a spool, it stands before `count` codes of `width` words, all aligned. */
typedef struct RunHead {
    uint64_t set;
    uint32_t count, width;
} RunHead;

/* The run at the start of `*block`, which is moved past it. */
static inline const RunHead *run_take(Text *block) {
    const RunHead *const head = (const RunHead *)block->data;
    const size_t size = sizeof *head + sizeof(int64_t) * head->count * head->width;
    *block = (Text){block->data + size, block->size - size};
    return head;
}

static inline const int64_t *run_codes(const RunHead *head) {
    return (const int64_t *)(head + 1);
}

typedef struct Target {
    uint64_t set;
    uint64_t index; /* among the candidates, in rising order */
    uint32_t width;
    uint32_t word;                 /* how many words of the code are known */
    int64_t code[CODE_WIDE_WORDS]; /* the answer */
    IntRange range;                /* of the candidates' next word */
} Target;

/* Collective. All ranks have the same targets, by rising set, with `word` 0 and a range that holds
 * the first word of all the set's codes. */
Status selection_run(Runtime *runtime, Spool *runs, Target *targets, size_t count, Error *err);
