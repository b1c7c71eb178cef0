/* Undoing the filters of a chunk, without the HDF5 library's copies and slower codecs. */
#pragma once

#include "input/hdf5/objects.h"

enum { FILTER_PARAMETERS = 3 };

typedef struct Filter {
    H5Z_filter_t id;
    unsigned parameters[FILTER_PARAMETERS]; /* 0 where the file gives none */
    char name[40];
} Filter;

typedef struct Pipeline {
    Filter *filters; /* in the order of writing */
    uint32_t count;
    bool is_built_in; /* pipeline_undo() knows every one */
} Pipeline;

/* Memory that pipeline_undo() reuses. Zero-initialise it and set `isa`. */
typedef struct Decoder {
    Isa isa;
    Buffer stored; /* the chunk as the file has it */
    Buffer spare;
    struct libdeflate_decompressor *deflate;
    struct ZSTD_DCtx_s *zstd;
} Decoder;

typedef struct Chunk {
    char *bytes; /* with READ_PAD bytes to spare */
    size_t size;
    size_t element_size;
    bool is_shuffled; /* the shuffle filter is left to undo, for just the bytes that are wanted */
} Chunk;

Status pipeline_read(const Node *dataset, hid_t creation, Pipeline *pipeline, Error *err);
/* Readies the library to undo the filters itself, or fails with the name of one that it lacks. */
Status pipeline_register(const Node *dataset, const Pipeline *pipeline, Error *err);
/* Fills the chunk from decoder->stored. Bit i of `skipped` says that filter i was not applied. */
Status pipeline_undo(const Pipeline *pipeline, uint32_t skipped, Decoder *decoder, Chunk *chunk,
                     Error *err);
void decoder_free(Decoder *decoder);
