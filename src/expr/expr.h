/* Expressions: parsed to a tree, compiled against a scope, and run a batch at a time. */
#pragma once

#include "base/aggregate.h"
#include "base/runtime.h"
#include "base/vector.h"

enum { MAX_EXPRESSION_DEPTH = 200 };

typedef struct Expr Expr;

typedef struct NamedExpr {
    const Expr *expr;
    const char *name;
} NamedExpr;

/* Trees live in the arena. A syntax error is a usage error that points at its place. */
Status expr_parse(Arena *arena, const char *text, const Expr **expr, Error *err);
/* NAME = EXPR */
Status expr_parse_definition(Arena *arena, const char *text, NamedExpr *named, Error *err);
/* EXPR [as NAME], ... with the default names count, sum_sal, or the expression's text. Appends
 * NamedExpr entries to `list`. */
Status expr_parse_list(Arena *arena, const char *text, Buffer *list, Error *err);

/* Appends a `const char *` to `names` for each mention of a column. */
void expr_list_columns(const Expr *expr, Buffer *names);
/* The name, if the expression is one column and nothing more; else NULL. */
const char *expr_column(const Expr *expr);
/* The expression as it was typed. */
const char *expr_text(const Expr *expr);

/* A cell of text can be read in several ways, and its use decides which. */
typedef enum Reading {
    READ_VALUE,    /* as its own type */
    READ_ORDERED,  /* the same, to be ranked or compared by < */
    READ_PRESENCE, /* only whether it is missing matters, so no cell is bad; any storage may come */
    READ_NUMBER,   /* a boolean counts as a number */
    READ_DATE,
    READ_TEXT /* a cell as typed, anything else as printed */
} Reading;

/* A vector that the caller will supply, and the type of its values. */
typedef struct Operand {
    uint32_t slot;
    Type type;
} Operand;

typedef struct AggregateCall {
    AggregateKind kind;
    const Expr *call;         /* the whole of it, for messages */
    const Expr *arguments[2]; /* none for count(), two for corr */
    Number fraction;          /* of a quantile, checked to lie in 0..1 */
} AggregateCall;

typedef struct OwnType {
    Type type;
    bool is_default; /* the column showed no value to tell it by */
} OwnType;

/* How names turn into operands. */
typedef struct Scope {
    void *context;
    /* A column's own type. Asking does not make the job read it. */
    Status (*type_of)(void *context, const char *name, OwnType *own, Error *err);
    /* Fails if the column cannot be read in that way. */
    Status (*column)(void *context, const char *name, Reading reading, Operand *operand,
                     Error *err);
    /* The aggregate's result, in its own type; asking twice is harmless. NULL where aggregates are
     * not allowed. */
    Status (*aggregate)(void *context, const AggregateCall *call, Operand *operand, Error *err);
} Scope;

typedef struct Program Program;

/* `reading` is how the result will be used, and so how a lone column is read. */
Status expr_compile(Runtime *runtime, const Expr *expr, const Scope *scope, Reading reading,
                    Program **program, Error *err);
Type program_type(const Program *program);
/* The slots that program_run() reads. */
const uint32_t *program_inputs(const Program *program, uint32_t *count);
/* `slots` is indexed by slot. The result may be one of the inputs, and may share their text. It
 * lasts until the next run. */
Status program_run(Program *program, const Vector *const *slots, uint32_t rows,
                   const Vector **result, Error *err);
/* Both ends are included. */
typedef struct Range {
    double low, high;
} Range;

/* A range that holds every result that is not missing, given one for each input slot. It is NaN
 * where none is known, as for anything but + - * /, sqrt, abs, < and <= on floats, and logic on
 * those. */
Range program_range(Program *program, const Range *slots);
void program_free(Program *program); /* NULL is fine */

/* Lists the rows where a TYPE_BOOL result is true. `rows` has room for BATCH_ROWS + VECTOR_PAD. */
uint32_t expr_true_rows(Isa isa, const Vector *result, uint32_t *rows);
