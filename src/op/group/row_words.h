/* Rows of numbers as words. Each column first gets codes in whatever coding suits it so far. Once
 * the ranks agree on codings, a row's keys make one word that sorts as its group does. */
#pragma once

#include "op/grouper.h"
#include "op/keys/survey.h"
#include "op/word_sorter.h"

/* A column of words for each key, and then one or two for each value. A value that no code of one
 * word holds is spelled (see spelled.h), and both its columns say CODES_WIDE. */
typedef struct CodedRows {
    uint32_t count, width;
    Coding codings[WORD_ROW_WIDEST];
    const int64_t *codes[WORD_ROW_WIDEST];
} CodedRows;

typedef struct RowWords RowWords;

/* Whether rows of this kind can be words at all. Text keys can if they spell plain integers. */
bool row_words_suit(const GroupSpec *spec);

Status row_words_create(Isa isa, const GroupSpec *spec, RowWords **words, Error *err);
void row_words_free(RowWords *words); /* NULL is fine */

/* `values` may be NULL. If they do not fit, `coded` gets no rows. */
Status row_words_encode(RowWords *words, Batch keys, const Batch *values, CodedRows *coded,
                        Error *err);
/* After this, the same batches get the same codings as after the last time. */
void row_words_restart(RowWords *words);
Status row_words_decode(RowWords *words, const CodedRows *coded, Batch *keys, Batch *values,
                        Error *err);

/* Collective: false unless all that was encoded can be packed. */
bool row_words_agree(RowWords *words, Runtime *runtime);
/* After agreeing: of a packed row. */
uint32_t row_words_width(const RowWords *words);
/* Each row's key word, followed in `columns` by the values' words if `coded` has any. */
Status row_words_pack(RowWords *words, const CodedRows *coded, const uint64_t **columns,
                      Error *err);
Status row_words_unpack_keys(RowWords *words, const uint64_t *packed, uint32_t count, Batch *keys,
                             Error *err);
Status row_words_unpack_values(RowWords *words, const WordRows *rows, uint32_t count, Batch *values,
                               Error *err);
