/* Looks up a name that a user typed, and helps when there is no such column. */
#include "job/frame.h"

#include <strings.h>

enum { LONGEST_COMPARED = 64, COLUMNS_LISTED = 40 };

bool frame_has(const Frame *frame, const char *reference, uint32_t *name) {
    const Schema names = {frame_column(frame, 0), frame_name_count(frame), .has_names = true};
    if (schema_find_name(&names, reference, name)) {
        return true;
    }
    uint64_t left = column_position(reference);
    for (*name = 0; left && *name < names.count; ++*name) {
        if (!names.columns[*name].is_hidden && --left == 0) {
            return true;
        }
    }
    return false;
}

static uint32_t edit_distance(Text a, Text b) {
    if (a.size > LONGEST_COMPARED || b.size > LONGEST_COMPARED) {
        return UINT32_MAX;
    }
    uint32_t costs[LONGEST_COMPARED + 1];
    for (uint32_t j = 0; j <= LONGEST_COMPARED; j++) {
        costs[j] = j;
    }
    for (size_t i = 0; i < a.size; i++) {
        uint32_t diagonal = costs[0]++;
        for (size_t j = 0; j < b.size; j++) {
            const uint32_t replaced = diagonal + ((a.data[i] | ' ') != (b.data[j] | ' '));
            diagonal = costs[j + 1];
            costs[j + 1] = (uint32_t)min_u64(replaced, min_u64(costs[j], costs[j + 1]) + 1);
        }
    }
    return costs[b.size];
}

static const char *nearest_name(const Frame *frame, const char *reference) {
    const char *nearest = NULL;
    uint32_t best = (uint32_t)strlen(reference) / 2 + 1;
    for (uint32_t i = 0; i < frame_name_count(frame); i++) {
        const char *const name = frame_column(frame, i)->field.name;
        const uint32_t distance = edit_distance(text_of(reference), text_of(name));
        if (distance < best) {
            best = distance;
            nearest = name;
        }
    }
    return nearest;
}

/* For what people type where only a name can stand. */
static const char *advice_on(const char *reference) {
    const char *const last_word = strrchr(reference, ' ');
    if (*reference == '-' ||
        (last_word && (!strcasecmp(last_word, " desc") || !strcasecmp(last_word, " asc")))) {
        return "a direction is written COL:desc or COL:asc";
    }
    return *reference && (strpbrk(reference + 1, "(*+/<>=") || strcasestr(reference, " as "))
               ? "an expression needs a name first, as in --let 'x = EXPR'"
               : NULL;
}

Status frame_find(const Frame *frame, const char *reference, uint32_t *name, Error *err) {
    if (frame_has(frame, reference, name)) {
        return OK;
    }
    Buffer help = {0};
    const char *const nearest = column_position(reference) ? NULL : nearest_name(frame, reference);
    const bool is_typo = nearest && edit_distance(text_of(reference), text_of(nearest)) == 1;
    if (advice_on(reference) && (!is_typo || *reference == '-')) {
        buffer_printf(&help, "; %s.", advice_on(reference));
    } else if (nearest) {
        buffer_printf(&help, "; did you mean \"%s\"?", text_excerpt(text_of(nearest)).text);
    } else {
        buffer_printf(&help, frame->has_names ? "." : ", which has no header.");
    }
    for (uint32_t i = 0, listed = 0; i < frame_name_count(frame) && listed <= COLUMNS_LISTED; i++) {
        const Column *const column = frame_column(frame, i);
        if (!column->is_hidden) {
            const Text shown = text_of(listed < COLUMNS_LISTED ? column->field.name : "...");
            buffer_printf(&help, "%s %s", listed++ ? "," : " Columns:", text_excerpt(shown).text);
        }
    }
    error_set(err, MPIMR_ERROR_USAGE, "no column \"%s\" in %s%s",
              text_excerpt(text_of(reference)).text, frame->label, buffer_string(&help));
    buffer_free(&help);
    return MPIMR_ERROR_USAGE;
}
