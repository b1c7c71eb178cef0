/* Packed records in a spool, added without a call for each. Adding ends at the first read. */
#pragma once

#include "io/spool.h"
#include "op/record.h"

/* Start it as {runtime}. */
typedef struct Pile {
    Runtime *runtime;
    Spool *spool; /* made for the first record */
    char *next;
    size_t left; /* room at `next` */
    uint64_t count;
    uint64_t bytes;
} Pile;

Status pile_grow(Pile *pile, size_t size, Error *err);

/* Counts in a record of `size` packed bytes, which the caller writes into the padded `*room`. */
static inline Status pile_claim(Pile *pile, size_t size, char **room, Error *err) {
    if (__builtin_expect(size >= pile->left, 0)) {
        TRY(pile_grow(pile, size, err));
    }
    *room = pile->next;
    pile->next += size;
    pile->left -= size;
    pile->count++;
    pile->bytes += size;
    return OK;
}

static inline Status pile_add(Pile *pile, Record record, Error *err) {
    char *room = NULL;
    TRY(pile_claim(pile, record_packed_size(record.key.size, record.value.size), &room, err));
    record_pack(room, record);
    return OK;
}

static inline Status pile_add_padded(Pile *pile, Record record, Error *err) {
    char *room = NULL;
    TRY(pile_claim(pile, record_packed_size(record.key.size, record.value.size), &room, err));
    room = record_pack_header(room, record.key.size, record.value.size);
    put_padded_bytes(put_padded_bytes(room, record.key), record.value);
    return OK;
}

/* For a record that was taken from padded, packed ones. */
static inline Status pile_copy(Pile *pile, Record record, Error *err) {
    const Text packed = record_packed(record);
    char *room = NULL;
    TRY(pile_claim(pile, packed.size, &room, err));
    put_padded_bytes(room, packed);
    return OK;
}

/* Ends adding, so that the last block may spill. */
Status pile_close(Pile *pile, Error *err);
/* Blocks of whole records, as spool_take() and spool_read() give them. Reading starts again after
 * the empty block at the end. */
Status pile_take(Pile *pile, Text *block, Error *err);
Status pile_read(Pile *pile, Text *block, Error *err);
/* Moves all records into `packed`, in place of what it held. */
Status pile_load(Pile *pile, Buffer *packed, Error *err);
/* Leaves it empty and ready for adding. */
void pile_clear(Pile *pile);

/* Takes the next records, at most RECORD_BATCH and none at the end. `*unread` starts empty. */
Status pile_take_records(Pile *pile, Text *unread, Record *records, uint32_t *count, Error *err);

/* Moves the records that stay to the front, and returns how many there are. */
typedef uint32_t RecordFilter(const void *context, Record *records, uint32_t count);
/* Keeps the records that pass, or all for NULL, and leaves the pile ready for adding. */
Status pile_filter(Pile *pile, RecordFilter *filter, const void *context, Error *err);
