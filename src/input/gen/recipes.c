#include "input/gen/recipes.h"

#include "base/date.h"
#include "base/format.h"
#include "base/random.h"

#include <math.h>

enum { JOB_COLUMN = 2 };

static uint64_t column_stream(const Draw *draw, uint32_t column) {
    return random_at(random_at(draw->seed, 0), column);
}

/* A word's place in a table, long enough to be copied whole. */
typedef struct Word {
    char text[15];
    uint8_t size;
} Word;

#define WORD(text) \
    { text, sizeof(text) - 1 }

/* `texts` and `ints` share their memory, and only memcpy may read one where the other is written.
 */
static inline uint64_t bits_of(const Vector *out, uint32_t row) {
    return load_u64(&out->ints[row]);
}

static bool shape_empno(const Draw *draw, Vector *out) {
    for (uint32_t row = 0; row < out->rows; row++) {
        out->ints[row] = (int64_t)draw->positions[row] + 1;
    }
    return true;
}

static bool shape_ename(const Draw *draw, Vector *out) {
    static const Word STARTS[32] = {
        WORD("AL"),   WORD("ASH"), WORD("BAR"),  WORD("BEN"),  WORD("BRAD"), WORD("CAR"),
        WORD("CLAY"), WORD("DAL"), WORD("DEN"),  WORD("EL"),   WORD("FAIR"), WORD("GAR"),
        WORD("HAL"),  WORD("HAR"), WORD("KEN"),  WORD("KIR"),  WORD("LANG"), WORD("LIN"),
        WORD("MAR"),  WORD("MIL"), WORD("NEW"),  WORD("NOR"),  WORD("OAK"),  WORD("PEN"),
        WORD("RED"),  WORD("ROW"), WORD("SHEL"), WORD("STAN"), WORD("TAL"),  WORD("WAL"),
        WORD("WES"),  WORD("WIN")};
    static const Word ENDS[16] = {WORD("BY"),   WORD("COTT"), WORD("DEN"),  WORD("ER"),
                                  WORD("FORD"), WORD("HAM"),  WORD("ING"),  WORD("LAND"),
                                  WORD("LEY"),  WORD("LOW"),  WORD("MAN"),  WORD("MORE"),
                                  WORD("SON"),  WORD("TON"),  WORD("WELL"), WORD("WICK")};
    (void)draw;
    char *at = arena_bytes(&out->heap, (size_t)(out->rows + 2) * sizeof(Word));
    if (!at) {
        return false;
    }
    for (uint32_t row = 0; row < out->rows; row++) {
        const uint64_t bits = bits_of(out, row);
        const Word *const start = &STARTS[bits % COUNT_OF(STARTS)];
        const Word *const end = &ENDS[(bits >> 32) % COUNT_OF(ENDS)];
        const uint32_t size = start->size + end->size;
        memcpy(at, start, sizeof *start);
        memcpy(at + start->size, end, sizeof *end);
        out->texts[row] = at;
        out->sizes[row] = size;
        at += size;
    }
    return true;
}

/* Each job stands here as often as its share of sixteen. The rest is padding for readers. */
enum { JOB_SHARES = 16, SALES_SHARES = 4 };
static const Word JOBS[JOB_SHARES + READ_PAD / sizeof(Word)] = {
    WORD("SALESMAN"), WORD("SALESMAN"), WORD("SALESMAN"), WORD("SALESMAN"),
    WORD("CLERK"),    WORD("CLERK"),    WORD("CLERK"),    WORD("CLERK"),
    WORD("CLERK"),    WORD("ANALYST"),  WORD("ANALYST"),  WORD("ENGINEER"),
    WORD("ENGINEER"), WORD("MANAGER"),  WORD("MANAGER"),  WORD("DIRECTOR")};

static bool shape_job(const Draw *draw, Vector *out) {
    (void)draw;
    for (uint32_t row = 0; row < out->rows; row++) {
        const Word *const job = &JOBS[bits_of(out, row) % JOB_SHARES];
        out->texts[row] = job->text;
        out->sizes[row] = job->size;
    }
    return true;
}

/* A manager is among the first eighth of those who came before. One in 64 has none. */
static bool shape_mgr(const Draw *draw, Vector *out) {
    uint8_t *const missing = vector_mask(out);
    for (uint32_t row = 0, rows = out->rows; row < rows; row++) {
        const uint64_t bits = bits_of(out, row);
        const uint64_t position = draw->positions[row];
        const bool has_none = position == 0 || bits % 64 == 0;
        out->ints[row] = has_none ? 0 : (int64_t)(1 + random_below(bits, position / 8 + 1));
        missing[row] = has_none;
    }
    return true;
}

static void spread_evenly(Vector *out, int64_t first, int64_t count, int64_t unit) {
    for (uint32_t row = 0; row < out->rows; row++) {
        out->ints[row] = (first + (int64_t)random_below(bits_of(out, row), (uint64_t)count)) * unit;
    }
}

static bool shape_hiredate(const Draw *draw, Vector *out) {
    (void)draw;
    const int64_t first = date_days(1980, 1, 1);
    spread_evenly(out, first, date_days(2025, 1, 1) - first, SECONDS_PER_DAY);
    return true;
}

/* An even part and a Pareto tail of index 4: the mean is 4,000, and the best paid seldom tie.
 * Square roots and division round alike on every machine. */
static bool shape_sal(const Draw *draw, Vector *out) {
    (void)draw;
    for (uint32_t row = 0; row < out->rows; row++) {
        const uint64_t bits = bits_of(out, row);
        const double rarity = (double)(int64_t)((bits >> 24) + 1) * 0x1p-40;
        const int64_t tail = (int64_t)(6000 / sqrt(sqrt(rarity))) - 6000;
        out->ints[row] = 800 + (int64_t)((bits & 0xffffff) * 2400 >> 24) + tail;
    }
    return true;
}

/* Only salesmen earn one. */
static bool shape_comm(const Draw *draw, Vector *out) {
    const uint64_t jobs = column_stream(draw, JOB_COLUMN);
    uint8_t *const missing = vector_mask(out);
    spread_evenly(out, 0, 200, 10);
    for (uint32_t row = 0, rows = out->rows; row < rows; row++) {
        const bool sells = random_at(jobs, draw->positions[row]) % JOB_SHARES < SALES_SHARES;
        out->ints[row] *= sells;
        missing[row] = !sells;
    }
    return true;
}

/* "id" and the key, padded with zeros. Adding a power of ten pads it, and "d" overwrites the 1. */
static bool write_ids(Vector *out, int32_t digits) {
    enum { LONGEST = 2 + 19 };
    char *at = arena_bytes(&out->heap, (size_t)out->rows * LONGEST + FORMAT_ROOM);
    if (!at) {
        return false;
    }
    for (uint32_t row = 0; row < out->rows; row++) {
        const int64_t key = (int64_t)bits_of(out, row);
        char *const end = key < POWERS_OF_TEN[digits]
                              ? format_int(at + 1, key + POWERS_OF_TEN[digits])
                              : format_int(at + 2, key);
        at[0] = 'i';
        at[1] = 'd';
        out->texts[row] = at;
        out->sizes[row] = (uint32_t)(end - at);
        at = end;
    }
    return true;
}

static bool shape_short_id(const Draw *draw, Vector *out) {
    (void)draw;
    return write_ids(out, 3);
}

static bool shape_long_id(const Draw *draw, Vector *out) {
    (void)draw;
    return write_ids(out, 10);
}

static bool shape_v1(const Draw *draw, Vector *out) {
    (void)draw;
    spread_evenly(out, 1, 5, 1);
    return true;
}

static bool shape_v2(const Draw *draw, Vector *out) {
    (void)draw;
    spread_evenly(out, 1, 15, 1);
    return true;
}

/* Below 100, with six decimals. */
static bool shape_v3(const Draw *draw, Vector *out) {
    (void)draw;
    for (uint32_t row = 0; row < out->rows; row++) {
        out->reals[row] = (double)(int64_t)random_below(bits_of(out, row), 100000000) / 1e6;
    }
    return true;
}

static const Recipe RECIPES[] = {
    {.name = "emp",
     .default_keys = 100,
     .has_names = true,
     .signal = "sal",
     .count = 8,
     .columns = {{"empno", TYPE_INT64, KEYS_NONE, shape_empno},
                 {"ename", TYPE_TEXT, KEYS_NONE, shape_ename},
                 [JOB_COLUMN] = {"job", TYPE_TEXT, KEYS_NONE, shape_job},
                 {"mgr", TYPE_INT64, KEYS_NONE, shape_mgr},
                 {"hiredate", TYPE_DATE, KEYS_NONE, shape_hiredate},
                 {"sal", TYPE_INT32, KEYS_NONE, shape_sal},
                 {"comm", TYPE_INT32, KEYS_NONE, shape_comm},
                 {"deptno", TYPE_INT32, KEYS_AS_ASKED, NULL}}},
    {.name = "numbers",
     .default_keys = 100000,
     .signal = "value",
     .count = 1,
     .columns = {{"value", TYPE_INT32, KEYS_AS_ASKED, NULL}}},
    {.name = "groups",
     .default_keys = 100,
     .has_names = true,
     .count = 9,
     .columns = {{"id1", TYPE_TEXT, KEYS_AS_ASKED, shape_short_id},
                 {"id2", TYPE_TEXT, KEYS_AS_ASKED, shape_short_id},
                 {"id3", TYPE_TEXT, KEYS_ROWS_PER_KEY, shape_long_id},
                 {"id4", TYPE_INT32, KEYS_AS_ASKED, NULL},
                 {"id5", TYPE_INT32, KEYS_AS_ASKED, NULL},
                 {"id6", TYPE_INT32, KEYS_ROWS_PER_KEY, NULL},
                 {"v1", TYPE_INT32, KEYS_NONE, shape_v1},
                 {"v2", TYPE_INT32, KEYS_NONE, shape_v2},
                 {"v3", TYPE_FLOAT64, KEYS_NONE, shape_v3}}}};

const Recipe *recipe_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        if (strcmp(RECIPES[i].name, name) == 0) {
            return &RECIPES[i];
        }
    }
    return NULL;
}

Status recipe_load(const Recipe *recipe, uint32_t column, const Draw *draw, uint32_t count,
                   Vector *out, Error *err) {
    const ColumnRecipe *const how = &recipe->columns[column];
    TRY(vector_prepare(out, storage_of(how->type), count, err));
    const uint64_t stream = column_stream(draw, column);
    for (uint32_t row = 0; row < count; row++) {
        out->ints[row] = (int64_t)random_at(stream, draw->positions[row]);
    }
    if (how->keys != KEYS_NONE) {
        zipf_draw(draw->keys, out->ints, count);
    }
    return !how->shape || how->shape(draw, out) ? OK : fail_memory(err);
}
