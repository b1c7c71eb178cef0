/* in (...) over a long list of constants. */
#include "expr/step.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Beside one table for each scale of STORE_INT. */
enum { TABLE_REALS = 19, TABLE_TEXTS, TABLE_COUNT };

typedef struct Entry {
    uint64_t key;           /* the bits of a value, or the hash of a text */
    const Constant *member; /* NULL in a free entry */
} Entry;

typedef struct Members {
    Constant *sorted; /* by number */
    uint32_t count;
    uint32_t bits;              /* of a table's size */
    Entry *tables[TABLE_COUNT]; /* each is made when a batch first needs it */
} Members;

static int compare_constants(const void *a, const void *b) {
    return number_compare(((const Constant *)a)->number, ((const Constant *)b)->number);
}

Members *members_create(Arena *arena, Step *const *constants, uint32_t count) {
    Members *const members = arena_array(arena, 1, sizeof *members);
    Constant *const sorted = arena_array(arena, count, sizeof *sorted);
    if (!members || !sorted) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = constants[i]->constant;
    }
    qsort(sorted, count, sizeof *sorted, compare_constants);
    *members = (Members){.sorted = sorted, .count = count, .bits = 9};
    while ((UINT64_C(1) << members->bits) < UINT64_C(4) * count) {
        members->bits++;
    }
    return members;
}

static inline uint64_t real_key(double real) {
    const double without_negative_zero = real + 0.0;
    return load_u64(&without_negative_zero);
}

/* False if no value of the table's storage can equal the member. */
static bool member_key(const Constant *member, int32_t table, uint64_t *key) {
    if (table == TABLE_TEXTS) {
        *key = XXH3_64bits(member->text.data, member->text.size);
        return true;
    }
    if (table == TABLE_REALS) {
        const double real = number_to_double(member->number);
        *key = real_key(real);
        return number_compare(number_real(real), member->number) == 0;
    }
    Number decimal;
    int64_t scaled = 0;
    if (!number_as_decimal(member->number, &decimal)) {
        return false;
    }
    decimal = number_reduce(decimal);
    const bool fits =
        decimal.scale <= table &&
        !__builtin_mul_overflow(decimal.coefficient, POWERS_OF_TEN[table - decimal.scale], &scaled);
    *key = (uint64_t)scaled;
    return fits;
}

/* The entry that holds the key, and `text` if there is one, or else the free entry where it goes.
 */
static inline Entry *probe(Entry *entries, uint32_t bits, uint64_t key, const Text *text) {
    size_t at = (key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits);
    while (entries[at].member &&
           (entries[at].key != key || (text && !text_equal(entries[at].member->text, *text)))) {
        at = (at + 1) & (((size_t)1 << bits) - 1);
    }
    return &entries[at];
}

static Entry *table_for(Members *members, Arena *arena, int32_t table) {
    if (members->tables[table]) {
        return members->tables[table];
    }
    Entry *const entries = arena_array(arena, (size_t)1 << members->bits, sizeof *entries);
    for (uint32_t i = 0; entries && i < members->count; i++) {
        const Constant *const member = &members->sorted[i];
        uint64_t key = 0;
        if (member_key(member, table, &key)) {
            *probe(entries, members->bits, key, table == TABLE_TEXTS ? &member->text : NULL) =
                (Entry){key, member};
        }
    }
    return members->tables[table] = entries;
}

static void search_numbers(const Members *members, const Vector *in, int64_t *out, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        const Constant wanted = {.number = in->numbers[row]};
        out[row] =
            !(wanted.number.is_real && isnan(wanted.number.real)) &&
            bsearch(&wanted, members->sorted, members->count, sizeof wanted, compare_constants);
    }
}

static Status look_up(Members *members, const Vector *in, int64_t *out, const Run *run) {
    Entry *const entries = table_for(members, run->arena,
                                     in->storage == STORE_TEXT   ? TABLE_TEXTS
                                     : in->storage == STORE_REAL ? TABLE_REALS
                                                                 : in->scale);
    if (!entries) {
        return fail_memory(run->err);
    }
    const uint32_t bits = members->bits;
    if (in->storage == STORE_TEXT) {
        for (uint32_t row = 0; row < run->rows; row++) {
            const Text text = vector_text(in, row);
            out[row] = !!probe(entries, bits, XXH3_64bits(text.data, text.size), &text)->member;
        }
    } else if (in->storage == STORE_REAL) {
        for (uint32_t row = 0; row < run->rows; row++) {
            out[row] = !!probe(entries, bits, real_key(in->reals[row]), NULL)->member;
        }
    } else {
        for (uint32_t row = 0; row < run->rows; row++) {
            out[row] = !!probe(entries, bits, (uint64_t)in->ints[row], NULL)->member;
        }
    }
    return OK;
}

Status run_in(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    TRY(step_prepare(step, run, STORE_INT));
    if (in->storage == STORE_NUMBER) {
        search_numbers(step->members, in, step->out.ints, run->rows);
    } else {
        TRY(look_up(step->members, in, step->out.ints, run));
    }
    step_inherit_missing(step, run);
    return OK;
}
