/* What each output format provides. */
#pragma once

#include "output/sink.h"
#include "output/slice.h"

/* One rank's result, from output_begin() on. Each format's own state starts with this. */
typedef struct Writer {
    Runtime *runtime;
    Sink *sink;
    const OutputSchema *schema;
    const OutputOptions *options; /* with the format settled */
    bool has_header;

    Slice slice;              /* the rows to add */
    Arena arena;              /* lasts as long as the writer */
    const mpimr_table *table; /* what FORMAT_MEMORY committed, until it is taken */
} Writer;

typedef struct WriterFunctions {
    size_t size; /* of the format's state, which starts as zeros */
    Status (*begin)(Writer *writer, Error *err);
    Status (*add)(Writer *writer, Error *err);
    /* Collective, and called only if all went well on all ranks. NULL if sink_commit() will do. */
    Status (*commit)(Writer *writer, Error *err);
    /* Collective; see output_wants_rehearsal(). NULL if the format gains nothing by it. */
    Status (*end_rehearsal)(Writer *writer, Error *err);
    void (*release)(Writer *writer); /* or NULL */
} WriterFunctions;

extern const WriterFunctions DELIMITED_WRITER;
extern const WriterFunctions JSONL_WRITER;
extern const WriterFunctions ALIGNED_WRITER;
extern const WriterFunctions HDF5_WRITER;
extern const WriterFunctions MEMORY_WRITER;
