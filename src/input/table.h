/* One open input, whatever its format: its columns, and batches of a piece of its rows.
 * Nothing here is collective, and what a table says never depends on which piece is read. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"
#include "kernel/elements.h"

enum { MAX_COLUMNS = 100000, MAX_ROW_BYTES = 64 << 20, PEEK_PAD = 640 };

typedef struct Column {
    Field field;      /* an unnamed column is called c1, c2, ... */
    bool has_values;  /* false if no sampled cell held one, so that `type` is only a default */
    bool is_declared; /* its type was given by --type */
    bool is_hidden;   /* it can be named, but is not among the default output columns */
    /* Whole usage messages, or NULL, for a job that would use the column in that way. */
    const char *refusal;        /* at all */
    const char *number_refusal; /* as numbers */
    const char *date_refusal;   /* as dates */
    const char *order_refusal;  /* to rank or compare by its own type */
} Column;

typedef struct Schema {
    Column *columns;
    uint32_t count; /* 0 for a file with no table in it, such as an empty one */
    bool has_names;
    bool is_binary;     /* rows are found without reading them, and columns are read one by one */
    bool is_stream;     /* as a pipe or a compressed file, it cannot be cut */
    const char *signal; /* the column that topn ranks by default, or NULL */
    const uint32_t
        *name_slots; /* see schema_index_names(); NULL makes no difference but to speed */
    Text layout;     /* the format's own notes, free of pointers; see InputOptions.reference */
} Schema;

typedef struct InputFile {
    const char *path;        /* as listed; "-" is standard input */
    const char *table;       /* from FILE:/PATH, or NULL */
    const char *header_path; /* the _header of the job output folder that holds it, or NULL */
    uint64_t size;           /* when it was listed; 0 for a pipe */
    bool is_pipe;            /* it can be opened and read only once */
} InputFile;

typedef struct TypeOption {
    const char *column;
    Type type;               /* TYPE_NUMBER, TYPE_TEXT or TYPE_DATE */
    const char *date_format; /* or NULL */
} TypeOption;

typedef struct NullOption {
    const char *column; /* NULL for all */
    const char *value;
} NullOption;

typedef enum Choice { CHOICE_AUTO, CHOICE_YES, CHOICE_NO } Choice;

/* All zeros finds everything from the file. */
typedef struct InputOptions {
    char separator; /* ' ' is runs of blanks */
    char quote;
    bool no_quotes;
    char comment;
    char decimal;
    Choice header;
    Choice has_totals; /* for a last row that looks like them */
    uint64_t skip_lines;
    bool words;
    bool lines; /* one text column, "line", with a row for every line, just as it is */
    const char *encoding;
    const char *table;
    const char *const *names;
    uint32_t name_count;
    const TypeOption *types;
    uint32_t type_count;
    const NullOption *nulls; /* the job applies these; a format needs them only to find types */
    uint32_t null_count;
    const char *const *used; /* every column that the job names, as typed: positions too */
    uint32_t used_count;
    bool uses_only_named; /* the job loads no column but those in `used` */
    bool only_describes;  /* no row will be read, so a doubt about the top lines is no error */
    bool has_many_files;
    bool is_join;            /* messages should offer --join-names, and not -d, --header or -t */
    const Schema *reference; /* of the job's first file with columns; NULL when opening that one */
} InputOptions;

/* A share of a file, as bytes begin..end of its listed size. The pieces of a file tile it, and each
 * row belongs to exactly one. A format maps the bytes to rows as suits it; a file that cannot be
 * cut goes whole to the piece that holds byte size / 2. A pipe is the one piece 0..0. */
typedef struct Piece {
    uint64_t begin, end;
    bool has_start; /* `start` is the `stop` of the piece before, so there is nothing to guess */
    uint64_t start;
} Piece;

/* Where a piece really lay, in the format's own units. A piece was read rightly if the one before
 * it was and that one's `stop` equals its `start`. A format that never guesses leaves both 0. */
typedef struct Extent {
    uint64_t start; /* known after begin() */
    uint64_t stop;  /* known after the last batch */
    uint64_t lines; /* lines that the piece covered, for the first piece from the file's top */
    uint64_t done;  /* how many of the piece's bytes are behind, for progress */
    bool has_failed_on_row; /* so an earlier row, or a wrong guess at `start`, takes precedence */
} Extent;

/* Lets a format pass over rows that cannot win, by their value in one number column. */
typedef struct Cutoff {
    bool is_set;
    uint32_t column;
    bool descending; /* only values >= bound matter, else only values <= bound; no missing ones */
    Number bound;
} Cutoff;

typedef struct RowBlock {
    uint32_t rows;          /* 0 at the end of the piece */
    uint64_t skipped;       /* rows passed over since the last block, thanks to the cutoff */
    const uint32_t *broken; /* rising rows with too few or too many cells; they load as missing */
    uint32_t broken_count;
    bool has_invalid_text; /* some cell may not be UTF-8 */
} RowBlock;

typedef struct StoredNumbers {
    Strided elements;
    Machine machine;
} StoredNumbers;

typedef struct RowOrigin {
    uint64_t line;     /* counting the piece's first line as 1; 0 in a binary format */
    Text bytes;        /* the row as the file has it, without its line end */
    char problem[256]; /* what is wrong with a broken row */
} RowOrigin;

typedef struct Table Table;

typedef struct TableFunctions {
    /* Starts on a piece; once per open table. `wanted[c]` says whether column c may be loaded. */
    Status (*begin)(Table *table, const Piece *piece, const bool *wanted, Error *err);
    Status (*next)(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err);
    /* One column of the current block: its first `count` rows when `rows` is NULL, else those rows,
     * which never fall but may repeat. Text cells come trimmed and unquoted. The values last until
     * next(). A column may be loaded several times, or never: unloaded data should cost nothing. */
    Status (*load)(Table *table, uint32_t column, const uint32_t *rows, uint32_t count, Vector *out,
                   Error *err);
    /* Optional. Where a column's numbers for the current block lie in memory, if they do so ready
     * to be read; else `out` is left alone. Those of missing rows may be anything. They last until
     * next(), and PEEK_PAD readable bytes follow the last. */
    Status (*peek)(Table *table, uint32_t column, StoredNumbers *out, Error *err);
    /* Where a row of the current block came from. NULL in a binary format. */
    void (*origin)(Table *table, uint32_t row, RowOrigin *origin);
    /* Appends what `info` says of a text file's layout, as lines safe for a terminal. */
    void (*describe)(Table *table, Buffer *out);
    /* Optional, before begin(). Lets go of the file and keeps little memory, if the table can still
     * be read later without working out its layout again. */
    bool (*rest)(Table *table);
    void (*close)(Table *table);
} TableFunctions;

/* The first member of each format's own state. */
struct Table {
    const TableFunctions *functions;
    Schema schema;
    Extent extent;
};

/* Whether `reference`, as a user typed it, means the column at `index`: by exact name, else by name
 * in any letter case, else by position from 1 as 6 or c6. */
bool schema_find(const Schema *schema, const char *reference, uint32_t *index);
/* Its two halves. A position counts from 1, and is 0 for anything that is no position. */
bool schema_find_name(const Schema *schema, const char *name, uint32_t *index);
uint64_t column_position(const char *reference);
/* Gives a wide schema a hash table of its names, which must not change afterwards. */
Status schema_index_names(Schema *schema, Arena *arena, Error *err);
/* The --type given for a column, or NULL. */
const TypeOption *schema_type_option(const Schema *schema, const InputOptions *options,
                                     uint32_t index);
/* Whether a --null applies to a column. */
bool schema_null_applies(const Schema *schema, const NullOption *option, uint32_t index);
