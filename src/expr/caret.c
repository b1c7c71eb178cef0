/* Messages that point at a place in an expression. */
#include "expr/characters.h"
#include "expr/tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <uniwidth.h>

enum { SHOWN_BYTES = 64, SHOWN_ROOM = 4 * SHOWN_BYTES + 10 }; /* on each side of the place */

void error_set_at(Error *err, const char *source, const char *place, const char *format, ...) {
    char problem[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);

    const char *first = place - min_u64((size_t)(place - source), SHOWN_BYTES);
    while (first > source && first < place && byte_continues_character(*first)) {
        first++;
    }
    const char *end = place + strnlen(place, SHOWN_BYTES);
    while (end > place && byte_continues_character(*end)) {
        end--;
    }
    char before[SHOWN_ROOM];
    char after[SHOWN_ROOM];
    text_escape((Text){first, (size_t)(place - first)}, false, before, sizeof before);
    text_escape((Text){place, (size_t)(end - place)}, false, after, sizeof after);
    const char *const cut = first > source ? "..." : "";
    const int indent = (int)strlen(cut) + u8_strwidth((const uint8_t *)before, "UTF-8");
    error_set(err, MPIMR_ERROR_USAGE, "%s\n  %s%s%s%s\n  %*s^", problem, cut, before, after,
              *end ? "..." : "", indent, "");
}
