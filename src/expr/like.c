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

static bool is_wild(char byte) {
    return byte == '%' || byte == '_';
}

/* Leaves a truth only where the text starts, or ends, with `plain`. */
static void require_edge(int64_t *out, const Vector *in, Text plain, bool is_end, uint32_t rows) {
    uint64_t used = 0;
    memset(&used, 0xff, min_u64(plain.size, sizeof used));
    const uint64_t head = load_u64(plain.data);
    for (uint32_t row = 0; row < rows; row++) {
        const Text text = vector_text(in, row);
        const char *const from =
            text.data + (is_end ? text.size - min_u64(text.size, plain.size) : 0);
        out[row] &= (plain.size <= text.size) & (((load_u64(from) ^ head) & used) == 0);
        if (plain.size > sizeof head && out[row]) {
            out[row] = memcmp(from, plain.data, plain.size) == 0;
        }
    }
}

/* Leaves a truth only where the text has each plain run of the pattern. True if that settles it,
 * as for one run with % on one side or both. */
static bool require_runs(int64_t *out, const Vector *in, Text pattern, const Run *run) {
    uint32_t runs = 0;
    for (size_t at = 0, end = 0; at < pattern.size; at = end + 1) {
        for (end = at; end < pattern.size && !is_wild(pattern.data[end]);) {
            end++;
        }
        const Text plain = {pattern.data + at, end - at};
        runs += plain.size > 0;
        if (plain.size && (at == 0 || end == pattern.size)) {
            require_edge(out, in, plain, at > 0, run->rows);
        } else if (plain.size) {
            run->kernels->require_text(out, in->texts, in->sizes, plain, run->rows);
        }
    }
    return runs <= 1 && memchr(pattern.data, '%', pattern.size) &&
           !memchr(pattern.data, '_', pattern.size);
}

Status run_like(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const Vector *const patterns = step_argument(step, 1);
    TRY(step_prepare(step, run, STORE_INT));
    int64_t *const out = step->out.ints;
    for (uint32_t row = 0; row < run->rows; row++) {
        out[row] = 1;
    }
    const bool is_settled = step_is_constant(step->arguments[1]) &&
                            require_runs(out, in, vector_text(patterns, 0), run);
    for (uint32_t row = 0; !is_settled && row < run->rows; row++) {
        out[row] = out[row] && matches(vector_text(in, row), vector_text(patterns, row));
    }
    step_inherit_missing(step, run);
    return OK;
}
