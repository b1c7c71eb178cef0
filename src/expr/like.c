/* like: % stands for any run of characters, and _ for one. */
#include "expr/characters.h"
#include "expr/step.h"

static inline size_t next_character(Text text, size_t at) {
    do {
        at++;
    } while (at < text.size && byte_continues_character(text.data[at]));
    return at;
}

/* After a mismatch only the latest % takes more text, which bounds the work by the product of the
 * two sizes. */
static bool matches(Text text, Text pattern) {
    size_t at = 0;
    size_t next = 0;
    size_t after_percent = 0;
    size_t retry_at = 0;
    while (at < text.size) {
        const bool has_more = next < pattern.size;
        if (has_more && pattern.data[next] == '%') {
            after_percent = ++next;
            retry_at = at;
            if (next == pattern.size) {
                return true;
            }
        } else if (has_more && pattern.data[next] == '_') {
            at = next_character(text, at);
            next++;
        } else if (has_more && pattern.data[next] == text.data[at]) {
            at++;
            next++;
        } else if (after_percent) {
            at = retry_at = next_character(text, retry_at);
            next = after_percent;
        } else {
            return false;
        }
    }
    while (next < pattern.size && pattern.data[next] == '%') {
        next++;
    }
    return next == pattern.size;
}

/* Plain text with a % before it, after it, or both. */
typedef struct SimplePattern {
    Text plain;
    uint64_t head, used; /* its first eight bytes, and which of them count */
    bool is_open_before, is_open_after;
} SimplePattern;

static bool simplify(Text pattern, SimplePattern *simple) {
    *simple = (SimplePattern){.plain = pattern};
    Text *const plain = &simple->plain;
    for (; plain->size && plain->data[0] == '%'; plain->data++, plain->size--) {
        simple->is_open_before = true;
    }
    for (; plain->size && plain->data[plain->size - 1] == '%'; plain->size--) {
        simple->is_open_after = true;
    }
    simple->head = load_u64(plain->data);
    memset(&simple->used, 0xff, min_u64(plain->size, sizeof simple->used));
    return (simple->is_open_before || simple->is_open_after) &&
           !memchr(plain->data, '%', plain->size) && !memchr(plain->data, '_', plain->size);
}

static inline bool stands_at(const SimplePattern *simple, Text text, size_t at) {
    const bool may = (at + simple->plain.size <= text.size) &
                     (((load_u64(text.data + at) ^ simple->head) & simple->used) == 0);
    return simple->plain.size <= sizeof simple->head
               ? may
               : may && memcmp(text.data + at, simple->plain.data, simple->plain.size) == 0;
}

static inline bool stands_anywhere(const SimplePattern *simple, Text text) {
    enum { SHORT_TEXT = 24 }; /* below it, memmem() spends longer preparing than searching */
    if (text.size > SHORT_TEXT) {
        return memmem(text.data, text.size, simple->plain.data, simple->plain.size) != NULL;
    }
    bool found = false;
    for (size_t at = 0; at + simple->plain.size <= text.size; at++) {
        found |= stands_at(simple, text, at);
    }
    return found;
}

static void match_simple(SimplePattern simple, const Vector *in, int64_t *out, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        const Text text = vector_text(in, row);
        const size_t last = text.size - min_u64(text.size, simple.plain.size);
        out[row] = simple.is_open_before && simple.is_open_after
                       ? stands_anywhere(&simple, text)
                       : stands_at(&simple, text, simple.is_open_before ? last : 0);
    }
}

Status run_like(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const Vector *const patterns = step_argument(step, 1);
    TRY(step_prepare(step, run, STORE_INT));
    SimplePattern simple;
    if (step_is_constant(step->arguments[1]) && simplify(vector_text(patterns, 0), &simple)) {
        match_simple(simple, in, step->out.ints, run->rows);
    } else {
        for (uint32_t row = 0; row < run->rows; row++) {
            step->out.ints[row] = matches(vector_text(in, row), vector_text(patterns, row));
        }
    }
    step_inherit_missing(step, run);
    return OK;
}
