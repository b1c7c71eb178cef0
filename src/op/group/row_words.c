#include "op/group/row_words.h"

#include "comm/comm.h"
#include "op/group/spelled.h"
#include "op/plain_integers.h"

#include <stdlib.h>

typedef struct WordColumn {
    bool is_text;
    Coder coder, agreed;
    CodeSurvey survey;
    uint64_t is_spelled; /* in some batch */
    Slab spelling;
    /* A key's field in the word: its code less `low`, or `missing`, which is the largest. */
    uint64_t low, missing, mask;
    uint32_t shift;
    Vector numbers, texts;
} WordColumn;

struct RowWords {
    uint32_t key_count, count;
    uint64_t is_unfit;
    const Vector *vectors[WORD_ROW_WIDEST];
    uint64_t packed[BATCH_ROWS];
    int64_t codes[2][BATCH_ROWS];
    WordColumn columns[];
};

bool row_words_suit(const GroupSpec *spec) {
    bool suit = spec->key_count && spec->key_count + 2 * spec->value_count <= WORD_ROW_WIDEST;
    for (uint32_t c = 0; c < spec->key_count; c++) {
        suit &= !field_holds_text(&spec->keys[c]) || spec->keys[c].type != TYPE_DATE;
    }
    for (uint32_t c = 0; c < spec->value_count; c++) {
        suit &= spec->values[c] != TYPE_TEXT;
    }
    return suit;
}

Status row_words_create(Isa isa, const GroupSpec *spec, RowWords **words, Error *err) {
    const uint32_t count = spec->key_count + spec->value_count;
    RowWords *const made = *words = calloc(1, sizeof *made + count * sizeof *made->columns);
    if (!made) {
        return fail_memory(err);
    }
    made->key_count = spec->key_count;
    made->count = count;
    for (uint32_t c = 0; c < count; c++) {
        WordColumn *const column = &made->columns[c];
        const bool is_key = c < spec->key_count;
        column->is_text = is_key && field_holds_text(&spec->keys[c]);
        column->coder = column->agreed =
            (Coder){.kernels = total_kernels(isa), .is_for_keys = is_key};
        made->vectors[c] = column->is_text ? &column->texts : &column->numbers;
    }
    return OK;
}

void row_words_free(RowWords *words) {
    for (uint32_t c = 0; words && c < words->count; c++) {
        coder_free(&words->columns[c].coder);
        coder_free(&words->columns[c].agreed);
        slab_free(&words->columns[c].spelling);
        vector_free(&words->columns[c].numbers);
        vector_free(&words->columns[c].texts);
    }
    free(words);
}

static void append_words(CodedRows *coded, Coding coding, const int64_t *codes) {
    coded->codings[coded->width] = coding;
    coded->codes[coded->width++] = codes;
}

static Status append_spelled(RowWords *words, WordColumn *column, const Vector *values,
                             CodedRows *coded, Error *err) {
    TRY(slab_reserve(&column->spelling, sizeof words->codes, err));
    int64_t *const lows = column->spelling.ints;
    words->is_unfit |= !spell_numbers(values, lows, lows + BATCH_ROWS);
    column->is_spelled = true;
    append_words(coded, (Coding){.kind = CODES_WIDE}, lows);
    append_words(coded, (Coding){.kind = CODES_WIDE}, lows + BATCH_ROWS);
    return OK;
}

static Status append_column(RowWords *words, WordColumn *column, const Vector *values,
                            CodedRows *coded, Error *err) {
    Coder *const coder = &column->coder;
    if (values->storage == STORE_TEXT) {
        words->is_unfit = !column->is_text || !are_plain_integers(values);
        if (words->is_unfit) {
            return OK;
        }
        TRY(read_plain_integers(&column->numbers, values, err));
        values = &column->numbers;
    }
    const int64_t *codes = NULL;
    if (coder->is_for_keys || (values->storage != STORE_NUMBER && !column->is_spelled)) {
        TRY(coder_encode(coder, values, &(Slab){0}, 0, &codes, err));
    }
    if (!codes || coder->coding.kind == CODES_WIDE) {
        words->is_unfit = coder->is_for_keys;
        return append_spelled(words, column, values, coded, err);
    }
    code_survey_note(&column->survey, coder, codes, values->rows);
    append_words(coded, coder->coding, codes);
    return OK;
}

Status row_words_encode(RowWords *words, Batch keys, const Batch *values, CodedRows *coded,
                        Error *err) {
    coded->width = 0;
    for (uint32_t c = 0; c < (values ? words->count : words->key_count) && !words->is_unfit; c++) {
        const Vector *const vector =
            c < words->key_count ? keys.columns[c] : values->columns[c - words->key_count];
        TRY(append_column(words, &words->columns[c], vector, coded, err));
    }
    coded->count = words->is_unfit ? 0 : keys.rows;
    return OK;
}

void row_words_restart(RowWords *words) {
    for (uint32_t c = 0; c < words->count; c++) {
        words->columns[c].coder.coding = (Coding){0};
    }
}

static uint32_t words_of(Coding coding) {
    return coding.kind == CODES_WIDE ? 2 : 1;
}

static Status decode_column(WordColumn *column, Coding coding, const int64_t *const *codes,
                            uint32_t count, Error *err) {
    TRY(coding.kind == CODES_WIDE
            ? spelled_numbers_read(codes[0], codes[1], count, &column->numbers, err)
            : codes_decode(coding, codes[0], NULL, count, &column->numbers, err));
    return column->is_text ? vector_format(&column->texts, &column->numbers, TYPE_INT64, err) : OK;
}

Status row_words_decode(RowWords *words, const CodedRows *coded, Batch *keys, Batch *values,
                        Error *err) {
    for (uint32_t c = 0, at = 0; at < coded->width; c++, at += words_of(coded->codings[at])) {
        TRY(decode_column(&words->columns[c], coded->codings[at], coded->codes + at, coded->count,
                          err));
    }
    *keys = (Batch){words->vectors, coded->count};
    *values = (Batch){words->vectors + words->key_count, coded->count};
    return OK;
}

bool row_words_agree(RowWords *words, Runtime *runtime) {
    bool fit = !comm_max(runtime, words->is_unfit);
    for (uint32_t c = 0; c < words->count && fit; c++) {
        WordColumn *const column = &words->columns[c];
        column->agreed.coding = comm_max(runtime, column->is_spelled)
                                    ? (Coding){.kind = CODES_WIDE}
                                    : code_survey_agree(&column->survey, runtime);
        fit = c >= words->key_count || column->agreed.coding.kind != CODES_WIDE;
    }
    uint32_t bits = 0;
    for (uint32_t c = words->key_count; fit && c-- > 0; fit = bits <= 64) {
        WordColumn *const column = &words->columns[c];
        const IntRange range = code_survey_range(&column->survey, column->agreed.coding);
        column->low = (uint64_t)range.low;
        column->missing = (uint64_t)range.high - column->low + 1;
        column->mask = UINT64_MAX >> __builtin_clzll(column->missing);
        column->shift = bits;
        bits += (uint32_t)__builtin_popcountll(column->mask);
    }
    return fit;
}

uint32_t row_words_width(const RowWords *words) {
    uint32_t width = 1;
    for (uint32_t c = words->key_count; c < words->count; c++) {
        width += words_of(words->columns[c].agreed.coding);
    }
    return width;
}

/* Appends one column's words in the agreed coding. */
static Status append_agreed(RowWords *words, WordColumn *column, Coding coding,
                            const int64_t *const *codes, CodedRows *out, Error *err) {
    Coder *const agreed = &column->agreed;
    if (coding_equal(coding, agreed->coding)) {
        for (uint32_t word = 0; word < words_of(coding); word++) {
            append_words(out, coding, codes[word]);
        }
    } else if (agreed->coding.kind == CODES_WIDE) {
        TRY(decode_column(column, coding, codes, out->count, err));
        TRY(append_spelled(words, column, &column->numbers, out, err));
    } else {
        TRY(slab_reserve(&agreed->scratch, sizeof *words->codes, err));
        coder_convert(agreed, coding, (const char *)*codes, out->count, agreed->scratch.ints);
        append_words(out, agreed->coding, agreed->scratch.ints);
    }
    return OK;
}

Status row_words_pack(RowWords *words, const CodedRows *coded, const uint64_t **columns,
                      Error *err) {
    CodedRows agreed = {.count = coded->count};
    for (uint32_t c = 0, at = 0; at < coded->width; c++, at += words_of(coded->codings[at])) {
        TRY(append_agreed(words, &words->columns[c], coded->codings[at], coded->codes + at, &agreed,
                          err));
    }
    *columns++ = memset(words->packed, 0, coded->count * sizeof *words->packed);
    for (uint32_t c = 0; c < words->key_count; c++) {
        const WordColumn *const column = &words->columns[c];
        column->coder.kernels->pack_field(agreed.codes[c], coded->count, column->low,
                                          column->missing, column->shift, words->packed);
    }
    for (uint32_t at = words->key_count; at < agreed.width; at++) {
        *columns++ = (const uint64_t *)agreed.codes[at];
    }
    return OK;
}

static Status decode_unpacked(RowWords *words, WordColumn *column, uint32_t count, Error *err) {
    const int64_t *const codes[] = {words->codes[0], words->codes[1]};
    return decode_column(column, column->agreed.coding, codes, count, err);
}

Status row_words_unpack_keys(RowWords *words, const uint64_t *packed, uint32_t count, Batch *keys,
                             Error *err) {
    for (uint32_t c = 0; c < words->key_count; c++) {
        WordColumn *const column = &words->columns[c];
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t field = packed[i] >> column->shift & column->mask;
            words->codes[0][i] =
                field == column->missing ? CODE_MISSING : (int64_t)(field + column->low);
        }
        TRY(decode_unpacked(words, column, count, err));
    }
    *keys = (Batch){words->vectors, count};
    return OK;
}

Status row_words_unpack_values(RowWords *words, const WordRows *rows, uint32_t count, Batch *values,
                               Error *err) {
    const WordRows from = *rows;
    for (uint32_t c = words->key_count, at = 1; c < words->count; c++) {
        WordColumn *const column = &words->columns[c];
        for (uint32_t word = 0; word < words_of(column->agreed.coding); word++, at++) {
            for (uint32_t i = 0; i < count; i++) {
                words->codes[word][i] = (int64_t)word_rows_at(&from, i, at);
            }
        }
        TRY(decode_unpacked(words, column, count, err));
    }
    *values = (Batch){words->vectors + words->key_count, count};
    return OK;
}
