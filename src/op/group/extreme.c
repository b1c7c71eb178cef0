#include "op/group/extreme.h"

#include "base/ordered.h"

#include <math.h>

#define ROUGH_ERROR 1e-13
#define NO_TEXT UINT32_MAX /* in place of an exported size */

void extreme_free(Extreme *extreme) {
    coder_free(&extreme->coder);
    slab_free(&extreme->best);
    arena_free(&extreme->heap);
}

void extreme_clear(Extreme *extreme) {
    extreme->groups = 0;
    extreme->coder.coding = (Coding){0};
    extreme->heap_bytes = 0;
    arena_reset(&extreme->heap);
}

static size_t entry_bytes(const Extreme *extreme) {
    return extreme->is_text ? sizeof(Text) : coding_width(extreme->coder.coding) * sizeof(int64_t);
}

Status extreme_resize(Extreme *extreme, uint32_t groups, Error *err) {
    const size_t size = entry_bytes(extreme);
    TRY(slab_reserve(&extreme->best, groups * size, err));
    if (groups > extreme->groups) {
        memset(extreme->best.bytes + extreme->groups * size, 0, (groups - extreme->groups) * size);
    }
    for (size_t id = extreme->groups; !extreme->is_text && id < groups; id++) {
        extreme->best.ints[id * coding_width(extreme->coder.coding)] = CODE_MISSING;
    }
    extreme->groups = groups;
    return OK;
}

uint64_t extreme_bytes(const Extreme *extreme) {
    return extreme->groups * entry_bytes(extreme) + extreme->heap_bytes;
}

static Status add_texts(Extreme *extreme, const uint32_t *ids, const Vector *values, Error *err) {
    for (uint32_t row = 0; row < values->rows; row++) {
        Text *const best = &extreme->best.texts[ids ? ids[row] : 0];
        const Text text = vector_text(values, row);
        if (vector_is_missing(values, row) ||
            (best->data && !(extreme->is_least ? padded_text_precedes(text, *best)
                                               : padded_text_precedes(*best, text)))) {
            continue;
        }
        char *room = (char *)best->data;
        if (!room || text.size > best->size) {
            extreme->heap_bytes += text.size + 1;
            if (!(room = arena_bytes(&extreme->heap, text.size + 1))) {
                return fail_memory(err);
            }
        }
        *best = (Text){memcpy(room, text.data, text.size), text.size};
    }
    return OK;
}

/* Wide codes are dear, so rows are first judged by a rough double. */
static void add_wide(Extreme *extreme, const uint32_t *ids, const Vector *values) {
    const int direction = extreme->is_least ? -1 : 1;
    double steps[NUMBER_DIGITS + 1] = {1};
    for (size_t scale = 1; scale < COUNT_OF(steps); scale++) {
        steps[scale] = steps[scale - 1] * 0.1;
    }
    for (uint32_t row = 0; row < values->rows; row++) {
        int64_t *const best = extreme->best.ints + (size_t)(ids ? ids[row] : 0) * CODE_WIDE_WORDS;
        const Number number = vector_number(values, row);
        const double digits = number.coefficient == (int64_t)number.coefficient
                                  ? (double)(int64_t)number.coefficient
                                  : (double)number.coefficient;
        const double rough = number.is_real ? number.real : digits * steps[number.scale];
        const bool has_best = *best != CODE_MISSING;
        if (vector_is_missing(values, row) ||
            (has_best && (code_real(*best) - rough) * direction > fabs(rough) * ROUGH_ERROR)) {
            continue;
        }
        int64_t code[CODE_WIDE_WORDS];
        code_wide(number, false, code);
        if (!has_best || codes_compare(code, best, CODE_WIDE_WORDS) == direction) {
            memcpy(best, code, sizeof code);
        }
    }
}

Status extreme_add(Extreme *extreme, const uint32_t *ids, const Vector *values, Error *err) {
    Coder *const coder = &extreme->coder;
    if (extreme->is_text) {
        return add_texts(extreme, ids, values, err);
    }
    const int64_t *codes = NULL;
    if (coder->coding.kind != CODES_WIDE) {
        TRY(coder_encode(coder, values, &extreme->best, extreme->groups, &codes, err));
    }
    if (coder->coding.kind == CODES_WIDE) {
        add_wide(extreme, ids, values);
    } else if (extreme->is_least) {
        coder->kernels->keep_smallest(extreme->best.ints, ids, codes, values->rows);
    } else {
        coder->kernels->keep_largest(extreme->best.ints, ids, codes, values->rows);
    }
    return OK;
}

static void set_text(Vector *vector, uint32_t row, Text text) {
    vector->texts[row] = text.data;
    vector->sizes[row] = (uint32_t)text.size;
    if (!text.data) {
        vector_set_missing(vector, row);
    }
}

Status extreme_results(const Extreme *extreme, Vector *out, Error *err) {
    if (!extreme->is_text) {
        return codes_decode(extreme->coder.coding, extreme->best.ints, NULL, extreme->groups, out,
                            err);
    }
    TRY(vector_prepare(out, STORE_TEXT, extreme->groups, err));
    for (uint32_t id = 0; id < extreme->groups; id++) {
        set_text(out, id, extreme->best.texts[id]);
    }
    return OK;
}

size_t extreme_export_room(const Extreme *extreme, uint32_t id) {
    return extreme->is_text ? sizeof(uint32_t) + extreme->best.texts[id].size
                            : sizeof(Coding) + entry_bytes(extreme);
}

char *extreme_export(const Extreme *extreme, uint32_t id, char *out) {
    if (!extreme->is_text) {
        const size_t size = entry_bytes(extreme);
        return mempcpy(mempcpy(out, &extreme->coder.coding, sizeof(Coding)),
                       extreme->best.bytes + id * size, size);
    }
    const Text text = extreme->best.texts[id];
    const uint32_t size = text.data ? (uint32_t)text.size : NO_TEXT;
    out = mempcpy(out, &size, sizeof size);
    return text.data ? mempcpy(out, text.data, text.size) : out;
}

static const char *import_text(const char *in, Vector *out, uint32_t row) {
    uint32_t size = 0;
    memcpy(&size, in, sizeof size);
    in += sizeof size;
    set_text(out, row, size == NO_TEXT ? (Text){0} : (Text){in, size});
    return in + out->sizes[row];
}

static const char *import_number(const char *in, Vector *out, uint32_t row) {
    Coding coding;
    int64_t code[CODE_WIDE_WORDS];
    memcpy(&coding, in, sizeof coding);
    memcpy(code, in + sizeof coding, sizeof code);
    if (*code == CODE_MISSING) {
        vector_set_missing(out, row);
    } else {
        out->numbers[row] = code_number(coding, code);
    }
    return in + sizeof coding + coding_width(coding) * sizeof *code;
}

/* The usual case, of codes of one word in one coding. False, with no cursor moved, for any other.
 */
static bool import_codes(const char **cursors, uint32_t count, Coding *coding, int64_t *codes) {
    memcpy(coding, *cursors, sizeof *coding);
    bool are_alike = coding_width(*coding) == 1;
    for (uint32_t row = 0; row < count; row++) {
        are_alike &= memcmp(cursors[row], coding, sizeof *coding) == 0;
        codes[row] = (int64_t)load_u64(cursors[row] + sizeof *coding);
    }
    for (uint32_t row = 0; are_alike && row < count; row++) {
        cursors[row] += sizeof *coding + sizeof *codes;
    }
    return are_alike;
}

Status extreme_merge(Extreme *extreme, const uint32_t *ids, const char **cursors, uint32_t count,
                     Vector *scratch, Error *err) {
    Coding coding;
    int64_t codes[BATCH_ROWS];
    if (count && !extreme->is_text && import_codes(cursors, count, &coding, codes)) {
        TRY(codes_decode(coding, codes, NULL, count, scratch, err));
        return extreme_add(extreme, ids, scratch, err);
    }
    TRY(vector_prepare(scratch, extreme->is_text ? STORE_TEXT : STORE_NUMBER, count, err));
    for (uint32_t row = 0; row < count; row++) {
        cursors[row] = extreme->is_text ? import_text(cursors[row], scratch, row)
                                        : import_number(cursors[row], scratch, row);
    }
    return extreme_add(extreme, ids, scratch, err);
}
