/* Finding how a file of text is laid out, from its first rows. */
#pragma once

#include "input/table.h"
#include "input/text/record.h"

enum { SAMPLE_ROWS = 1000 };

/* All that the scanner needs to know. */
typedef struct Layout {
    Dialect dialect;
    uint32_t columns;
    uint32_t cells; /* in a usual row; those past the columns are empty */
    bool has_stray_quotes;
    bool has_footer; /* a line such as (3 rows) is no row, though it fits a single column */
    /* The header's cells if rows that repeat it are to be passed over, else NULL. `witness` is a
     * named number or date column, whose cell tells such a row from the others. */
    const Text *repeated;
    uint32_t witness;
} Layout;

typedef struct LayoutRequest {
    const char *path;
    const InputOptions *options;
    Isa isa;
    Text sample;   /* the unused bytes of a Window */
    bool is_whole; /* the sample reaches the end of the file */
    /* From --names or a folder's _header, else NULL. */
    const Text *names;
    uint32_t name_count;
    bool is_job_output; /* TSV without a header line */
} LayoutRequest;

/* What the sample leaves open about the first row. */
typedef enum Doubt { DOUBT_NONE, DOUBT_HEADER, DOUBT_TITLE } Doubt;

/* Places are in the sample. */
typedef struct Findings {
    Layout layout;
    Schema schema;
    char decimal; /* the mark that holds for the file, or 0 */
    bool has_header;
    bool has_title;
    bool lacks_first_name;
    Doubt doubt; /* only with InputOptions.only_describes; the row is then taken as data */
    bool may_be_one_column; /* though it was split */
    uint32_t header_from, data_from;
    uint32_t rows;     /* that the sample held */
    RecordState state; /* of the record after them: unfinished if a longer sample might matter */
    uint32_t stop;     /* where that record begins */
} Findings;

/* What is found lives in `arena`, and does not point into the sample. The last three members are
 * set on failure too, since a longer sample may succeed. */
Status layout_find(const LayoutRequest *request, Arena *arena, Findings *found, Error *err);
