#include "op/shuffle.h"
#include "support/unit.h"

enum { RECORDS = 4000, KEY_BYTES = 98, PACKED_BYTES = 100, ROUND_BYTES = 64 << 10 };

typedef struct Inbox {
    uint64_t total;
    uint64_t round; /* told apart by the count of collective calls */
    uint64_t in_round, most_in_round;
} Inbox;

static void route_to_first(void *context, const Record *records, uint32_t count, uint32_t *ranks) {
    (void)context, (void)records;
    memset(ranks, 0, count * sizeof *ranks);
}

static Status receive(void *context, const Record *records, uint32_t count, Error *err) {
    (void)records, (void)err;
    Inbox *const inbox = context;
    const uint64_t round = unit_runtime()->counters.messages;
    inbox->in_round =
        (round == inbox->round ? inbox->in_round : 0) + (uint64_t)count * PACKED_BYTES;
    inbox->round = round;
    inbox->most_in_round = max_u64(inbox->most_in_round, inbox->in_round);
    inbox->total += count;
    return OK;
}

static void one_receiver_gets_everything_in_bounded_rounds(void) {
    static const char KEY[KEY_BYTES] = {0};
    Runtime *const runtime = unit_runtime();
    Error err;
    runtime->memory_budget = 32 * (uint64_t)ROUND_BYTES;
    Pile pile = {.runtime = runtime};
    for (uint32_t i = 0; runtime->rank && i < RECORDS; i++) {
        ASSERT_OK(pile_add(&pile, (Record){.key = {KEY, sizeof KEY}}, &err));
    }
    Inbox inbox = {0};
    ASSERT_OK(
        shuffle_pile(runtime, OK, &pile, (ShuffleHooks){route_to_first, receive, &inbox}, &err));
    CU_ASSERT_EQUAL(inbox.total, runtime->rank ? 0 : RECORDS * (uint64_t)(runtime->ranks - 1));
    CU_ASSERT(inbox.most_in_round < 2 * ROUND_BYTES + PACKED_BYTES);
}

UNIT_MAIN(TEST(one_receiver_gets_everything_in_bounded_rounds))
