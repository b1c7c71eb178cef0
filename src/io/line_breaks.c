#include "io/line_breaks.h"

#include "io/file.h"

#include <strings.h>

LineBreaks line_breaks_of(const char *encoding) {
    /* iconv cannot say whether an encoding has shift states, so these are known to have none. */
    static const struct {
        const char *prefix;
        LineBreaks breaks;
    } KNOWN[] = {{"UTF-16LE", {2, 0}},    {"UTF-16BE", {2, 1}},  {"UTF-32LE", {4, 0}},
                 {"UTF-32BE", {4, 3}},    {"ISO-8859-", {1, 0}}, {"LATIN", {1, 0}},
                 {"WINDOWS-125", {1, 0}}, {"CP125", {1, 0}},     {"CP437", {1, 0}},
                 {"CP850", {1, 0}},       {"KOI8", {1, 0}},      {"MACINTOSH", {1, 0}},
                 {"GBK", {1, 0}},         {"GB2312", {1, 0}},    {"GB18030", {1, 0}},
                 {"BIG5", {1, 0}},        {"EUC-", {1, 0}},      {"SHIFT_JIS", {1, 0}},
                 {"SJIS", {1, 0}},        {"CP932", {1, 0}},     {"CP936", {1, 0}},
                 {"CP949", {1, 0}},       {"CP950", {1, 0}}};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        /* A suffix such as //IGNORE could drop any number of bytes. */
        if (strncasecmp(encoding, KNOWN[i].prefix, strlen(KNOWN[i].prefix)) == 0 &&
            !strchr(encoding, '/')) {
            return KNOWN[i].breaks;
        }
    }
    return (LineBreaks){0};
}

static bool is_break(LineBreaks breaks, const char *unit) {
    bool fits = true;
    for (uint32_t i = 0; i < breaks.size; i++) {
        fits &= i == breaks.byte ? unit[i] == '\n' || unit[i] == '\r' : unit[i] == 0;
    }
    return fits;
}

Status line_breaks_pass(LineBreaks breaks, int fd, const char *path, uint64_t size,
                        uint64_t *offset, Error *err) {
    char bytes[16 << 10];
    for (uint64_t at = *offset + -*offset % breaks.size; at < size; at += sizeof bytes) {
        const size_t count = min_u64(sizeof bytes, size - at);
        TRY(file_read_at(fd, path, bytes, count, at, err));
        for (size_t end = breaks.size; end <= count; end += breaks.size) {
            if (is_break(breaks, bytes + end - breaks.size)) {
                *offset = at + end;
                return OK;
            }
        }
    }
    *offset = size;
    return OK;
}
