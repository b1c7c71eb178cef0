/* All the inputs of a job as one table: one schema, and a slice of the rows for each rank. */
#pragma once

#include "input/listing.h"

/* A piece of one file. */
typedef struct Part {
    size_t file;
    Piece piece;
    uint64_t rows; /* known after a scan */
} Part;

typedef Status OpenFunction(void *context, Table **table, Error *err);

/* Zero-initialise it. */
typedef struct Inputs {
    Runtime *runtime;
    Listing listing;
    InputOptions options;       /* for the first file with columns */
    InputOptions later_options; /* for the files after it */
    size_t first_file;
    Schema schema;
    bool has_text, has_hdf5;
    bool is_void; /* no file has columns, so the schema is made of the names that the job uses */

    /* Rank 0 keeps what it opened to find the schema: a pipe cannot be opened again. */
    Table **held;
    int *copies; /* per file, a scratch file with a pipe's bytes; NULL if there are none */

    OpenFunction *open; /* for a table that is no file */
    void *open_context;
    bool is_made_up;     /* by the job, so its rows do not count as read */
    Table *schema_owner; /* such a table, if one must stay open for the schema's sake */

    /* This rank's slice. The slices follow one another in rank order. */
    Part *parts;
    size_t part_count;
    uint64_t total; /* bytes or rows in all slices; 0 when unknown */
    bool is_scanned;
    uint64_t first_row;      /* of the slice, among all rows; known after a scan */
    uint64_t first_file_row; /* the same within its first file */

    Arena arena;
    Buffer packed_schema;
} Inputs;

/* Collective, and in this order: the files, then the schema and slices. */
Status inputs_list(Runtime *runtime, const char *const *paths, size_t count, Inputs *inputs,
                   Error *err);
/* Optional: copies pipes to scratch files, so that the inputs can be scanned twice. */
Status inputs_copy_pipes(Inputs *inputs, Error *err);
Status inputs_survey(Inputs *inputs, const InputOptions *options, Error *err);

/* Local. In place of files, a table that `open` gives. Its `rows` are cut among the ranks; with
 * ROWS_ARE_LOCAL each rank's table is its slice. */
#define ROWS_ARE_LOCAL UINT64_MAX
Status inputs_from_table(Runtime *runtime, const char *name, const Schema *schema, uint64_t rows,
                         OpenFunction *open, void *context, Inputs *inputs, Error *err);
void inputs_free(Inputs *inputs);

static inline const InputFile *inputs_file(const Inputs *inputs, size_t file) {
    return &inputs->listing.files[file].file;
}

/* Local. `stamp` is for inputs_check_unchanged(), once the file has been read. */
Status inputs_open_file(Inputs *inputs, size_t file, Table **table, Stamp *stamp, Error *err);
/* The same for a listed file that is not open yet, but an HDF5 file leaves `*table` NULL. */
Status inputs_open_if_text(Inputs *inputs, size_t file, Table **table, Stamp *stamp, Error *err);
Status inputs_check_unchanged(const Inputs *inputs, size_t file, Stamp stamp, Error *err);
/* Local. Where column `column` of the shared schema is in one file's own. */
bool inputs_match_column(const Inputs *inputs, const Schema *own, uint32_t column, uint32_t *index);
/* Where a rank's share of `total` units begins. */
uint64_t slice_start(uint64_t total, int32_t rank, int32_t ranks);
/* Local. Gives this rank its parts. */
Status inputs_cut(Inputs *inputs, Error *err);
