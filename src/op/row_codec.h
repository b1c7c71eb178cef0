/* Rows of vectors as self-contained bytes, for spools and messages, and back with nothing lost. */
#pragma once

#include "base/vector.h"

typedef struct RowCodec RowCodec;

/* `fields` outlive the codec. There may be none. */
Status row_codec_create(const Field *fields, uint32_t count, RowCodec **codec, Error *err);
void row_codec_free(RowCodec *codec); /* NULL is fine */

/* `*rows` gets one run of bytes per row, valid until the next encode. */
Status row_codec_encode(RowCodec *codec, Batch batch, const Text **rows, Error *err);
/* Decodes one row at each of `cursors`, at most BATCH_ROWS, and moves each past its row. Text
 * points into those bytes, which must be followed by READ_PAD readable ones. */
Status row_codec_decode(RowCodec *codec, const char **cursors, uint32_t count, Batch *batch,
                        Error *err);
