/* Rows become ranked records (see cut.h), and take one of three ways. Without groups they go into a
 * shortlist, or with no limit straight to the sorter; with groups they wait in a group list. What
 * is too long to merge by reduction is sorted, and cut across the ranks. */
#include "op/ranker.h"

#include "base/ordered.h"
#include "comm/comm.h"
#include "op/group_list.h"
#include "op/narrow.h"
#include "op/repeats.h"
#include "op/row_codec.h"
#include "op/screen.h"
#include "op/shortlist.h"
#include "op/sort_key.h"

#include <stdlib.h>

struct Ranker {
    Runtime *runtime;
    const RankSpec *spec;
    RowCodec *codec;
    Sorter *sorter;
    Screen screen;
    Shortlist shortlist;
    GroupBounds *bounds;
    GroupList *group_list;
    Repeats *repeats;

    /* The rows on offer that are still wanted. */
    Batch groups, keys;
    uint32_t count;
    uint32_t rows[BATCH_ROWS + VECTOR_PAD];
    uint32_t group_ids[BATCH_ROWS + VECTOR_PAD];
    RowBytes sort_keys;
    Vector *gathered;       /* for the group columns, then the keys */
    const Vector **columns; /* likewise */

    /* After finishing, the result is what the cut leaves of `kept`, or else all of the sorter. */
    Pile kept;
    Cut cut;
    Text unread;
};

static bool has_shortlist(const RankSpec *spec) {
    return !spec->group_count && spec->limit != NO_LIMIT;
}

static Status create_parts(Ranker *ranker, Error *err) {
    Runtime *const runtime = ranker->runtime;
    const RankSpec *const spec = ranker->spec;
    ranker->gathered = calloc(spec->group_count + spec->key_count, sizeof(Vector));
    ranker->columns = calloc(spec->group_count + spec->key_count, sizeof(Vector *));
    if (!ranker->gathered || !ranker->columns) {
        return fail_memory(err);
    }
    if (spec->group_count && spec->limit) {
        TRY(group_bounds_create(runtime, spec, &ranker->bounds, err));
        TRY(group_list_create(runtime, spec, ranker->bounds, &ranker->group_list, err));
    }
    if (spec->distinct) {
        TRY(repeats_create(runtime, spec, &ranker->repeats, err));
    }
    TRY(row_codec_create(spec->payload, spec->payload_count, &ranker->codec, err));
    return sorter_create(runtime, NULL, NULL, &ranker->sorter, err);
}

Status ranker_create(Runtime *runtime, const RankSpec *spec, Ranker **ranker, Error *err) {
    Ranker *const made = *ranker = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = made->kept.runtime = made->shortlist.pile.runtime = runtime;
    made->spec = made->cut.spec = made->shortlist.spec = made->screen.spec = spec;
    made->screen.isa = runtime->isa;
    const Status status = create_parts(made, err);
    if (status != OK) {
        ranker_free(made);
        *ranker = NULL;
    }
    return status;
}

/* Frees what only the offering of rows needs. */
static void end_offers(Ranker *ranker) {
    shortlist_free(&ranker->shortlist);
    group_list_free(ranker->group_list);
    group_bounds_free(ranker->bounds);
    repeats_free(ranker->repeats);
    row_bytes_free(&ranker->sort_keys);
    ranker->group_list = NULL;
    ranker->bounds = NULL;
    ranker->repeats = NULL;
}

void ranker_free(Ranker *ranker) {
    if (!ranker) {
        return;
    }
    end_offers(ranker);
    const uint32_t columns = ranker->spec->group_count + ranker->spec->key_count;
    for (uint32_t i = 0; ranker->gathered && i < columns; i++) {
        vector_free(&ranker->gathered[i]);
    }
    free(ranker->gathered);
    free((void *)ranker->columns);
    row_codec_free(ranker->codec);
    sorter_free(ranker->sorter);
    pile_clear(&ranker->kept);
    cut_free(&ranker->cut);
    free(ranker);
}

/* The wanted rows of the columns from `begin` to `end`, counting groups and then keys. */
static Status gather(Ranker *ranker, uint32_t begin, uint32_t end, Batch *batch, Error *err) {
    const uint32_t groups = ranker->spec->group_count;
    for (uint32_t i = begin; i < end; i++) {
        ranker->columns[i] =
            i < groups ? ranker->groups.columns[i] : ranker->keys.columns[i - groups];
        if (ranker->count < ranker->keys.rows) {
            TRY(vector_gather(&ranker->gathered[i], ranker->columns[i], ranker->rows, ranker->count,
                              err));
            ranker->columns[i] = &ranker->gathered[i];
        }
    }
    *batch = (Batch){ranker->columns + begin, ranker->count};
    return OK;
}

static Status encode_keys(Ranker *ranker, uint64_t first_position, Error *err) {
    const RankSpec *const spec = ranker->spec;
    RowBytes *const sort_keys = &ranker->sort_keys;
    Batch keys = {0};
    TRY(gather(ranker, spec->group_count, spec->group_count + spec->key_count, &keys, err));
    TRY(sort_keys_begin(sort_keys, keys, spec->key_count, POSITION_BYTES, err));
    for (uint32_t key = 0; key < spec->key_count; key++) {
        sort_keys_add(sort_keys, keys.columns[key], spec->keys[key].descending);
    }
    for (uint32_t i = 0; i < keys.rows; i++) {
        char *const end = sort_keys->ends[i];
        store_ordered(end, first_position + ranker->rows[i]);
        sort_keys->ends[i] = end + POSITION_BYTES;
    }
    row_bytes_end(sort_keys);
    return OK;
}

static void keep_passed(Ranker *ranker, const uint32_t *passed, uint32_t count) {
    for (uint32_t i = 0; count < ranker->count && i < count; i++) {
        ranker->sort_keys.rows[i] = ranker->sort_keys.rows[passed[i]];
        ranker->rows[i] = ranker->rows[passed[i]];
        ranker->group_ids[i] = ranker->group_ids[passed[i]];
    }
    ranker->count = count;
}

static void drop_past_bound(Ranker *ranker) {
    uint32_t passed[BATCH_ROWS];
    const Text *const keys = ranker->sort_keys.rows;
    keep_passed(ranker, passed, shortlist_admit(&ranker->shortlist, keys, ranker->count, passed));
}

static void drop_past_group_bounds(Ranker *ranker) {
    uint32_t *const ids = ranker->group_ids;
    for (uint32_t i = 0; i < ranker->count; i++) {
        ids[i] = ids[ranker->rows[i]];
    }
    uint32_t passed[BATCH_ROWS];
    const Text *const keys = ranker->sort_keys.rows;
    keep_passed(ranker, passed,
                group_bounds_offer(ranker->bounds, ids, keys, ranker->count, passed));
}

static Status screen_raw_keys(Ranker *ranker, Error *err) {
    if (ranker->spec->group_count) {
        TRY(group_bounds_identify(ranker->bounds, ranker->groups, ranker->group_ids, err));
        ranker->count =
            group_bounds_screen(ranker->bounds, ranker->group_ids, ranker->keys, ranker->rows);
    } else {
        ranker->count = has_shortlist(ranker->spec)
                            ? screen_rows(&ranker->screen, ranker->keys, ranker->rows)
                            : list_all_rows(ranker->rows, ranker->keys.rows);
    }
    return OK;
}

static Status choose_rows(Ranker *ranker, uint64_t first_position, Error *err) {
    const RankSpec *const spec = ranker->spec;
    TRY(screen_raw_keys(ranker, err));
    if (ranker->count && spec->distinct) {
        Batch keyed = {0};
        TRY(gather(ranker, 0, spec->group_count + spec->key_count, &keyed, err));
        TRY(repeats_drop(ranker->repeats, keyed, ranker->rows, &ranker->count, err));
    }
    if (!ranker->count) {
        return OK;
    }
    TRY(encode_keys(ranker, first_position, err));
    if (ranker->shortlist.bound.size) {
        drop_past_bound(ranker);
    } else if (spec->group_count) {
        drop_past_group_bounds(ranker);
    }
    return OK;
}

Status ranker_offer(Ranker *ranker, Batch groups, Batch keys, uint64_t first_position,
                    const uint32_t **wanted, uint32_t *wanted_count, Error *err) {
    ranker->groups = groups;
    ranker->keys = keys;
    ranker->count = 0;
    if (ranker->spec->limit) {
        TRY(choose_rows(ranker, first_position, err));
    }
    *wanted = ranker->rows;
    *wanted_count = ranker->count;
    return OK;
}

static Status add_to_shortlist(Ranker *ranker, const Text *payload, Error *err) {
    Shortlist *const shortlist = &ranker->shortlist;
    for (uint32_t i = 0; i < ranker->count; i++) {
        TRY(pile_add_padded(&shortlist->pile, (Record){ranker->sort_keys.rows[i], payload[i]},
                            err));
    }
    if (shortlist_is_due(shortlist)) {
        TRY(shortlist_prune(shortlist, err));
        if (shortlist->bound.size) {
            screen_set_bound(&ranker->screen, buffer_text(&shortlist->bound));
        }
    }
    return OK;
}

static Status add_to_sorter(Ranker *ranker, const Text *payload, Error *err) {
    Record records[RECORD_BATCH];
    for (uint32_t first = 0; first < ranker->count; first += RECORD_BATCH) {
        const uint32_t count = (uint32_t)min_u64(RECORD_BATCH, ranker->count - first);
        for (uint32_t i = 0; i < count; i++) {
            records[i] = (Record){ranker->sort_keys.rows[first + i], payload[first + i]};
        }
        TRY(sorter_add(ranker->sorter, records, count, err));
    }
    return OK;
}

Status ranker_keep(Ranker *ranker, Batch payload, Error *err) {
    const Text *encoded = NULL;
    TRY(row_codec_encode(ranker->codec, (Batch){payload.columns, ranker->count}, &encoded, err));
    if (!ranker->spec->group_count) {
        return has_shortlist(ranker->spec) ? add_to_shortlist(ranker, encoded, err)
                                           : add_to_sorter(ranker, encoded, err);
    }
    Batch groups = {0};
    TRY(gather(ranker, 0, ranker->spec->group_count, &groups, err));
    return group_list_add(ranker->group_list, groups, ranker->group_ids, ranker->sort_keys.rows,
                          encoded, err);
}

bool ranker_bound(const Ranker *ranker, Number *bound) {
    *bound = ranker->screen.bound;
    return ranker->screen.has_bound && !ranker->spec->keys[0].is_text;
}

static void free_sorter(Ranker *ranker) {
    sorter_free(ranker->sorter);
    ranker->sorter = NULL;
}

Status ranker_finish(Ranker *ranker, Status so_far, Error *err) {
    TRY(comm_agree(ranker->runtime, so_far, err));
    const RankSpec *const spec = ranker->spec;
    bool is_final = !spec->limit;
    if (!is_final && has_shortlist(spec)) {
        TRY(shortlist_merge(&ranker->shortlist, &is_final, err));
    }
    if (is_final) {
        const Pile empty = ranker->kept;
        ranker->kept = ranker->shortlist.pile;
        ranker->shortlist.pile = empty;
        free_sorter(ranker);
        return OK;
    }
    const Status status =
        spec->group_count     ? group_list_drain(ranker->group_list, ranker->sorter, err)
        : has_shortlist(spec) ? shortlist_drain(&ranker->shortlist, ranker->sorter, err)
                              : OK;
    end_offers(ranker);
    TRY(sorter_finish(ranker->sorter, status, err));
    if (spec->limit != NO_LIMIT || spec->distinct) {
        TRY(cut_across_ranks(ranker->runtime, &ranker->cut, ranker->sorter, &ranker->kept, err));
        free_sorter(ranker);
    }
    return OK;
}

static Status next_kept(Ranker *ranker, Record *records, uint32_t *count, Error *err) {
    for (uint32_t taken = 1; taken && !*count && !cut_is_over(&ranker->cut);) {
        TRY(pile_take_records(&ranker->kept, &ranker->unread, records, &taken, err));
        *count = taken;
        TRY(ranker->cut.keeps_all ? OK : cut_records(&ranker->cut, records, count, records, err));
    }
    return OK;
}

Status ranker_next(Ranker *ranker, Batch *payload, Error *err) {
    Record kept[RECORD_BATCH];
    const Record *records = kept;
    uint32_t count = 0;
    TRY(ranker->sorter ? sorter_next(ranker->sorter, &records, &count, err)
                       : next_kept(ranker, kept, &count, err));
    const char *cursors[RECORD_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        cursors[i] = records[i].value.data;
    }
    return row_codec_decode(ranker->codec, cursors, count, payload, err);
}
