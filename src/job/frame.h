/* The columns that one stage of a job can name, and the vectors ("slots") that it derives from
 * them: a cell as typed, the same cell as a number, an expression over it. Binding a name adds
 * slots and reads nothing; see rows.h for their values. */
#pragma once

#include "expr/expr.h"
#include "input/table.h"

#define NO_SLOT UINT32_MAX

typedef enum SlotKind {
    SLOT_LOADED,    /* a column of the input */
    SLOT_JOINED,    /* a slot of the joined frame, for each row's match */
    SLOT_NULLED,    /* its source, less the values of --null */
    SLOT_PARSED,    /* its source's text as numbers or dates; the one kind that finds bad rows */
    SLOT_RESPELLED, /* see cells_respell() */
    SLOT_PRINTED,   /* its source as text */
    SLOT_COMPUTED,
    SLOT_ROW,
    SLOT_FILE_ROW,
    SLOT_FILE,
    SLOT_POSITION /* see row_position() */
} SlotKind;

typedef struct Slot {
    SlotKind kind;
    Field field;
    uint32_t source; /* a slot, or NO_SLOT */
    /* The input's column that it stems from, or NO_SLOT. For a joined one, its place in `joined`.
     */
    uint32_t column;
    uint8_t use; /* of that column, as USE_ flags */
    Program *program;
    Buffer nulls; /* const char * */
} Slot;

/* The slots that it is made from, which all come before it. */
static inline const uint32_t *slot_sources(const Slot *slot, uint32_t *count) {
    *count = slot->source != NO_SLOT;
    return slot->program ? program_inputs(slot->program, count) : &slot->source;
}

/* A list of slots, with their fields side by side as operators want them. */
typedef struct SlotList {
    Buffer slots;  /* uint32_t */
    Buffer fields; /* Field */
} SlotList;

typedef struct Frame {
    Runtime *runtime;
    const char *label; /* what messages call the table */
    bool has_names;
    Buffer columns;  /* Column: one per name */
    Buffer bindings; /* one per name */
    Buffer slots;    /* Slot */
    struct Frame *right;
    SlotList joined; /* slots of `right` that this frame reads */
    Arena arena;
} Frame;

/* Adds a name for column `index` of the stage's input. */
Status frame_add_input(Frame *frame, const Column *column, uint32_t index, Error *err);
/* Adds a name for name `index` of the right frame. */
Status frame_add_joined(Frame *frame, const Column *column, uint32_t index, Error *err);
/* Adds a name for a slot. If `replaces`, it takes the place of a column of just that name. */
Status frame_add_name(Frame *frame, const char *name, uint32_t slot, bool replaces, Error *err);
/* Adds _row, _file and _file_row. */
Status frame_add_origins(Frame *frame, Error *err);
/* Makes `value` missing in an input column. It must come before the column is read. */
Status frame_add_null(Frame *frame, uint32_t name, const char *value, Error *err);
Status frame_add_slot(Frame *frame, Slot slot, uint32_t *index, Error *err);
void frame_free(Frame *frame);

/* By name, else by position among the columns that are not hidden. */
bool frame_has(const Frame *frame, const char *reference, uint32_t *name);
Status frame_find(const Frame *frame, const char *reference, uint32_t *name, Error *err);

Status frame_read(Frame *frame, uint32_t name, Reading reading, uint32_t *slot, Error *err);
/* As a key of groups or joins: a cell stays text unless --type says what it is. */
Status frame_read_key(Frame *frame, uint32_t name, uint32_t *slot, Error *err);
/* As it is written out; `is_typed` is output_is_typed(). */
Status frame_read_output(Frame *frame, uint32_t name, bool is_typed, uint32_t *slot, Error *err);

/* Binds names to this frame, and allows no aggregate. */
Scope frame_scope(Frame *frame);
Status frame_compile(Frame *frame, const Expr *expr, const Scope *scope, Reading reading,
                     uint32_t *slot, Error *err);
/* The same for an expression that must be true or false. */
Status frame_compile_condition(Frame *frame, const Expr *expr, const Scope *scope, uint32_t *slot,
                               Error *err);

static inline uint32_t frame_name_count(const Frame *frame) {
    return BUFFER_COUNT(&frame->columns, Column);
}

static inline Column *frame_column(const Frame *frame, uint32_t name) {
    return &BUFFER_ITEMS(&frame->columns, Column)[name];
}

static inline Slot *frame_slot(const Frame *frame, uint32_t slot) {
    return &BUFFER_ITEMS(&frame->slots, Slot)[slot];
}

Status slot_list_add(SlotList *list, const Frame *frame, uint32_t slot, Error *err);
bool slot_list_find(const SlotList *list, uint32_t slot, uint32_t *index);
void slot_list_free(SlotList *list);

static inline uint32_t slot_list_count(const SlotList *list) {
    return BUFFER_COUNT(&list->slots, uint32_t);
}

static inline uint32_t slot_list_at(const SlotList *list, uint32_t index) {
    return BUFFER_ITEMS(&list->slots, uint32_t)[index];
}

static inline Field *slot_list_fields(const SlotList *list) {
    return BUFFER_ITEMS(&list->fields, Field);
}
