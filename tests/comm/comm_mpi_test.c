#include "comm/comm.h"
#include "support/unit.h"

static void lowest_failing_rank_speaks(void) {
    Runtime *const runtime = unit_runtime();
    Error err;
    const int32_t first = runtime->ranks / 2;
    const Status mine = runtime->rank >= first ? fail_usage(&err, "%d", runtime->rank - first) : OK;
    CU_ASSERT_EQUAL(comm_agree(runtime, mine, &err), MPIMR_ERROR_USAGE);
    CU_ASSERT_STRING_EQUAL(err.message, "0");
}

static void values_past_the_sign_bit_combine(void) {
    Runtime *const runtime = unit_runtime();
    CU_ASSERT_EQUAL(comm_max(runtime, runtime->rank ? 5 : UINT64_MAX), UINT64_MAX);
    uint64_t before = 2;
    comm_sum_before(runtime, &before, 1);
    CU_ASSERT_EQUAL(before, 2 * (uint64_t)runtime->rank);
}

static void add_words(const void *from, void *into, void *context) {
    for (size_t i = 0; i < *(const size_t *)context; i++) {
        ((uint64_t *)into)[i] += ((const uint64_t *)from)[i];
    }
}

static void reduce_merges_whole_elements(void) {
    Runtime *const runtime = unit_runtime();
    static uint64_t words[200000];
    size_t count = COUNT_OF(words);
    words[count - 1] = 3;
    comm_reduce(runtime, words, sizeof words, add_words, &count);
    CU_ASSERT(runtime->rank || words[count - 1] == 3 * (uint64_t)runtime->ranks);
}

static void exchange_delivers_in_rank_order(void) {
    Runtime *const runtime = unit_runtime();
    Error err;
    char outgoing[64];
    uint64_t sizes[64];
    for (int32_t rank = 0; rank < runtime->ranks; rank++) {
        outgoing[rank] = (char)(runtime->rank + 2 * rank);
        sizes[rank] = 1;
    }
    Buffer incoming = {0};
    bool more = runtime->rank == 0;
    ASSERT_OK(comm_exchange(runtime, OK, outgoing, sizes, &incoming, &more, &err));
    CU_ASSERT(more && incoming.size == (size_t)runtime->ranks);
    for (int32_t rank = 0; rank < runtime->ranks; rank++) {
        CU_ASSERT_EQUAL(incoming.data[rank], rank + 2 * runtime->rank);
    }
    buffer_free(&incoming);
}

typedef struct Letters {
    char mine;
    int32_t left;
    Buffer seen;
    size_t refuse_at;
} Letters;

static Status give_letter(void *context, Text *block, Error *err) {
    (void)err;
    Letters *const letters = context;
    *block = (Text){&letters->mine, letters->left-- > 0};
    return OK;
}

static Status take_letter(void *context, Text block, Error *err) {
    Letters *const letters = context;
    buffer_append(&letters->seen, block.data, block.size);
    return letters->seen.size == letters->refuse_at ? fail_data(err, "full") : OK;
}

static void funnel_keeps_order_and_stops_on_failure(void) {
    Runtime *const runtime = unit_runtime();
    Error err;
    Letters letters = {.mine = (char)('a' + runtime->rank), .left = 2};
    ASSERT_OK(comm_funnel(runtime, OK, give_letter, take_letter, &letters, &err));
    CU_ASSERT_EQUAL(letters.seen.size, runtime->rank ? 0 : 2 * (size_t)runtime->ranks);
    for (size_t i = 0; i < letters.seen.size; i++) {
        CU_ASSERT_EQUAL(letters.seen.data[i], (char)('a' + i / 2));
    }
    buffer_free(&letters.seen);
    letters = (Letters){.left = 2, .refuse_at = (size_t)runtime->ranks};
    CU_ASSERT_EQUAL(comm_funnel(runtime, OK, give_letter, take_letter, &letters, &err),
                    MPIMR_ERROR_DATA);
    CU_ASSERT_STRING_EQUAL(err.message, "full");
    buffer_free(&letters.seen);
}

UNIT_MAIN(TEST(lowest_failing_rank_speaks), TEST(values_past_the_sign_bit_combine),
          TEST(reduce_merges_whole_elements), TEST(exchange_delivers_in_rank_order),
          TEST(funnel_keeps_order_and_stops_on_failure))
