/* Functions of text. Positions and lengths count UTF-8 characters. */
#include "expr/characters.h"
#include "expr/step.h"

#include <unicase.h>
#include <unistr.h>

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight bytes of a padded text, with zeros for those past its end. */
static inline uint64_t word_at(Text text, size_t at) {
    const size_t left = text.size - at;
    const uint64_t word = load_u64(text.data + at);
    return left < sizeof word ? word & ~(UINT64_MAX << (8 * left)) : word;
}

static inline size_t count_characters(Text text) {
    size_t count = text.size;
    for (size_t at = 0; at < text.size; at += sizeof(uint64_t)) {
        const uint64_t word = word_at(text, at);
        const uint64_t continuing = (word >> 7) & ~(word >> 6) & EVERY_BYTE(1);
        count -= (continuing * EVERY_BYTE(1)) >> 56;
    }
    return count;
}

Status run_length(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    TRY(step_prepare(step, run, STORE_INT));
    for (uint32_t row = 0; row < run->rows; row++) {
        step->out.ints[row] = (int64_t)count_characters(vector_text(in, row));
    }
    step->out.missing = in->missing;
    return OK;
}

/* Flips the case of the 26 letters from `first`, in whole words. False if the text is not ASCII. */
static inline bool change_ascii_case(Text text, char first, char *out) {
    uint64_t seen = 0;
    for (size_t at = 0; at < text.size; at += sizeof(uint64_t)) {
        uint64_t word = word_at(text, at);
        seen |= word;
        const uint64_t from_first = word + EVERY_BYTE(0x80 - first);
        const uint64_t past_last = word + EVERY_BYTE(0x80 - first - 26);
        word ^= (from_first & ~past_last & EVERY_BYTE(0x80)) >> 2;
        memcpy(out + at, &word, sizeof word);
    }
    return !(seen & EVERY_BYTE(0x80));
}

/* Each character maps to one, of at most twice its size. Returns the size written. */
static size_t change_unicode_case(Text text, bool upper, char *out) {
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        ucs4_t code = 0;
        const int taken = u8_mbtoucr(&code, (const uint8_t *)text.data + at, text.size - at);
        if (taken < 0) {
            out[size++] = text.data[at++];
            continue;
        }
        at += (size_t)taken;
        size += (size_t)u8_uctomb((uint8_t *)out + size,
                                  upper ? uc_toupper(code) : uc_tolower(code), 4);
    }
    return size;
}

Status run_change_case(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const bool upper = step->kind == EXPR_UPPER;
    Vector *const out = &step->out;
    TRY(step_prepare(step, run, STORE_TEXT));
    size_t total = 0;
    for (uint32_t row = 0; row < run->rows; row++) {
        total += in->sizes[row];
    }
    char *next = arena_bytes(&out->heap, 2 * total + sizeof(uint64_t));
    if (!next) {
        return fail_memory(run->err);
    }
    for (uint32_t row = 0; row < run->rows; row++) {
        const Text text = vector_text(in, row);
        const size_t size = change_ascii_case(text, upper ? 'a' : 'A', next)
                                ? text.size
                                : change_unicode_case(text, upper, next);
        out->texts[row] = next;
        out->sizes[row] = (uint32_t)size;
        next += size;
    }
    out->missing = in->missing;
    return OK;
}

static inline bool count_at(const Vector *vector, uint32_t row, int64_t *count) {
    if (vector->storage == STORE_INT && vector->scale == 0 &&
        vector->ints[row] == (int32_t)vector->ints[row]) {
        *count = vector->ints[row];
        return true;
    }
    return number_as_count(vector_number(vector, row), count);
}

static size_t skip_characters(Text text, size_t at, int64_t count) {
    for (; at < text.size; at++) {
        if (!byte_continues_character(text.data[at]) && count-- == 0) {
            break;
        }
    }
    return at;
}

static inline int64_t clamp(int64_t position, int64_t characters) {
    return position < 0 ? 0 : position > characters ? characters : position;
}

/* A negative start counts from the end, and a negative length reaches back from the start. */
static inline Text substring(Text text, int64_t start, int64_t length) {
    const int64_t characters = (int64_t)count_characters(text);
    const int64_t from = start < 0 ? characters + start : start - 1;
    const int64_t first = clamp(length < 0 ? from + length : from, characters);
    const int64_t last = clamp(length < 0 ? from : from + length, characters);
    if ((size_t)characters == text.size) {
        return (Text){text.data + first, (size_t)(last - first)};
    }
    const size_t begin = skip_characters(text, 0, first);
    return (Text){text.data + begin, skip_characters(text, begin, last - first) - begin};
}

static inline void set_text(Vector *vector, uint32_t row, Text text) {
    vector->texts[row] = text.data;
    vector->sizes[row] = (uint32_t)text.size;
}

Status run_substr(Step *step, const Run *run) {
    TRY(step_prepare_masked(step, run, STORE_TEXT));
    const Vector *const in = step_argument(step, 0);
    const Vector *const starts = step_argument(step, 1);
    const Vector *const lengths = step->arguments[2] ? step_argument(step, 2) : NULL;
    for (uint32_t row = 0; row < run->rows; row++) {
        int64_t start = 0;
        int64_t length = INT64_MAX / 2;
        if (!vector_is_missing(&step->out, row) && count_at(starts, row, &start) &&
            (!lengths || count_at(lengths, row, &length))) {
            set_text(&step->out, row, substring(vector_text(in, row), start, length));
        } else {
            vector_set_missing(&step->out, row);
        }
    }
    return OK;
}

/* Takes the first part off `rest`. False if that was the last one. */
static inline bool take_part(Text *rest, Text separator, Text *part) {
    const char *const end = separator.size == 1 ? memchr(rest->data, *separator.data, rest->size)
                            : separator.size
                                ? memmem(rest->data, rest->size, separator.data, separator.size)
                                : NULL;
    *part = (Text){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    if (end) {
        *rest = (Text){end + separator.size, rest->size - part->size - separator.size};
    }
    return end != NULL;
}

static Text find_part(Text text, Text separator, int64_t position) {
    Text part;
    if (position < 0) {
        position += 2;
        for (Text rest = text; take_part(&rest, separator, &part);) {
            position++;
        }
    }
    for (bool has_more = true; has_more && position > 0; position--) {
        has_more = take_part(&text, separator, &part);
        if (position == 1) {
            return part;
        }
    }
    return (Text){EMPTY_TEXT, 0};
}

Status run_split_part(Step *step, const Run *run) {
    TRY(step_prepare_masked(step, run, STORE_TEXT));
    for (uint32_t row = 0; row < run->rows; row++) {
        int64_t position = 0;
        if (!vector_is_missing(&step->out, row) &&
            count_at(step_argument(step, 2), row, &position)) {
            set_text(&step->out, row,
                     find_part(vector_text(step_argument(step, 0), row),
                               vector_text(step_argument(step, 1), row), position));
        } else {
            vector_set_missing(&step->out, row);
        }
    }
    return OK;
}
