#include "op/group/row_words.h"

#include "comm/comm.h"
#include "op/plain_integers.h"

#include <stdlib.h>

typedef struct WordColumn {
    bool is_text;
    Coder coder, agreed;
    CodeSurvey survey;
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
    int64_t codes[BATCH_ROWS];
    WordColumn columns[];
};

bool row_words_suit(const GroupSpec *spec) {
    bool suit = spec->key_count && spec->key_count + spec->value_count <= WORD_ROW_WIDEST;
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
        vector_free(&words->columns[c].numbers);
        vector_free(&words->columns[c].texts);
    }
    free(words);
}

/* Leaves `*codes` NULL if the values do not fit a word. */
static Status encode_column(WordColumn *column, const Vector *values, const int64_t **codes,
                            Error *err) {
    *codes = NULL;
    if (values->storage == STORE_TEXT) {
        if (!column->is_text || !are_plain_integers(values)) {
            return OK;
        }
        TRY(read_plain_integers(&column->numbers, values, err));
        values = &column->numbers;
    }
    const int64_t *encoded = NULL;
    TRY(coder_encode(&column->coder, values, &(Slab){0}, 0, &encoded, err));
    code_survey_note(&column->survey, &column->coder, encoded, values->rows);
    *codes = coding_width(column->coder.coding) == 1 ? encoded : NULL;
    return OK;
}

Status row_words_encode(RowWords *words, Batch keys, const Batch *values, CodedRows *coded,
                        Error *err) {
    for (uint32_t c = 0; c < (values ? words->count : words->key_count) && !words->is_unfit; c++) {
        const Vector *const vector =
            c < words->key_count ? keys.columns[c] : values->columns[c - words->key_count];
        TRY(encode_column(&words->columns[c], vector, &coded->codes[c], err));
        coded->codings[c] = words->columns[c].coder.coding;
        words->is_unfit = !coded->codes[c];
    }
    coded->count = words->is_unfit ? 0 : keys.rows;
    return OK;
}

void row_words_restart(RowWords *words) {
    for (uint32_t c = 0; c < words->count; c++) {
        words->columns[c].coder.coding = (Coding){0};
    }
}

static Status decode_column(WordColumn *column, Coding coding, const int64_t *codes, uint32_t count,
                            Error *err) {
    TRY(codes_decode(coding, codes, NULL, count, &column->numbers, err));
    return column->is_text ? vector_format(&column->texts, &column->numbers, TYPE_INT64, err) : OK;
}

Status row_words_decode(RowWords *words, const CodedRows *coded, Batch *keys, Batch *values,
                        Error *err) {
    for (uint32_t c = 0; c < words->count; c++) {
        TRY(decode_column(&words->columns[c], coded->codings[c], coded->codes[c], coded->count,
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
        column->agreed.coding = code_survey_agree(&column->survey, runtime);
        fit = coding_width(column->agreed.coding) == 1;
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

static Status convert(RowWords *words, const CodedRows *coded, uint32_t c, const int64_t **codes,
                      Error *err) {
    Coder *const agreed = &words->columns[c].agreed;
    *codes = coded->codes[c];
    if (!coding_equal(coded->codings[c], agreed->coding)) {
        TRY(slab_reserve(&agreed->scratch, BATCH_ROWS * sizeof **codes, err));
        coder_convert(agreed, coded->codings[c], (const char *)*codes, coded->count,
                      agreed->scratch.ints);
        *codes = agreed->scratch.ints;
    }
    return OK;
}

Status row_words_pack(RowWords *words, const CodedRows *coded, bool has_values,
                      const uint64_t **columns, Error *err) {
    *columns++ = memset(words->packed, 0, coded->count * sizeof *words->packed);
    for (uint32_t c = 0; c < (has_values ? words->count : words->key_count); c++) {
        const WordColumn *const column = &words->columns[c];
        const int64_t *codes = NULL;
        TRY(convert(words, coded, c, &codes, err));
        if (c < words->key_count) {
            column->coder.kernels->pack_field(codes, coded->count, column->low, column->missing,
                                              column->shift, words->packed);
        } else {
            *columns++ = (const uint64_t *)codes;
        }
    }
    return OK;
}

Status row_words_unpack_keys(RowWords *words, const uint64_t *packed, uint32_t count, Batch *keys,
                             Error *err) {
    for (uint32_t c = 0; c < words->key_count; c++) {
        WordColumn *const column = &words->columns[c];
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t field = packed[i] >> column->shift & column->mask;
            words->codes[i] =
                field == column->missing ? CODE_MISSING : (int64_t)(field + column->low);
        }
        TRY(decode_column(column, column->agreed.coding, words->codes, count, err));
    }
    *keys = (Batch){words->vectors, count};
    return OK;
}

Status row_words_unpack_values(RowWords *words, const WordRows *rows, uint32_t count, Batch *values,
                               Error *err) {
    const WordRows from = *rows;
    for (uint32_t c = words->key_count; c < words->count; c++) {
        WordColumn *const column = &words->columns[c];
        for (uint32_t i = 0, at = 1 + c - words->key_count; i < count; i++) {
            words->codes[i] = (int64_t)word_rows_at(&from, i, at);
        }
        TRY(decode_column(column, column->agreed.coding, words->codes, count, err));
    }
    *values = (Batch){words->vectors + words->key_count, count};
    return OK;
}
