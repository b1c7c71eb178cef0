/* The spool holds pieces of words: a count of rows, each column's coding, and each one's codes. */
#include "op/group/loose_rows.h"

#include "base/random.h"

static size_t column_count(const GroupSpec *spec) {
    return (size_t)spec->key_count + spec->value_count;
}

static void sketch_keys(uint64_t *restrict sketch, const int64_t *codes, size_t key_count,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = random_at((uint64_t)codes[i], 0);
        for (size_t c = 1; c < key_count; c++) {
            hash = random_at(hash, (uint64_t)codes[c * count + i]);
        }
        uint64_t *const largest = &sketch[(uint8_t)hash];
        if (__builtin_expect(hash > *largest, 0)) {
            *largest = hash;
        }
    }
}

uint64_t loose_rows_groups(const LooseRows *loose) {
    const double parts = COUNT_OF(loose->sketch);
    double gaps = 0;
    for (size_t part = 0; part < COUNT_OF(loose->sketch); part++) {
        gaps += ((double)~loose->sketch[part] + 1) * 0x1p-64;
    }
    return (uint64_t)(parts * parts / (gaps + 0x1p-46));
}

Status loose_rows_add(LooseRows *loose, Runtime *runtime, const GroupSpec *spec,
                      const CodedRows *coded, const uint32_t *rows, uint32_t count, Error *err) {
    TRY(loose->spool ? OK : spool_create(runtime, &loose->spool, err));
    const size_t columns = column_count(spec);
    for (size_t done = 0, piece = 0; done < count; done += piece) {
        char *room = NULL;
        TRY(spool_reserve(loose->spool, (1 + 2 * columns) * sizeof(int64_t), &room, err));
        piece =
            min_u64(count - done, (spool_room(loose->spool) / sizeof(int64_t) - 1) / columns - 1);
        int64_t *const head = (int64_t *)room;
        int64_t *const codes = head + 1 + columns;
        *head = (int64_t)piece;
        for (size_t c = 0; c < columns; c++) {
            head[1 + c] = 0;
            memcpy(&head[1 + c], &coded->codings[c], sizeof(Coding));
            if (!rows) {
                memcpy(codes + c * piece, coded->codes[c] + done, piece * sizeof *codes);
            }
            for (size_t i = 0; rows && i < piece; i++) {
                codes[c * piece + i] = coded->codes[c][rows[done + i]];
            }
        }
        sketch_keys(loose->sketch, codes, spec->key_count, piece);
        spool_commit(loose->spool, (1 + columns * (1 + piece)) * sizeof(int64_t));
    }
    loose->count += count;
    return OK;
}

static void split_off_piece(Text *block, size_t columns, CodedRows *coded) {
    const int64_t *const head = (const int64_t *)block->data;
    coded->count = block->size ? (uint32_t)*head : 0;
    for (size_t c = 0; coded->count && c < columns; c++) {
        memcpy(&coded->codings[c], &head[1 + c], sizeof(Coding));
        coded->codes[c] = head + 1 + columns + c * coded->count;
    }
    if (coded->count) {
        const size_t size = (1 + columns * (1 + coded->count)) * sizeof(int64_t);
        *block = (Text){block->data + size, block->size - size};
    }
}

Status loose_rows_read(LooseRows *loose, const GroupSpec *spec, CodedRows *coded, Error *err) {
    TRY(loose->spool && !loose->unread.size ? spool_read(loose->spool, &loose->unread, err) : OK);
    split_off_piece(&loose->unread, column_count(spec), coded);
    if (loose->spool && !coded->count) {
        spool_rewind(loose->spool);
    }
    return OK;
}

Status loose_rows_take(LooseRows *loose, const GroupSpec *spec, CodedRows *coded, Error *err) {
    TRY(loose->spool && !loose->unread.size ? spool_take(loose->spool, &loose->unread, err) : OK);
    split_off_piece(&loose->unread, column_count(spec), coded);
    if (!coded->count) {
        loose_rows_clear(loose);
    }
    return OK;
}

void loose_rows_clear(LooseRows *loose) {
    spool_free(loose->spool);
    *loose = (LooseRows){0};
}
