/* One operation of a program, and what the operations share.
 *
 * A step of a float type always gives STORE_REAL, and a boolean one STORE_INT at scale 0. Most
 * steps have vector paths for the common storages and a value-by-value path that defines them. */
#pragma once

#include "expr/tree.h"
#include "kernel/elementwise.h"

enum { MAX_STEP_ARGUMENTS = 3 };

typedef struct Step Step;

typedef struct Run {
    const ElementwiseKernels *kernels;
    Arena *arena; /* the program's, for tables that are made when first needed */
    const Vector *const *slots;
    uint32_t rows;
    Error *err;
} Run;

typedef Status StepFunction(Step *step, const Run *run);

typedef struct Constant {
    bool is_missing;
    Number number;
    Text text; /* padded */
} Constant;

struct Step {
    StepFunction *function; /* NULL for a constant */
    ExprKind kind;          /* for a function that serves several */
    Type type;
    Step *arguments[MAX_STEP_ARGUMENTS];
    Constant constant;
    uint32_t slot;           /* of an input */
    struct Members *members; /* of a long in (...) */
    uint16_t *kept_parts;    /* of a date function, by day; 0 where not yet known */
    const Expr *expr;        /* of a conversion, for messages */

    uint32_t users;    /* steps that take it as an argument */
    uint32_t absorbed; /* steps that it computes within its formula */
    bool is_absorbed;  /* then it is not run, and has no value */

    const Vector *value; /* of the current batch: `out`, an argument's or an input */
    Vector out;
    /* The value in another storage, for the steps that use it. A constant's are made once. */
    Vector scaled, reals;
    uint64_t magnitude; /* of the integers behind `reals` */
    Range range;        /* while program_range() runs */
    Step *next;         /* in the order of running */
};

static inline bool step_is_constant(const Step *step) {
    return !step->function;
}

static inline const Vector *step_argument(const Step *step, uint32_t index) {
    return step->arguments[index]->value;
}

static inline Arithmetic step_operation(const Step *step) {
    const ExprKind kind = step->kind;
    return kind == EXPR_ADD        ? DO_ADD
           : kind == EXPR_SUBTRACT ? DO_SUBTRACT
           : kind == EXPR_MULTIPLY ? DO_MULTIPLY
           : kind == EXPR_DIVIDE   ? DO_DIVIDE
                                   : DO_SQUARE_ROOT;
}

/* Gives a constant a value of `rows` equal rows. */
Status step_broadcast(Step *step, uint32_t rows, Error *err);
void step_free_vectors(Step *step);

/* Makes `out` the value, with room for the batch. */
Status step_prepare(Step *step, const Run *run, Storage storage);
/* The same, missing wherever an argument is; the other rows are left to fill. */
Status step_prepare_masked(Step *step, const Run *run, Storage storage);
/* After a kernel filled `out`: makes missing the rows where it or an argument is marked so. */
void step_inherit_missing(Step *step, const Run *run);
/* The same for the marks of `out` alone. */
void step_clear_missing(Step *step, const Run *run);
/* Marks the rows of `out` that hold NaN. */
void step_mark_nan(Step *step, const Run *run);
/* Drops a mask that marks no row. */
void step_settle_mask(Step *step, const Run *run);
/* A vector's mask, or one of zeros. */
const uint8_t *mask_or_zeros(const Vector *vector);

/* The value as the nearest doubles. */
Status step_reals(Step *step, const Run *run, const double **reals);

typedef struct AlignedInts {
    const int64_t *a, *b; /* NULL if the two cannot be STORE_INT at one scale */
    int32_t scale;
} AlignedInts;
Status step_align(Step *a, Step *b, const Run *run, AlignedInts *aligned);

/* The value-by-value path. `function` is false where the result is missing. */
typedef bool ValueFunction(ExprKind kind, Number a, Number b, Number *result);
Status step_map_values(Step *step, const Run *run, ValueFunction *function);

/* The exact number that a double stands for in comparisons. False if it needs over 38 digits. */
bool number_as_decimal(Number number, Number *decimal);
/* A whole number, clamped far beyond any position or count of digits. False for a fraction. */
bool number_as_count(Number number, int64_t *count);

/* convert.c */
/* The number, date or boolean that computed text spells, in the plain style. */
bool text_to_value(Text text, Type type, Number *value);
StepFunction run_input, run_to_float, run_to_text, run_from_text;
/* arithmetic.c */
StepFunction run_arithmetic, run_divide, run_remainder, run_abs;
/* formula.c */
StepFunction run_formula;
/* Lets a step compute those of its arguments that belong in its formula. Call it in the order of
 * running, once `users` is known. */
void formula_absorb_arguments(Step *step);
/* rounding.c */
StepFunction run_round;
/* real_functions.c */
StepFunction run_real_function;
/* compare.c */
StepFunction run_compare;
/* logic.c */
StepFunction run_connect, run_not, run_is_null, run_if, run_coalesce;
/* strings.c */
StepFunction run_change_case, run_length, run_substr, run_split_part;
/* like.c */
StepFunction run_like;
/* dates.c */
StepFunction run_date_part;
/* members.c */
StepFunction run_in;

/* The set of some constants, none missing or NaN, for run_in(). It lives in the arena. NULL when
 * memory runs out. */
struct Members *members_create(Arena *arena, Step *const *constants, uint32_t count);
