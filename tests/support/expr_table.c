#include "support/expr_table.h"

#include "base/cell.h"
#include "base/format.h"

enum { SLOTS = EXPR_TABLE_COLUMNS * EXPR_TABLE_READINGS };

typedef struct Session {
    const ExprTable *table;
    ExprOutcome *outcome;
    Arena arena;
    Program *program;
    Vector vectors[SLOTS];
} Session;

static Status find_column(const ExprTable *table, const char *name, uint32_t *index, Error *err) {
    for (*index = 0; table->columns[*index].name; ++*index) {
        if (strcmp(table->columns[*index].name, name) == 0) {
            return OK;
        }
    }
    return fail_usage(err, "no column %s", name);
}

static Type type_as_read(Type own, Reading reading) {
    if (reading == READ_NUMBER) {
        return own >= TYPE_BOOL ? own : TYPE_NUMBER;
    }
    return reading == READ_TEXT ? TYPE_TEXT : reading == READ_DATE ? TYPE_DATE : own;
}

static Status type_of(void *context, const char *name, OwnType *own, Error *err) {
    const Session *const session = context;
    uint32_t index = 0;
    TRY(find_column(session->table, name, &index, err));
    *own = (OwnType){.type = session->table->columns[index].type};
    return OK;
}

static Status column(void *context, const char *name, Reading reading, Operand *operand,
                     Error *err) {
    static const char *const NAMES[] = {"value", "ordered", "presence", "number", "date", "text"};
    const Session *const session = context;
    uint32_t index = 0;
    TRY(find_column(session->table, name, &index, err));
    buffer_printf(&session->outcome->readings, "%s:%s ", name, NAMES[reading]);
    *operand = (Operand){index * EXPR_TABLE_READINGS + reading,
                         type_as_read(session->table->columns[index].type, reading)};
    return OK;
}

static Status aggregate(void *context, const AggregateCall *call, Operand *operand, Error *err) {
    (void)err;
    const Session *const session = context;
    buffer_printf(&session->outcome->readings, "%d(%s,%s,%g) ", call->kind,
                  call->arguments[0] ? expr_text(call->arguments[0]) : "",
                  call->arguments[1] ? expr_text(call->arguments[1]) : "",
                  number_to_double(call->fraction));
    *operand = (Operand){0, session->table->columns[0].type};
    return OK;
}

static Status set_cell(Vector *vector, uint32_t row, Text cell, Type type, Error *err) {
    if (type == TYPE_TEXT && cell.size) {
        return vector_copy_text(vector, row, cell, err);
    }
    Number number;
    if (type == TYPE_TEXT ||
        !(type == TYPE_DATE ? cell_to_date : cell_to_number)(cell, &(CellStyle){0}, &number)) {
        vector_set_missing(vector, row);
    } else {
        vector->numbers[row] = type == TYPE_FLOAT32   ? number_real(number_to_float(number))
                               : type == TYPE_FLOAT64 ? number_real(number_to_double(number))
                                                      : number;
    }
    return OK;
}

static Status load_slot(Session *session, uint32_t slot, uint32_t first, uint32_t rows,
                        Error *err) {
    const ExprColumn *const source = &session->table->columns[slot / EXPR_TABLE_READINGS];
    const Type type = type_as_read(source->type, slot % EXPR_TABLE_READINGS);
    Vector *const vector = &session->vectors[slot];
    TRY(vector_prepare(vector, type == TYPE_TEXT ? STORE_TEXT : STORE_NUMBER, rows, err));
    const char *at = source->cells;
    for (uint32_t row = 0; row < first + rows; row++) {
        const Text cell = {at, strcspn(at, "|")};
        at += cell.size + 1;
        TRY(row < first ? OK : set_cell(vector, row - first, cell, type, err));
    }
    if (!session->table->is_wide) {
        vector_narrow(vector);
    }
    return OK;
}

static Status print_row(const Vector *result, uint32_t row, Type type, Buffer *out, Error *err) {
    char room[FORMAT_ROOM];
    const bool is_text = result->storage == STORE_TEXT;
    const bool is_missing = vector_is_missing(result, row);
    if (is_text != (type == TYPE_TEXT) ||
        (is_missing &&
         (is_text ? result->sizes[row] != 0 : number_to_double(vector_number(result, row)) != 0))) {
        return fail_data(err, "the result has the wrong storage, or a missing row holds a value");
    }
    if (is_missing) {
        buffer_printf(out, "?");
    } else if (is_text) {
        buffer_append(out, result->texts[row], result->sizes[row]);
    } else {
        const char *const end = format_value(room, vector_number(result, row), type);
        buffer_append(out, room, (size_t)(end - room));
    }
    buffer_printf(out, "|");
    return OK;
}

static Status run_batch(Session *session, uint32_t first, uint32_t rows, Error *err) {
    const Vector *slots[SLOTS] = {0};
    uint32_t count = 0;
    const uint32_t *const inputs = program_inputs(session->program, &count);
    for (uint32_t i = 0; i < count; i++) {
        TRY(load_slot(session, inputs[i], first, rows, err));
        slots[inputs[i]] = &session->vectors[inputs[i]];
    }
    const Vector *result = NULL;
    TRY(program_run(session->program, slots, rows, &result, err));
    for (uint32_t row = 0; row < result->rows; row++) {
        TRY(print_row(result, row, session->outcome->type, &session->outcome->values, err));
    }
    return OK;
}

static Status run_session(Session *session, const char *text, Reading reading, Error *err) {
    const ExprTable *const table = session->table;
    const Scope scope = {session, type_of, column, aggregate};
    const Expr *expr = NULL;
    TRY(expr_parse(&session->arena, text, &expr, err));
    TRY(expr_compile(&(Runtime){.isa = table->isa}, expr, &scope, reading, &session->program, err));
    session->outcome->type = program_type(session->program);
    uint32_t rows = 0;
    for (const char *at = table->columns[0].cells; *at; at++) {
        rows += *at == '|';
    }
    const uint32_t stride = table->batch_rows ? table->batch_rows : BATCH_ROWS;
    for (uint32_t first = 0; first < rows; first += stride) {
        TRY(run_batch(session, first, (uint32_t)min_u64(stride, rows - first), err));
    }
    return OK;
}

Status expr_table_run(const ExprTable *table, const char *text, Reading reading,
                      ExprOutcome *outcome, Error *err) {
    *outcome = (ExprOutcome){0};
    Session session = {.table = table, .outcome = outcome};
    const Status status = run_session(&session, text, reading, err);
    program_free(session.program);
    arena_free(&session.arena);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        vector_free(&session.vectors[slot]);
    }
    return status;
}

void expr_outcome_free(ExprOutcome *outcome) {
    buffer_free(&outcome->values);
    buffer_free(&outcome->readings);
}
