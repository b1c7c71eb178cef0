#include "input/hdf5/sets.h"

#include <inttypes.h>

enum { LISTED_SETS = 12, LISTED_NAMES = 6 };

static bool fits_any_rows(const ColumnSpec *column) {
    return column->form == FORM_UNREADABLE;
}

static const ColumnSpec *leader(const TableSpec *set) {
    for (uint32_t c = 0; c < set->count; c++) {
        if (!fits_any_rows(set->columns[c])) {
            return set->columns[c];
        }
    }
    return NULL;
}

uint64_t sets_rows(const TableSpec *set) {
    const ColumnSpec *const column = leader(set);
    return column ? column->rows : 0;
}

typedef struct Key {
    uint64_t rows;
    Identity axis;
    uint32_t members;
} Key;

/* A column on no scale joins the columns of its length that are on one, if there is no doubt. */
static uint32_t find_key(const ColumnSpec *column, const Key *keys, uint32_t count) {
    uint32_t found = count;
    uint32_t rivals = 0;
    for (uint32_t k = 0; k < count; k++) {
        if (keys[k].rows == column->rows && identity_equal(keys[k].axis, column->axis)) {
            return k;
        }
        if (keys[k].rows == column->rows && !column->axis.address) {
            found = k;
            rivals++;
        }
    }
    return rivals == 1 ? found : count;
}

Status sets_split(const TableSpec *table, Sets *sets, Error *err) {
    Arena *const arena = &table->file->arena;
    Key *const keys = arena_array(arena, table->count, sizeof *keys);
    uint32_t *const homes = arena_array(arena, table->count, sizeof *homes);
    if (!keys || !homes) {
        return fail_memory(err);
    }
    uint32_t count = 0;
    uint32_t unreadable = 0;
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t c = 0; c < table->count; c++) {
            const ColumnSpec *const column = table->columns[c];
            if (fits_any_rows(column)) {
                unreadable += pass;
            } else if ((column->axis.address == 0) == pass) {
                homes[c] = find_key(column, keys, count);
                if (homes[c] == count) {
                    keys[count++] = (Key){column->rows, column->axis, 0};
                }
                keys[homes[c]].members++;
            }
        }
    }
    *sets =
        (Sets){arena_array(arena, count + 1, sizeof *sets->items), count ? count : unreadable > 0};
    for (uint32_t s = 0; s < sets->count; s++) {
        const uint32_t room = keys[s].members + unreadable;
        ColumnSpec **const columns = arena_array(arena, room, sizeof *columns);
        if (!sets->items || !columns) {
            return fail_memory(err);
        }
        TableSpec *const set = &sets->items[s];
        *set = (TableSpec){table->file, table->path, table->layout, NULL, columns, 0, room};
        for (uint32_t c = 0; c < table->count; c++) {
            ColumnSpec *const column = table->columns[c];
            const bool is_near = !column->is_table || !count || column->rows == keys[s].rows;
            if (fits_any_rows(column) ? is_near : homes[c] == s) {
                set->columns[set->count++] = column;
                set->signal = table->signal && strcmp(table->signal, column->name) == 0
                                  ? table->signal
                                  : set->signal;
            }
        }
    }
    return OK;
}

/* Which set has the column; the count of sets if none has. */
static uint32_t find_home(Sets sets, const char *name) {
    for (uint32_t is_folded = 0; is_folded < 2; is_folded++) {
        for (uint32_t s = 0; s < sets.count; s++) {
            for (uint32_t c = 0; c < sets.items[s].count; c++) {
                const ColumnSpec *const column = sets.items[s].columns[c];
                if (is_folded ? text_equal_folded(text_of(column->name), text_of(name))
                              : strcmp(column->name, name) == 0) {
                    return fits_any_rows(column) ? sets.count : s;
                }
            }
        }
    }
    return sets.count;
}

static Status fail_choice(const TableSpec *table, Sets sets, Error *err) {
    Buffer list = {0};
    for (uint32_t s = 0; s < sets.count && s < LISTED_SETS; s++) {
        const TableSpec *const set = &sets.items[s];
        buffer_printf(&list, "\n  %" PRIu64 " rows:", sets_rows(set));
        for (uint32_t c = 0; c < set->count && c <= LISTED_NAMES; c++) {
            buffer_printf(&list, "%s %s", c ? "," : "",
                          c < LISTED_NAMES ? text_excerpt(text_of(set->columns[c]->name)).text
                                           : "...");
        }
    }
    const Status status =
        fail_usage(err,
                   "%s: the datasets of %s do not all share their rows; name columns of one set "
                   "only, as with --select:%s%s",
                   table->file->path, table->path, buffer_string(&list),
                   sets.count > LISTED_SETS ? "\n  ... (mpimr info shows all)" : "");
    buffer_free(&list);
    return status;
}

Status sets_choose(TableSpec *table, Error *err) {
    const InputOptions *const options = table->file->options;
    Sets sets;
    TRY(sets_split(table, &sets, err));
    uint32_t chosen = sets.count == 1 ? 0 : sets.count;
    for (uint32_t i = 0; sets.count > 1 && i < options->used_count; i++) {
        const uint32_t home = find_home(sets, options->used[i]);
        if (home != sets.count && chosen != sets.count && home != chosen) {
            return fail_choice(table, sets, err);
        }
        chosen = home == sets.count ? chosen : home;
    }
    if (chosen == sets.count && table->signal) {
        chosen = find_home(sets, table->signal);
    }
    if (chosen == sets.count) {
        return sets.count ? fail_choice(table, sets, err) : OK;
    }
    *table = sets.items[chosen];
    const ColumnSpec *const first = table->columns[0];
    return leader(table) ? OK
                         : fail_usage(err, "%s: %s has no column that can be read: %s %s",
                                      table->file->path, table->path, first->name, first->problem);
}
