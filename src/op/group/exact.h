/* Numbers of any size, for the last steps of aggregates that do not fit 128 bits. */
#pragma once

#include "base/number.h"

#include <gmp.h>

/* digits * 2^exponent / 10^scale */
typedef struct Exact {
    mpz_t digits;
    int32_t exponent, scale;
} Exact;

/* Reused from group to group, so that the steps seldom allocate. */
typedef struct Workspace {
    Exact values[4];
    Exact first, second; /* for the functions here */
    mpz_t power;
} Workspace;

void workspace_init(Workspace *work);
void workspace_free(Workspace *work);

void exact_set(Exact *to, Int128 digits, int32_t exponent, int32_t scale);
/* The sum of terms[i] * 2^exponents[i], over 10^scale. The exponents differ, by less than
 * EXACT_SUM_BITS, and the result's is the lowest of a term other than zero, or else zero. */
enum { EXACT_SUM_BITS = 4608 };
void exact_set_sum(Exact *to, const int64_t *terms, const int32_t *exponents, uint32_t count,
                   int32_t scale);
void exact_set_number(Exact *to, Number number); /* a finite one */
/* These change their first operand. Adding also respells its second. */
void exact_add(Workspace *work, Exact *sum, Exact *term);
void exact_subtract(Workspace *work, Exact *difference, Exact *term);
void exact_multiply(Exact *product, const Exact *factor);

/* For a positive b: a / b rounded once, and the square root of that for an a that is not negative.
 * The quotient under the root may be beyond the range of doubles. */
double exact_ratio(Workspace *work, const Exact *a, const Exact *b);
double exact_root_of_ratio(Workspace *work, const Exact *a, const Exact *b);
/* For an exponent that is not negative. False if it takes more than 38 digits. */
bool exact_to_number(Workspace *work, Exact *value, Number *number);
