#include "op/word_splitters.h"

#include "base/ordered.h"

enum { CELLS_PER_RANGE = 8 };

/* A splitter is a word, or with one more byte, the successor of that word. */
static uint64_t word_before(Text splitter) {
    const uint64_t word = load_ordered(splitter.data);
    return word - (word && splitter.size == sizeof word);
}

static void fill_cells(WordSplitters *words, const uint64_t *lasts, uint32_t first_range) {
    const uint64_t last_cell = (words->high - words->low) >> words->shift;
    uint32_t range = first_range;
    uint32_t most_within = 0;
    for (uint64_t cell = 0; cell <= last_cell; cell++) {
        BUFFER_PUSH(&words->cells, range);
        const uint32_t first = range;
        const uint64_t next_cell =
            cell < last_cell ? words->low + ((cell + 1) << words->shift) : UINT64_MAX;
        while (lasts[range] < next_cell) {
            range++;
        }
        most_within = (uint32_t)max_u64(most_within, range - first);
    }
    words->first_step = most_within ? UINT32_C(1) << (31 - __builtin_clz(most_within)) : 0;
}

Status word_splitters_set(WordSplitters *words, const Splitters *splitters, Error *err) {
    const uint32_t count = splitters->count;
    words->lasts.size = words->cells.size = 0;
    for (uint32_t i = 0; i <= 2 * count; i++) {
        const uint64_t last = i < count ? word_before(splitters_key(splitters, i)) : UINT64_MAX;
        BUFFER_PUSH(&words->lasts, last);
    }
    TRY(buffer_check(&words->lasts, err));
    const uint64_t *const lasts = BUFFER_ITEMS(&words->lasts, uint64_t);
    words->low = lasts[0];
    words->high = lasts[count ? count - 1 : 0];
    for (words->shift = 0; (words->high - words->low) >> words->shift > CELLS_PER_RANGE * count;) {
        words->shift++;
    }
    /* No word comes before a splitter of zero, so the range before it must stay empty. */
    fill_cells(words, lasts, count && !load_u64(splitters_key(splitters, 0).data));
    return buffer_check(&words->cells, err);
}

void word_splitters_free(WordSplitters *words) {
    buffer_free(&words->lasts);
    buffer_free(&words->cells);
}

void word_splitters_find(const WordSplitters *words, const char *keys, size_t stride,
                         uint32_t count, uint32_t *restrict ranges) {
    const uint64_t *const lasts = BUFFER_ITEMS(&words->lasts, uint64_t);
    const uint32_t *const cells = BUFFER_ITEMS(&words->cells, uint32_t);
    const uint64_t low = words->low;
    const uint64_t high = words->high;
    const uint32_t shift = words->shift;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = min_u64(max_u64(load_u64(keys + i * stride), low), high);
        ranges[i] = cells[(key - low) >> shift];
    }
    for (uint32_t step = words->first_step; step; step /= 2) {
        for (size_t i = 0; i < count; i++) {
            ranges[i] +=
                step & -(uint32_t)(lasts[ranges[i] + step - 1] < load_u64(keys + i * stride));
        }
    }
}
