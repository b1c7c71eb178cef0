#include "op/cut.h"

#include "base/ordered.h"
#include "comm/comm.h"

static inline Text ranked_group(Text key) {
    uint32_t size = 0;
    memcpy(&size, key.data + key.size - GROUP_SIZE_BYTES, sizeof size);
    return (Text){key.data, size};
}

static inline bool continues_group(const Cut *cut, Text key) {
    return cut->last.size && (!cut->spec->group_count ||
                              padded_texts_equal(ranked_group(key), ranked_group(cut->last)));
}

static inline bool ties_with_last(const Cut *cut, Text key) {
    return (cut->spec->ties || cut->spec->distinct) && cut->last.size &&
           padded_texts_equal(ranked_values(cut->spec, key), ranked_values(cut->spec, cut->last));
}

bool cut_keeps(Cut *cut, Text key) {
    const bool is_tie = ties_with_last(cut, key);
    if (!is_tie) {
        cut->ahead = cut->count = continues_group(cut, key) ? cut->count : 0;
    }
    cut->last = key;
    const bool is_repeat = is_tie && cut->spec->distinct;
    cut->count += !is_repeat;
    return !is_repeat && cut->ahead < cut->spec->limit;
}

bool cut_is_over(const Cut *cut) {
    return !cut->spec->group_count &&
           (cut->spec->ties ? cut->ahead : cut->count) >= cut->spec->limit;
}

static Status save_last(Cut *cut, Error *err) {
    cut->saved.size = 0;
    buffer_append(&cut->saved, cut->last.data, cut->last.size);
    cut->last = buffer_text(&cut->saved);
    return buffer_check(&cut->saved, err);
}

Status cut_records(Cut *cut, const Record *records, uint32_t *count, Record *kept, Error *err) {
    const uint32_t given = *count;
    bool stays[RECORD_BATCH];
    for (uint32_t i = 0; i < given; i++) {
        stays[i] = cut_keeps(cut, records[i].key);
    }
    *count = records_keep(kept, records, stays, given);
    return given ? save_last(cut, err) : OK;
}

void cut_free(Cut *cut) {
    buffer_free(&cut->saved);
}

/* A rank's summary is its first key, then its last key with the counts there. */
static Status cut_locally(Cut *cut, Sorter *sorter, Pile *kept, Buffer *summary, Error *err) {
    for (uint32_t given = 1; given && !cut_is_over(cut);) {
        const Record *records = NULL;
        TRY(sorter_next(sorter, &records, &given, err));
        if (given && !cut->last.size) {
            record_append(summary, (Record){.key = records[0].key});
        }
        Record staying[RECORD_BATCH];
        uint32_t count = given;
        TRY(cut_records(cut, records, &count, staying, err));
        for (uint32_t i = 0; i < count; i++) {
            TRY(pile_copy(kept, staying[i], err));
        }
    }
    const uint64_t counts[] = {cut->count, cut->ahead};
    if (cut->last.size) {
        record_append(summary, (Record){cut->last, {(const char *)counts, sizeof counts}});
    }
    return buffer_check(summary, err);
}

/* Moves the cut past all of one rank's records. */
static void pass_rank(Cut *cut, Text first, Record end) {
    uint64_t count = load_u64(end.value.data);
    uint64_t ahead = load_u64(end.value.data + sizeof count);
    if (continues_group(cut, end.key)) {
        const uint64_t before = cut->count - (cut->spec->distinct && ties_with_last(cut, first));
        ahead = ties_with_last(cut, end.key) ? cut->ahead : before + ahead;
        count += before;
    }
    cut->last = end.key;
    cut->count = count;
    cut->ahead = ahead;
}

/* Without groups and repeats, all of a rank's records stay if its last does. */
static bool keeps_last(Cut cut, Text summary) {
    if (!summary.size || cut.spec->group_count || cut.spec->distinct) {
        return false;
    }
    const Text first = record_take(&summary).key;
    pass_rank(&cut, first, record_take(&summary));
    return cut.ahead < cut.spec->limit;
}

Status cut_across_ranks(Runtime *runtime, Cut *cut, Sorter *sorter, Pile *kept, Error *err) {
    Cut local = {.spec = cut->spec};
    Buffer summary = {0};
    Buffer all = {0};
    Status status = cut_locally(&local, sorter, kept, &summary, err);
    status = comm_gather_all(runtime, status, buffer_text(&summary), &all, err);
    if (status == OK) {
        uint64_t lower_size = summary.size;
        comm_sum_before(runtime, &lower_size, 1);
        for (Text lower = {all.data, lower_size}; lower.size;) {
            const Text first = record_take(&lower).key;
            pass_rank(cut, first, record_take(&lower));
        }
        cut->keeps_all = keeps_last(*cut, buffer_text(&summary));
        status = comm_agree(runtime, save_last(cut, err), err);
    }
    cut_free(&local);
    buffer_free(&summary);
    buffer_free(&all);
    return status;
}
