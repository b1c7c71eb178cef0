#include "io/spool.h"
#include "support/unit.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { SPOOLS = 3, MEBIBYTE = 1 << 20 };

static Runtime runtime_with(uint64_t budget) {
    return (Runtime){.memory_budget = budget, .spill_folder = unit_folder()};
}

/* A piece is its size and then random bytes. */
static void add_piece(Spool *spool, size_t size, uint64_t *seed, Buffer *copy) {
    Error err;
    char *room = NULL;
    ASSERT_OK(spool_reserve(spool, size + unit_random(seed) % 100, &room, &err));
    memset(room, (int)(unit_random(seed) % 256), spool_room(spool) + READ_PAD);
    memcpy(room, &size, sizeof size);
    buffer_append(copy, room, size);
    spool_commit(spool, size);
}

static void expect_whole_pieces(Spool *spool, bool take, Text expected) {
    Error err;
    Buffer all = {0};
    for (Text block = {.size = 1}; block.size;) {
        ASSERT_OK((take ? spool_take : spool_read)(spool, &block, &err));
        size_t at = 0;
        while (at < block.size) {
            at += load_u64(block.data + at);
        }
        CU_ASSERT_EQUAL(at, block.size);
        buffer_append(&all, block.data, block.size);
    }
    CU_ASSERT(text_equal(buffer_text(&all), expected));
    buffer_free(&all);
}

static void pieces_come_back_whole_at_any_budget(void) {
    static const uint64_t BUDGETS[] = {0, MEBIBYTE, 256 * MEBIBYTE};
    Error err;
    for (uint64_t seed = 0, round = 0; round < COUNT_OF(BUDGETS); round++) {
        Runtime runtime = runtime_with(BUDGETS[round]);
        Spool *spools[SPOOLS] = {0};
        Buffer copies[SPOOLS] = {0};
        for (uint32_t step = 0; step < 2000; step++) {
            const size_t which = unit_random(&seed) % SPOOLS;
            if (!spools[which]) {
                ASSERT_OK(spool_create(&runtime, &spools[which], &err));
            }
            const size_t size = 8 + unit_random(&seed) % (step % 20 ? 9000 : 200000);
            add_piece(spools[which], size, &seed, &copies[which]);
            if (step % 100 == 0) {
                CU_ASSERT_EQUAL(spool_size(spools[which]), copies[which].size);
                expect_whole_pieces(spools[which], false, buffer_text(&copies[which]));
                spool_rewind(spools[which]);
                expect_whole_pieces(spools[which], step % 3, buffer_text(&copies[which]));
                spool_free(spools[which]);
                spools[which] = NULL;
                buffer_free(&copies[which]);
            }
        }
        for (size_t which = 0; which < SPOOLS; which++) {
            spool_free(spools[which]);
            buffer_free(&copies[which]);
        }
        CU_ASSERT_EQUAL(runtime.counters.spill_bytes > 0, BUDGETS[round] <= MEBIBYTE);
        spool_pool_free(&runtime);
    }
}

static Status fill(Runtime *runtime, Spool **spool, size_t mebibytes, Error *err) {
    static const char ZEROS[MEBIBYTE] = {0};
    TRY(spool_create(runtime, spool, err));
    for (size_t i = 0; i < mebibytes; i++) {
        TRY(spool_write(*spool, (Text){ZEROS, sizeof ZEROS}, err));
    }
    return OK;
}

static void spill_space_is_reused_and_its_end_reported(void) {
    Error err;
    Runtime runtime = runtime_with(0);
    struct rlimit old;
    CU_ASSERT_FATAL(getrlimit(RLIMIT_FSIZE, &old) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CU_ASSERT_FATAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4 * MEBIBYTE, old.rlim_max}) == 0);
    Spool *lasting = NULL;
    Spool *passing = NULL;
    Status status = fill(&runtime, &lasting, 1, &err);
    for (uint32_t round = 0; round < 10 && status == OK; round++) {
        status = fill(&runtime, &passing, 2, &err);
        spool_free(passing);
    }
    const Status too_much = fill(&runtime, &passing, 4, &err);
    setrlimit(RLIMIT_FSIZE, &old);
    CU_ASSERT(status == OK && too_much == MPIMR_ERROR_DATA && strstr(err.message, unit_folder()));
    spool_free(passing);
    spool_free(lasting);
    spool_pool_free(&runtime);
}

static uint64_t resident_bytes(void) {
    char line[256] = "";
    FILE *const file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file) && strncmp(line, "RssAnon:", 8) != 0) {
    }
    CU_ASSERT(file && fclose(file) == 0);
    return strtoull(line + 8, NULL, 10) << 10;
}

static void memory_past_the_budget_goes_back(void) {
    enum { MANY = 512 };
    Error err;
    Runtime runtime = runtime_with(4 * MEBIBYTE);
    Spool *spools[MANY];
    for (size_t i = 0; i < MANY; i++) {
        char *room = NULL;
        ASSERT_OK(spool_create(&runtime, &spools[i], &err));
        ASSERT_OK(spool_reserve(spools[i], 1, &room, &err));
        memset(room, 1, spool_room(spools[i]));
    }
    const uint64_t peak = resident_bytes();
    for (size_t i = 0; i < MANY; i++) {
        spool_free(spools[i]);
    }
    CU_ASSERT(resident_bytes() + MANY * SPOOL_PAGE_BYTES / 2 < peak);
    spool_pool_free(&runtime);
}

UNIT_MAIN(TEST(pieces_come_back_whole_at_any_budget),
          TEST(spill_space_is_reused_and_its_end_reported), TEST(memory_past_the_budget_goes_back))
