#include "output/backlog.h"
#include "support/unit.h"

#include <stdio.h>

static void records_come_back_across_memory_and_several_files(void) {
    enum { RECORDS = 150, LONGEST = 1 << 20 };
    Error err;
    static Target target = {.kind = TARGET_FILE};
    snprintf(target.parent, sizeof target.parent, "%s", unit_folder());
    static char bytes[LONGEST + RECORDS];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)unit_random(&seed);
    }
    Runtime runtime = {.memory_budget = 1 << 30};
    Backlog backlog = backlog_for(&runtime, &target);
    uint64_t writing = seed;
    for (size_t i = 0; i < RECORDS; i++) {
        const Text record = {bytes + i, 1 + unit_random(&writing) % LONGEST};
        ASSERT_OK(backlog_write_record(&backlog, record, &err));
    }
    CU_ASSERT(backlog.size > 70 << 20 && backlog.head.size <= 2 << 20);
    Buffer record = {0};
    for (size_t i = 0; i < RECORDS; i++) {
        ASSERT_OK(backlog_read_record(&backlog, &record, &err));
        CU_ASSERT(
            text_equal(buffer_text(&record), (Text){bytes + i, 1 + unit_random(&seed) % LONGEST}));
    }
    ASSERT_OK(backlog_read_record(&backlog, &record, &err));
    CU_ASSERT_EQUAL(record.size, 0);
    buffer_free(&record);
    backlog_clear(&backlog);
}

UNIT_MAIN(TEST(records_come_back_across_memory_and_several_files))
