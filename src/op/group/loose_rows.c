#include "op/group/loose_rows.h"

#include "base/random.h"

/* It stands before each column's coding, in a word, and then each one's codes. */
typedef struct Piece {
    uint32_t count, width;
    int64_t words[];
} Piece;

static size_t piece_bytes(size_t count, size_t width) {
    return sizeof(Piece) + width * (1 + count) * sizeof(int64_t);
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
    const double parts = 1 << SKETCH_BITS;
    double gaps = 0;
    for (size_t part = 0; part < COUNT_OF(loose->sketch); part++) {
        gaps += ((double)~loose->sketch[part] + 1) * 0x1p-64;
    }
    return (uint64_t)(parts * parts / (gaps + 0x1p-46));
}

Status loose_rows_add(LooseRows *loose, Runtime *runtime, uint32_t key_count,
                      const CodedRows *coded, const uint32_t *rows, uint32_t count, Error *err) {
    TRY(loose->spool ? OK : spool_create(runtime, &loose->spool, err));
    const size_t width = coded->width;
    for (size_t done = 0, size = 0; done < count; done += size) {
        char *room = NULL;
        TRY(spool_reserve(loose->spool, piece_bytes(1, width), &room, err));
        size = min_u64(count - done, (spool_room(loose->spool) - piece_bytes(0, width)) /
                                         (width * sizeof(int64_t)));
        Piece *const piece = memset(room, 0, piece_bytes(0, width));
        *piece = (Piece){(uint32_t)size, coded->width};
        int64_t *const codes = piece->words + width;
        for (size_t c = 0; c < width; c++) {
            memcpy(&piece->words[c], &coded->codings[c], sizeof(Coding));
            if (!rows) {
                memcpy(codes + c * size, coded->codes[c] + done, size * sizeof *codes);
            }
            for (size_t i = 0; rows && i < size; i++) {
                codes[c * size + i] = coded->codes[c][rows[done + i]];
            }
        }
        sketch_keys(loose->sketch, codes, key_count, size);
        spool_commit(loose->spool, piece_bytes(size, width));
    }
    loose->count += count;
    return OK;
}

static void split_off_piece(Text *block, CodedRows *coded) {
    coded->count = 0;
    if (!block->size) {
        return;
    }
    const Piece *const piece = (const Piece *)block->data;
    coded->count = piece->count;
    coded->width = piece->width;
    for (size_t c = 0; c < piece->width; c++) {
        memcpy(&coded->codings[c], &piece->words[c], sizeof(Coding));
        coded->codes[c] = piece->words + piece->width + c * piece->count;
    }
    const size_t size = piece_bytes(piece->count, piece->width);
    *block = (Text){block->data + size, block->size - size};
}

Status loose_rows_read(LooseRows *loose, CodedRows *coded, Error *err) {
    TRY(loose->spool && !loose->unread.size ? spool_read(loose->spool, &loose->unread, err) : OK);
    split_off_piece(&loose->unread, coded);
    if (loose->spool && !coded->count) {
        spool_rewind(loose->spool);
    }
    return OK;
}

Status loose_rows_take(LooseRows *loose, CodedRows *coded, Error *err) {
    TRY(loose->spool && !loose->unread.size ? spool_take(loose->spool, &loose->unread, err) : OK);
    split_off_piece(&loose->unread, coded);
    if (!coded->count) {
        loose_rows_clear(loose);
    }
    return OK;
}

void loose_rows_clear(LooseRows *loose) {
    spool_free(loose->spool);
    *loose = (LooseRows){0};
}
