/* Under a ranking by a formula, or a condition that few meet, most rows can be seen to lose from
 * their stored floats alone: all lie in a box (see box.h). The sieve leaves the others. Where it
 * does not pay, it stands aside for a while.
 */
#pragma once

#include "job/box.h"

typedef struct Sieve Sieve;

/* *sieve is NULL if the key does not suit. */
Status sieve_create(const Frame *frame, uint32_t key, bool is_descending, Sieve **sieve,
                    Error *err);
/* Forgets the bounds so far. Otherwise each must be at least as strict as the one before. */
void sieve_restart(Sieve *sieve);
/* Lists the rows of the cursor's block that may reach the bound. *rows is NULL for all of them. */
Status sieve_rows(Sieve *sieve, Cursor *cursor, double bound, const uint32_t **rows,
                  uint32_t *count, Error *err);
void sieve_free(Sieve *sieve); /* NULL is fine */
