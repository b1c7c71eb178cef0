/* The one description that every layout maps its columns onto: where the values are, and how to
 * decode them. It all lives in the file's arena. */
#pragma once

#include "input/hdf5/objects.h"
#include "kernel/padded.h"

typedef enum Form {
    FORM_UNREADABLE,
    FORM_NUMBER,
    FORM_FIXED_TEXT,
    FORM_VARIABLE_TEXT,
    FORM_JOINED_TEXT, /* the dataset is all rows' bytes, parted by `offsets` */
    FORM_POSITION     /* nothing is stored: the value is row / repeat % period */
} Form;

typedef struct Member {
    int64_t value;
    Text name;
} Member;

/* A stored number counts ticks since the epoch. Both are in nanoseconds. */
typedef struct Clock {
    int64_t tick; /* 0 for a plain number */
    Int128 epoch;
    bool is_duration;
    const char *calendar; /* one that is not ours, or NULL */
} Clock;

typedef struct ColumnSpec {
    const char *name;
    uint64_t rows;
    Identity axis; /* the dimension scale that its rows lie on, if any */
    bool is_hidden;
    const char *problem; /* why it is unreadable: "holds ..." */
    bool is_table;       /* a dataset in a group that could be taken for one of its columns */

    Form form;
    Type stored_type;
    Node *dataset;
    uint64_t first;       /* the element of row 0 */
    size_t offset, width; /* within the element */
    uint64_t repeat, period;
    struct ColumnSpec *offsets;

    /* Numbers, in the order of decoding. */
    Machine machine;
    bool is_swapped;
    hid_t odd_type; /* if set, the library converts this to `machine` */
    const Number *fills;
    size_t fill_count;
    bool is_scaled, scales_as_float;
    double factor, addend;
    Clock clock;
    const Member *members; /* of an enum, by rising value */
    size_t member_count;
    struct ColumnSpec *labels; /* the value is a row of these; a negative one is missing */

    /* Text. */
    Padding padding;
    const char *text_fill;
    const char *encoding; /* NULL leaves it to the options */

    struct ColumnSpec *mask; /* not 0 where a row is missing */
    bool mask_is_bitmap;     /* instead, a bit for each row that is set where it is present */

    struct ColumnState *state; /* the reader's */
} ColumnSpec;

typedef struct TableSpec {
    Hdf5File *file;
    const char *path;
    const char *layout; /* as `info` names it */
    const char *signal;
    ColumnSpec **columns;
    uint32_t count, room;
} TableSpec;

/* The type of the decoded values. */
Type spec_type(const ColumnSpec *column);

/* Adds a copy. A NULL name is taken for a failed allocation. */
Status spec_add(TableSpec *table, const ColumnSpec *column, Error *err);
/* A column that fits any rows, is not shown, and refuses to be used. */
Status spec_add_unreadable(TableSpec *table, const char *name, const char *problem, Error *err);
/* A row for each element, and a column for each part of its type. Members of a compound are
 * NAME.MEMBER, or just MEMBER if the name is empty. */
Status spec_add_elements(TableSpec *table, Node *dataset, const char *name, Error *err);
/* The same for one member of a compound. */
Status spec_add_member(TableSpec *table, Node *dataset, const char *member, Error *err);
/* NAME_0, NAME_1, ... for a dataset of two dimensions. */
Status spec_add_matrix(TableSpec *table, Node *dataset, const char *name, Error *err);
/* A dataset of plain values, or else one member, as a column outside any table. */
Status spec_of_dataset(Node *dataset, const char *member, ColumnSpec **column, Error *err);
/* Likewise for codes, offsets or a mask that a layout requires in the group. */
Status spec_of_integers(const Node *group, const char *name, ColumnSpec **column, Error *err);
/* Puts the columns from `start` on in the order of `names`; those not named come last. */
Status spec_reorder(TableSpec *table, uint32_t start, Names names, Error *err);
