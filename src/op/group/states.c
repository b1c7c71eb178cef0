#include "op/group/states.h"

#include "op/group/products.h"
#include "op/group/summing.h"

enum { TOTALS_PER_AGGREGATE = 7 }; /* corr has the most */

typedef struct Planner {
    States *states;
    const TotalKernels *kernels;
    bool failed;
} Planner;

static TotalState *find_total(const States *states, Summand summand, uint32_t a, uint32_t b) {
    for (uint32_t i = 0; i < states->total_count; i++) {
        TotalState *const state = states->totals[i];
        if (state->summand == summand && state->columns[0] == a && state->columns[1] == b) {
            return state;
        }
    }
    return NULL;
}

static Total *total_for(Planner *planner, Summand summand, uint32_t a, uint32_t b) {
    States *const states = planner->states;
    TotalState *const known = find_total(states, summand, a, b);
    if (known) {
        return &known->total;
    }
    TotalState *const state = arena_array(&states->arena, 1, sizeof *state);
    if (!state) {
        planner->failed = true;
        return NULL;
    }
    *state = (TotalState){summand, {a, b}, .total.kernels = planner->kernels};
    states->totals[states->total_count++] = state;
    return &state->total;
}

static void plan_count(Planner *planner, uint32_t column, Sources *sources) {
    sources->rows = total_for(planner, SUMMAND_ROWS, 0, 0);
    sources->missing = total_for(planner, SUMMAND_MISSING, column, column);
}

static void plan_moments(Planner *planner, uint32_t column, uint32_t side, Sources *sources) {
    sources->sums[side] = total_for(planner, SUMMAND_VALUES, column, column);
    sources->squares[side] = total_for(planner, SUMMAND_PRODUCTS, column, column);
}

static void plan_correlation(Planner *planner, const uint32_t *arguments, Sources *sources) {
    States *const states = planner->states;
    uint32_t pair = 0;
    while (pair < states->pair_count &&
           memcmp(states->pairs[pair].columns, arguments, sizeof states->pairs->columns) != 0) {
        pair++;
    }
    states->pair_count += pair == states->pair_count;
    memcpy(states->pairs[pair].columns, arguments, sizeof states->pairs->columns);
    const uint32_t x = states->spec->value_count + 2 * pair;
    plan_count(planner, x, sources);
    plan_moments(planner, x, 0, sources);
    plan_moments(planner, x + 1, 1, sources);
    sources->products = total_for(planner, SUMMAND_PRODUCTS, x, x + 1);
}

static Extreme *extreme_for(Planner *planner, uint32_t column, bool is_least) {
    States *const states = planner->states;
    ExtremeState *state = states->extremes;
    for (; state < states->extremes + states->extreme_count; state++) {
        if (state->column == column && state->extreme.is_least == is_least) {
            return &state->extreme;
        }
    }
    states->extreme_count++;
    *state = (ExtremeState){column,
                            {.coder.kernels = planner->kernels,
                             .is_text = states->spec->values[column] == TYPE_TEXT,
                             .is_least = is_least}};
    return &state->extreme;
}

static uint32_t bag_for(Planner *planner, uint32_t column, bool is_set) {
    States *const states = planner->states;
    for (uint32_t i = 0; i < states->bag_count; i++) {
        if (states->bags[i].column == column && bag_is_set(&states->bags[i].bag) == is_set) {
            return i;
        }
    }
    states->bags[states->bag_count] =
        (BagState){column, {.coder = {.kernels = planner->kernels, .is_for_keys = is_set}}};
    return states->bag_count++;
}

static void plan_aggregate(Planner *planner, const Aggregate *aggregate, Sources *sources) {
    const uint32_t column = aggregate->arguments[0];
    switch (aggregate->kind) {
    case AGGREGATE_ROWS:
        sources->rows = total_for(planner, SUMMAND_ROWS, 0, 0);
        break;
    case AGGREGATE_COUNT:
        plan_count(planner, column, sources);
        break;
    case AGGREGATE_AVG:
        plan_count(planner, column, sources);
        /* fall through */
    case AGGREGATE_SUM:
        sources->sums[0] = total_for(planner, SUMMAND_VALUES, column, column);
        break;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        sources->extreme = extreme_for(planner, column, aggregate->kind == AGGREGATE_MIN);
        break;
    case AGGREGATE_COUNT_DISTINCT:
        if (planner->states->spec->values[column] == TYPE_TEXT) {
            sources->distinct = total_for(planner, SUMMAND_DISTINCT, column, column);
        } else {
            sources->bag = bag_for(planner, column, true);
        }
        break;
    case AGGREGATE_QUANTILE:
        sources->bag = bag_for(planner, column, false);
        break;
    case AGGREGATE_VAR:
    case AGGREGATE_STDDEV:
        plan_count(planner, column, sources);
        plan_moments(planner, column, 0, sources);
        break;
    case AGGREGATE_CORR:
        plan_correlation(planner, aggregate->arguments, sources);
        break;
    }
}

static void find_twins(States *states) {
    for (uint32_t i = 0; i < states->total_count; i++) {
        TotalState *const state = states->totals[i];
        const uint32_t value_count = states->spec->value_count;
        if (state->columns[0] >= value_count && state->columns[0] == state->columns[1] &&
            state->summand != SUMMAND_ROWS) {
            const uint32_t masked = state->columns[0] - value_count;
            const uint32_t whole = states->pairs[masked / 2].columns[masked % 2];
            state->twin = find_total(states, state->summand, whole, whole);
        }
    }
}

Status states_plan(States *states, Isa isa, const GroupSpec *spec, Error *err) {
    Arena *const arena = &states->arena;
    const size_t most = (size_t)spec->aggregate_count + 1;
    states->spec = spec;
    Planner planner = {states, total_kernels(isa), false};
    planner.failed =
        !(states->sources = arena_array(arena, most, sizeof *states->sources)) ||
        !(states->totals =
              arena_array(arena, most * TOTALS_PER_AGGREGATE, sizeof *states->totals)) ||
        !(states->extremes = arena_array(arena, most, sizeof *states->extremes)) ||
        !(states->bags = arena_array(arena, most, sizeof *states->bags)) ||
        !(states->pairs = arena_array(arena, most, sizeof *states->pairs)) ||
        !(states->columns =
              arena_array(arena, spec->value_count + 2 * most, sizeof *states->columns));
    for (uint32_t i = 0; i < spec->aggregate_count && !planner.failed; i++) {
        plan_aggregate(&planner, &spec->aggregates[i], &states->sources[i]);
    }
    if (planner.failed) {
        return fail_memory(err);
    }
    find_twins(states);
    return OK;
}

void states_shrink(States *states) {
    states_clear(states);
    for (uint32_t i = 0; i < states->total_count; i++) {
        total_free(&states->totals[i]->total);
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        extreme_free(&states->extremes[i].extreme);
    }
    for (uint32_t i = 0; i < states->bag_count; i++) {
        bag_free(&states->bags[i].bag);
    }
}

void states_free(States *states) {
    states_shrink(states);
    for (uint32_t i = 0; i < 2 * states->pair_count; i++) {
        vector_free(&states->pairs[i / 2].masked[i % 2]);
    }
    vector_free(&states->scratch);
    arena_free(&states->arena);
    *states = (States){0};
}

void states_clear(States *states) {
    states->groups = 0;
    for (uint32_t i = 0; i < states->total_count; i++) {
        total_clear(&states->totals[i]->total);
        states->totals[i]->has_parted = false;
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        extreme_clear(&states->extremes[i].extreme);
    }
    for (uint32_t i = 0; i < states->bag_count; i++) {
        states->bags[i].bag.count = 0;
    }
}

Status states_resize(States *states, uint32_t groups, Error *err) {
    if (groups == states->groups) {
        return OK;
    }
    for (uint32_t i = 0; i < states->total_count; i++) {
        TRY(total_resize(&states->totals[i]->total, groups, err));
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        TRY(extreme_resize(&states->extremes[i].extreme, groups, err));
    }
    states->groups = groups;
    return OK;
}

static bool follows_twin(const TotalState *state) {
    return state->twin && !state->has_parted;
}

uint64_t states_bytes(const States *states) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < states->total_count; i++) {
        const TotalState *const state = states->totals[i];
        bytes += total_bytes(follows_twin(state) ? &state->twin->total : &state->total);
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        bytes += extreme_bytes(&states->extremes[i].extreme);
    }
    for (uint32_t i = 0; i < states->bag_count; i++) {
        bytes += bag_bytes(&states->bags[i].bag) + states->groups * sizeof(uint64_t);
    }
    return bytes;
}

static Status mask_pair(Pair *pair, Batch values, const Vector **columns, Error *err) {
    for (uint32_t side = 0; side < 2; side++) {
        const Vector *const other = values.columns[pair->columns[!side]];
        columns[side] = values.columns[pair->columns[side]];
        if (!other->missing) {
            continue;
        }
        TRY(vector_gather(&pair->masked[side], columns[side], NULL, values.rows, err));
        for (uint32_t row = 0; row < values.rows; row++) {
            if (other->missing[row]) {
                vector_set_missing(&pair->masked[side], row);
            }
        }
        columns[side] = &pair->masked[side];
    }
    return OK;
}

static Status part_from_twin(TotalState *state, Error *err) {
    if (follows_twin(state)) {
        sum_settle(&state->twin->total);
        total_copy(&state->total, &state->twin->total);
        state->has_parted = true;
    }
    return total_check(&state->total, err);
}

static Status part_all_twins(States *states, Error *err) {
    for (uint32_t i = 0; i < states->total_count; i++) {
        TRY(part_from_twin(states->totals[i], err));
    }
    return OK;
}

static Status add_to_total(TotalState *state, const uint32_t *ids, const Vector *const *columns,
                           uint32_t rows, Error *err) {
    const Vector *const values = columns[state->columns[0]];
    switch (state->summand) {
    case SUMMAND_ROWS:
        sum_rows(&state->total, ids, rows);
        break;
    case SUMMAND_MISSING:
        sum_presence(&state->total, ids, values, true);
        break;
    case SUMMAND_VALUES:
        sum_values(&state->total, ids, values);
        break;
    case SUMMAND_PRODUCTS:
        sum_products(&state->total, ids, values, columns[state->columns[1]]);
        break;
    case SUMMAND_DISTINCT:
        break;
    }
    return total_check(&state->total, err);
}

Status states_add(States *states, const uint32_t *ids, Batch values, Error *err) {
    const Vector **const columns = states->columns;
    const uint32_t value_count = states->spec->value_count;
    for (uint32_t c = 0; c < value_count; c++) {
        columns[c] = values.columns[c];
    }
    for (size_t i = 0; i < states->pair_count; i++) {
        TRY(mask_pair(&states->pairs[i], values, columns + value_count + 2 * i, err));
    }
    for (uint32_t i = 0; i < states->total_count; i++) {
        TotalState *const state = states->totals[i];
        const bool is_masked =
            state->twin && columns[state->columns[0]] != columns[state->twin->columns[0]];
        TRY(is_masked ? part_from_twin(state, err) : OK);
    }
    for (uint32_t i = 0; i < states->total_count; i++) {
        TotalState *const state = states->totals[i];
        TRY(follows_twin(state) ? OK : add_to_total(state, ids, columns, values.rows, err));
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        TRY(extreme_add(&states->extremes[i].extreme, ids, columns[states->extremes[i].column],
                        err));
    }
    for (uint32_t i = 0; i < states->bag_count; i++) {
        TRY(bag_add(&states->bags[i].bag, ids, columns[states->bags[i].column], err));
    }
    return OK;
}

Status states_settle(States *states, Error *err) {
    TRY(part_all_twins(states, err));
    for (uint32_t i = 0; i < states->total_count; i++) {
        sum_settle(&states->totals[i]->total);
        TRY(total_check(&states->totals[i]->total, err));
    }
    for (uint32_t i = 0; i < states->bag_count && states->groups; i++) {
        TRY(bag_arrange(&states->bags[i].bag, states->groups, err));
    }
    return OK;
}

size_t states_export_room(const States *states, uint32_t id) {
    size_t room = 0;
    for (uint32_t i = 0; i < states->total_count; i++) {
        room += total_export_room(&states->totals[i]->total);
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        room += extreme_export_room(&states->extremes[i].extreme, id);
    }
    return room;
}

char *states_export(const States *states, uint32_t id, char *out) {
    for (uint32_t i = 0; i < states->total_count; i++) {
        out = total_export(&states->totals[i]->total, id, out);
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        out = extreme_export(&states->extremes[i].extreme, id, out);
    }
    return out;
}

Status states_merge(States *states, const uint32_t *ids, const char **cursors, uint32_t count,
                    Error *err) {
    TRY(part_all_twins(states, err));
    for (uint32_t i = 0; i < states->total_count; i++) {
        Total *const total = &states->totals[i]->total;
        total_merge(total, ids, cursors, count);
        TRY(total_check(total, err));
    }
    for (uint32_t i = 0; i < states->extreme_count; i++) {
        TRY(extreme_merge(&states->extremes[i].extreme, ids, cursors, count, &states->scratch,
                          err));
    }
    return OK;
}
