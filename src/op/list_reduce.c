/* An element is the size of a list, then its packed records, in as much room as all ranks agree on.
 * How far ties go is known only after merging, so a list may turn out not to fit. */
#include "op/list_reduce.h"

#include "comm/comm.h"

#include <stdlib.h>

/* Past this, sorting in parallel beats passing whole lists up a tree. */
enum { LARGEST_ELEMENT = 4 << 20, ROOM_FOR_TIES = 64 << 10 };
enum { HEADER = sizeof(uint64_t) };
#define OVERFLOWED UINT64_MAX

typedef struct Merger {
    const RankSpec *spec;
    uint64_t room;
    char *merged;
} Merger;

static Text element_list(const void *element) {
    return (Text){(const char *)element + HEADER, load_u64(element)};
}

static Text first_key(Text list) {
    return record_take(&list).key;
}

static uint64_t merge_lists(const Merger *merger, Text a, Text b) {
    Cut cut = {.spec = merger->spec};
    uint64_t size = 0;
    while ((a.size || b.size) && !cut_is_over(&cut)) {
        const bool from_a = !b.size || (a.size && text_compare(first_key(a), first_key(b)) < 0);
        const Record record = record_take(from_a ? &a : &b);
        const Text packed = record_packed(record);
        if (cut_keeps(&cut, record.key)) {
            if (packed.size > merger->room - size) {
                return OVERFLOWED;
            }
            put_bytes(merger->merged + size, packed);
            size += packed.size;
        }
    }
    return size;
}

static void merge_elements(const void *from, void *into, void *context) {
    const Merger *const merger = context;
    const Text a = element_list(from);
    const Text b = element_list(into);
    const uint64_t size =
        a.size == OVERFLOWED || b.size == OVERFLOWED ? OVERFLOWED : merge_lists(merger, a, b);
    memcpy(into, &size, sizeof size);
    put_bytes((char *)into + HEADER, (Text){merger->merged, size == OVERFLOWED ? 0 : size});
}

/* Copies the list into `element`, and finds its longest record. */
static Status start_element(Pile *list, Buffer *element, uint64_t *longest, Error *err) {
    buffer_append(element, &list->bytes, HEADER);
    for (;;) {
        Text block = {0};
        TRY(pile_read(list, &block, err));
        if (!block.size) {
            return buffer_check(element, err);
        }
        buffer_append(element, block.data, block.size);
        while (block.size) {
            *longest = max_u64(*longest, record_packed(record_take(&block)).size);
        }
    }
}

/* Collective. OVERFLOWED if some rank is not ready, or it would be too much for one. */
static uint64_t agree_on_room(Runtime *runtime, const RankSpec *spec, bool is_ready, uint64_t size,
                              uint64_t longest) {
    enum { UNREADY, SIZE, LONGEST, INVERTED_ALLOWANCE };
    uint64_t most[] = {!is_ready, size, longest,
                       ~min_u64(LARGEST_ELEMENT, runtime_share(runtime) / 4)};
    comm_combine(runtime, COMBINE_MAX, most, COUNT_OF(most));
    const uint64_t for_limit = min_u64(spec->limit, LARGEST_ELEMENT) * most[LONGEST];
    const uint64_t for_ties = spec->ties ? 2 * most[SIZE] + ROOM_FOR_TIES : 0;
    const uint64_t room = min_u64(most[SIZE] * (uint64_t)runtime->ranks, for_limit + for_ties);
    return most[UNREADY] || room > ~most[INVERTED_ALLOWANCE] ? OVERFLOWED : room;
}

static Status reduce(Runtime *runtime, Merger *merger, Buffer *element, Pile *list, bool *is_final,
                     Error *err) {
    /* Padded, since MPI makes copies of just this size. */
    const size_t size = HEADER + merger->room + READ_PAD;
    const size_t unused = size - element->size;
    char *const rest = buffer_room(element, unused);
    merger->merged = malloc(merger->room + 1);
    TRY(comm_agree(runtime, rest && merger->merged ? OK : fail_memory(err), err));
    memset(rest, 0, unused);
    comm_reduce(runtime, element->data, size, merge_elements, merger);
    Text merged = runtime->rank ? (Text){0} : element_list(element->data);
    *is_final = comm_max(runtime, merged.size) != OVERFLOWED;
    if (!*is_final) {
        return OK;
    }
    pile_clear(list);
    Status status = OK;
    while (merged.size && status == OK) {
        status = pile_copy(list, record_take(&merged), err);
    }
    return comm_agree(runtime, status, err);
}

Status list_reduce(Runtime *runtime, Status so_far, const RankSpec *spec, Pile *list,
                   bool *is_final, Error *err) {
    if (runtime->ranks == 1) {
        return so_far;
    }
    Buffer element = {0};
    Merger merger = {.spec = spec};
    uint64_t longest = 0;
    const bool is_small = so_far == OK && *is_final && list->bytes <= LARGEST_ELEMENT;
    Status status = is_small ? start_element(list, &element, &longest, err) : so_far;
    merger.room = agree_on_room(runtime, spec, is_small && status == OK, list->bytes, longest);
    *is_final = false;
    status = merger.room == OVERFLOWED ? comm_agree(runtime, status, err)
                                       : reduce(runtime, &merger, &element, list, is_final, err);
    buffer_free(&element);
    free(merger.merged);
    return status;
}
