/* What a list of aggregates keeps for each group. Aggregates share what they can: avg(x), sum(x)
 * and var(x) have one sum between them. */
#pragma once

#include "op/group/bag.h"
#include "op/group/extreme.h"
#include "op/group/total.h"
#include "op/grouper.h"

typedef enum Summand {
    SUMMAND_ROWS,
    SUMMAND_MISSING,
    SUMMAND_VALUES,
    SUMMAND_PRODUCTS,
    SUMMAND_DISTINCT /* texts, which distinct.h counts */
} Summand;

/* `columns` index the spec's values, and after them the masked copies of each pair. */
typedef struct TotalState {
    Summand summand;
    uint32_t columns[2];
    Total total;
    /* For a masked column: the same total of the whole column, if there is one. Until a row is
     * masked, the two are equal, and only the twin is added to. */
    struct TotalState *twin;
    bool has_parted;
} TotalState;

typedef struct ExtremeState {
    uint32_t column;
    Extreme extreme;
} ExtremeState;

typedef struct BagState {
    uint32_t column;
    Bag bag;
} BagState;

/* The arguments of a correlation, each missing wherever the other is. */
typedef struct Pair {
    uint32_t columns[2];
    Vector masked[2];
} Pair;

/* Where one aggregate's result comes from. */
typedef struct Sources {
    Total *rows, *missing, *distinct;
    Total *sums[2], *squares[2], *products;
    Extreme *extreme;
    uint32_t bag;
} Sources;

typedef struct States {
    const GroupSpec *spec;
    uint32_t groups;
    Arena arena;
    Sources *sources; /* by aggregate */
    TotalState **totals;
    ExtremeState *extremes;
    BagState *bags;
    Pair *pairs;
    uint32_t total_count, extreme_count, bag_count, pair_count;
    const Vector **columns;
    Vector scratch;
} States;

/* Zero-initialise it first, and free it even after a failure. */
Status states_plan(States *states, Isa isa, const GroupSpec *spec, Error *err);
void states_free(States *states);
void states_clear(States *states);  /* to no groups */
void states_shrink(States *states); /* the same, and frees their memory */
/* New groups are empty, and only empty ones may be dropped. */
Status states_resize(States *states, uint32_t groups, Error *err);
uint64_t states_bytes(const States *states);

/* Row i is of group ids[i], or of group 0 when `ids` is NULL. */
Status states_add(States *states, const uint32_t *ids, Batch values, Error *err);
/* Ends adding, so that the groups can be exported. */
Status states_settle(States *states, Error *err);

/* One group's totals and extremes as bytes, and their merge. Bags travel on their own. */
size_t states_export_room(const States *states, uint32_t id);
char *states_export(const States *states, uint32_t id, char *out);
Status states_merge(States *states, const uint32_t *ids, const char **cursors, uint32_t count,
                    Error *err);
