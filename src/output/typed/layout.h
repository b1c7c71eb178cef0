/* Choosing how a column is stored, from facts about all of its rows. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

/* What some row of a column shows. No fact depends on how rows were cut into batches. */
enum {
    FACT_MISSING = 1 << 0,
    FACT_NO_NUMBER = 1 << 1,
    FACT_NO_INT64 = 1 << 2,
    FACT_NO_DOUBLE = 1 << 3, /* an integer whose nearest double would lose digits */
    FACT_PAST_53_BITS = 1 << 4,
    FACT_LEAST = 1 << 5, /* the least value of its 64-bit type */
    FACT_MOST = 1 << 6
};

typedef struct Findings {
    uint64_t facts;
    uint64_t widest; /* of the printed forms; 0 for numbers that came as values */
    uint64_t bytes;  /* of the same, added up */
} Findings;

typedef struct Layout {
    Type type;    /* never TYPE_NUMBER or TYPE_DATE */
    size_t width; /* of an element; 0 for text of variable length */
    bool has_fill;
    uint64_t fill; /* the bits that a missing value is stored as, if `has_fill` */
} Layout;

/* The facts that `values` show about a column of `type`. */
uint64_t layout_facts(Isa isa, const Vector *values, Type type);
Layout layout_choose(Findings findings, Type type, uint64_t rows);
