#include "kernel/cell_values.h"

#include "base/real.h"
#include "base/vector.h"
#include "kernel/cell_dates.h"
#include "kernel/cell_decimals.h"

/* Each stretch of this many cells is read by the loop that suits its longest. */
enum { STRETCH = 256 };

typedef void StretchReader(CellRun run, uint32_t longest, const void *how);

/* Gives `read` only whole sets of lanes. */
LANES_INLINE void read_stretches(const CellRun *run, StretchReader *read, const void *how) {
    const char *last_texts[LANE_COUNT];
    uint32_t last_sizes[LANE_COUNT];
    for (uint32_t at = 0; at < run->count;) {
        const uint32_t left = run->count - at;
        CellRun part = {run->texts + at, run->sizes + at, run->values + at, run->tags + at,
                        left < STRETCH ? left - left % LANE_COUNT : STRETCH};
        if (left < LANE_COUNT) {
            for (uint32_t i = 0; i < LANE_COUNT; i++) {
                last_texts[i] = i < left ? part.texts[i] : EMPTY_TEXT;
                last_sizes[i] = i < left ? part.sizes[i] : 0;
            }
            part = (CellRun){last_texts, last_sizes, part.values, part.tags, LANE_COUNT};
        }
        uint32_t longest = 0;
        for (uint32_t i = 0; i < part.count; i++) {
            longest = part.sizes[i] > longest ? part.sizes[i] : longest;
        }
        read(part, longest, how);
        at += part.count;
    }
}

LANES_INLINE void store_reading(CellRun run, size_t at, Lanes size, Reading reading) {
    const Lanes other =
        lanes_choose(lanes_is(size, 0), lanes_of(TAG_MISSING), lanes_of(TAG_UNREAD));
    lanes_store(run.values + at, reading.value & reading.is_valid);
    lanes_store_bytes(run.tags + at, lanes_choose(reading.is_valid, reading.decimals, other));
}

LANES_INLINE void tag_alike(CellRun run, size_t from, size_t to, uint8_t decimals) {
    for (size_t i = from; i < to; i++) {
        run.tags[i] = run.sizes[i] ? decimals : TAG_MISSING;
    }
}

/* The commonest cells take the fewest steps. Returns where it met something other than a digit. */
LANES_INLINE size_t read_bare_digits(CellRun run, int32_t count) {
    size_t at = 0;
    for (; at < run.count; at += LANE_COUNT) {
        Lanes words[LANE_WORDS];
        load_digits(run.texts + at, count, words);
        move_to_end(words, count, lanes_load_sizes(run.sizes + at));
        if (lanes_any(lanes_bytes_above(words[0], EACH_BYTE(9)) |
                      lanes_bytes_above(words[count - 1], EACH_BYTE(9)))) {
            break;
        }
        const Lanes upper =
            count == 2 ? lanes_times(lanes_eight_digits(words[0]), 100000000) : lanes_of(0);
        lanes_store(run.values + at, upper + lanes_eight_digits(words[count - 1]));
    }
    tag_alike(run, 0, at, 0);
    return at;
}

/* Next commonest are cells with as many decimals as the first. Returns where that ended. */
LANES_INLINE size_t read_like_first(CellRun run, size_t at, Spelling spelling) {
    size_t first = at;
    while (first < run.count && run.sizes[first] == 0) {
        first++;
    }
    if (first == run.count) {
        return at;
    }
    const char *const end = run.texts[first] + run.sizes[first];
    const char *const mark = memchr(run.texts[first], spelling.mark, run.sizes[first]);
    const uint8_t decimals = (uint8_t)(mark ? end - mark - 1 : 0);
    if (decimals >= 8) {
        return at;
    }
    const uint64_t mark_mask = mark ? (uint64_t)0xff << (56 - 8 * decimals) : 0;
    const size_t from = at;
    for (; at < run.count; at += LANE_COUNT) {
        Numeral numeral;
        load_numeral(run.texts + at, lanes_load_sizes(run.sizes + at), spelling, &numeral);
        numeral.has_mark = lanes_of(mark ? UINT64_MAX : 0);
        numeral.decimals = lanes_of(decimals);
        const Lanes other_mark =
            (numeral.words[spelling.words - 1] ^ EACH_BYTE(spelling.mark ^ '0')) & mark_mask;
        const Reading reading = read_numeral(&numeral, spelling);
        if (lanes_any((other_mark | ~reading.is_valid) & ~lanes_is(numeral.size, 0))) {
            break;
        }
        lanes_store(run.values + at, reading.value);
    }
    tag_alike(run, from, at, decimals);
    return at;
}

/* Turns the magnitudes tagged TAG_REAL into doubles. */
LANES_INLINE void convert_reals(CellRun run, const int64_t *exponents, const int64_t *signs) {
    size_t at = 0;
    for (; at < run.count; at += LANE_COUNT) {
        const Lanes digits = lanes_load(run.values + at);
        const Lanes is_real = lanes_is(lanes_load_bytes(run.tags + at), TAG_REAL);
        const Reading real = scale_exactly(digits, lanes_load(exponents + at));
        if (lanes_any(is_real & ~real.is_valid)) {
            break;
        }
        lanes_store(run.values + at,
                    lanes_choose(is_real, real.value | lanes_load(signs + at), digits));
    }
    for (; at < run.count; at++) {
        if (run.tags[at] == TAG_REAL) {
            const double real = decimal_to_double((uint64_t)run.values[at], (int32_t)exponents[at]);
            run.values[at] = (int64_t)load_u64(&real) | signs[at];
        }
    }
}

/* In two loops, since the processor cannot overlap the turns of one so long. */
LANES_INLINE void read_spelled(CellRun run, size_t from, Spelling spelling) {
    Numeral numerals[STRETCH / LANE_COUNT];
    int64_t exponents[STRETCH];
    int64_t signs[STRETCH];
    for (size_t at = from; at < run.count; at += LANE_COUNT) {
        Numeral *const numeral = &numerals[at / LANE_COUNT];
        load_numeral(run.texts + at, lanes_load_sizes(run.sizes + at), spelling, numeral);
        numeral->decimals =
            find_mark(numeral->words, spelling.words, spelling.mark, &numeral->has_mark);
    }
    for (size_t at = from; at < run.count; at += LANE_COUNT) {
        const Numeral *const numeral = &numerals[at / LANE_COUNT];
        Reading reading = read_numeral(numeral, spelling);
        if (spelling.has_exponents) {
            lanes_store(exponents + at, numeral->exponent - reading.decimals);
            lanes_store(signs + at, numeral->is_negative << 63);
            reading.decimals =
                lanes_choose(numeral->has_exponent, lanes_of(TAG_REAL), reading.decimals);
        }
        store_reading(run, at, lanes_load_sizes(run.sizes + at), reading);
    }
    if (spelling.has_exponents) {
        convert_reals(run, exponents, signs);
    }
}

LANES_INLINE void read_short_decimals(CellRun run, int32_t words, char mark) {
    const Spelling spelling = {.words = words, .is_signed = true, .mark = mark};
    read_spelled(run, read_like_first(run, read_bare_digits(run, words), spelling), spelling);
}

static void read_decimal_stretch(CellRun run, uint32_t longest, const void *how) {
    const char mark = *(const char *)how;
    if (longest <= 8) {
        read_short_decimals(run, 1, mark);
    } else if (longest <= 16) {
        read_short_decimals(run, 2, mark);
    } else {
        read_spelled(run, 0, (Spelling){.words = 3, .is_signed = true, .mark = mark});
    }
}

static void read_decimals(const CellRun *run, char mark) {
    read_stretches(run, read_decimal_stretch, &mark);
}

static void read_scientific_stretch(CellRun run, uint32_t longest, const void *how) {
    const char mark = *(const char *)how;
    if (longest <= 16) {
        read_spelled(
            run, 0, (Spelling){.words = 2, .is_signed = true, .has_exponents = true, .mark = mark});
    } else {
        read_spelled(
            run, 0, (Spelling){.words = 3, .is_signed = true, .has_exponents = true, .mark = mark});
    }
}

static void read_scientific(const CellRun *run, char mark) {
    read_stretches(run, read_scientific_stretch, &mark);
}

static void read_magnitude_stretch(CellRun run, uint32_t longest, const void *how) {
    const char *const marks = how;
    if (marks[1]) {
        read_spelled(
            run, 0,
            (Spelling){.words = 2, .has_groups = true, .mark = marks[0], .group = marks[1]});
    } else if (longest <= 16) {
        read_spelled(run, 0, (Spelling){.words = 2, .mark = marks[0]});
    } else {
        read_spelled(run, 0, (Spelling){.words = 3, .mark = marks[0]});
    }
}

static void read_magnitudes(const CellRun *run, char mark, char group) {
    const char marks[2] = {mark, group};
    read_stretches(run, read_magnitude_stretch, marks);
}

LANES_INLINE void read_dates_as(CellRun run, DateOrder order, bool may_have_time) {
    for (size_t at = 0; at < run.count; at += LANE_COUNT) {
        const Lanes size = lanes_load_sizes(run.sizes + at);
        store_reading(run, at, size, read_date(run.texts + at, size, order, may_have_time));
    }
}

static void read_date_stretch(CellRun run, uint32_t longest, const void *how) {
    const DateOrder order = *(const DateOrder *)how;
    if (longest > 10) {
        read_dates_as(run, order, true);
    } else {
        read_dates_as(run, order, false);
    }
}

static void read_dates(const CellRun *run, DateOrder order) {
    read_stretches(run, read_date_stretch, &order);
}

static TagSummary summarize(const uint8_t *tags, uint32_t count) {
    uint8_t any = 0;
    uint8_t least = TAG_MISSING;
    uint8_t most = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t decimals = tags[i] & TAG_DECIMALS;
        any |= tags[i];
        least = tags[i] < least ? tags[i] : least;
        most = decimals > most ? decimals : most;
    }
    return (TagSummary){any, least, most};
}

static uint32_t list_unread(const uint8_t *tags, uint32_t count, uint32_t *rows) {
    uint32_t listed = 0;
    for (uint32_t at = 0; at < count; at += 64) {
        uint64_t unread = 0;
        for (uint32_t i = 0; i < 64; i += 8) {
            /* The product collects the top bit of each byte. */
            unread |=
                (load_u64(tags + at + i) & EACH_BYTE(TAG_UNREAD)) * 0x0002040810204081 >> 56 << i;
        }
        unread &= UINT64_MAX >> (64 - min_u64(count - at, 64));
        for (; unread; unread &= unread - 1) {
            rows[listed++] = at + (uint32_t)__builtin_ctzll(unread);
        }
    }
    return listed;
}

static void mark_missing(const uint8_t *restrict tags, uint32_t count, uint8_t *restrict missing) {
    for (size_t i = 0; i < count; i++) {
        missing[i] = tags[i] == TAG_MISSING;
    }
}

static bool can_rescale(CellRun run, int32_t scale, int32_t widest_shift) {
    uint64_t bits = 0;
    for (size_t i = 0; i < run.count; i++) {
        bits |= (uint64_t)(run.values[i] ^ run.values[i] >> 63);
    }
    if (bits < (uint64_t)POWERS_OF_TEN[18 - widest_shift]) {
        return true;
    }
    for (size_t i = 0; i < run.count; i++) {
        int64_t scaled = 0;
        if (__builtin_mul_overflow(run.values[i],
                                   POWERS_OF_TEN[scale - (run.tags[i] & TAG_DECIMALS)], &scaled)) {
            return false;
        }
    }
    return true;
}

static bool rescale(const CellRun *cells, TagSummary summary) {
    const CellRun run = *cells;
    const int32_t scale = summary.most_decimals;
    if (scale > 18 || !can_rescale(run, scale, scale - summary.least)) {
        return false;
    }
    if (scale - summary.least < 8) {
        for (size_t at = 0; at < run.count; at += LANE_COUNT) {
            const Lanes power =
                lanes_power_of_ten((uint64_t)scale - lanes_load_bytes(run.tags + at));
            lanes_store(run.values + at, lanes_load(run.values + at) * power);
        }
        return true;
    }
    for (size_t i = 0; i < run.count; i++) {
        run.values[i] *= POWERS_OF_TEN[scale - (run.tags[i] & TAG_DECIMALS)];
    }
    return true;
}

const CellKernels KERNEL_TABLE(cell_values) = {read_decimals, read_scientific, read_magnitudes,
                                               read_dates,    summarize,       list_unread,
                                               mark_missing,  rescale};
