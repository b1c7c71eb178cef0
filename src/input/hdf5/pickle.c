#include "input/hdf5/pickle.h"

#include "base/buffer.h"

#include <unistr.h>

enum { LONGEST_NAME = 1 << 16 };

typedef struct Parser {
    Arena *arena;
    Text rest;
    Pickled stack; /* NULL items are marks */
    Pickled memo;
    size_t memo_limit;
    bool is_out_of_memory;
} Parser;

static void *allocate(Parser *parser, size_t count, size_t size) {
    void *const memory = arena_array(parser->arena, count, size);
    parser->is_out_of_memory |= !memory;
    return memory;
}

static bool append(Parser *parser, Pickled *list, Pickled *item) {
    if (list->count == list->room) {
        Pickled **const items = allocate(parser, 2 * list->room + 2, sizeof *items);
        if (!items) {
            return false;
        }
        for (size_t i = 0; i < list->count; i++) {
            items[i] = list->items[i];
        }
        list->items = items;
        list->room = 2 * list->room + 2;
    }
    list->items[list->count++] = item;
    return true;
}

static bool push(Parser *parser, Pickled value) {
    Pickled *const copy = allocate(parser, 1, sizeof *copy);
    if (copy) {
        *copy = value;
    }
    return copy && append(parser, &parser->stack, copy);
}

/* The value that many below the top; NULL for a mark or past the bottom. */
static Pickled *peek(const Parser *parser, size_t depth) {
    return depth < parser->stack.count ? parser->stack.items[parser->stack.count - 1 - depth]
                                       : NULL;
}

static bool take_line(Parser *parser, Text *line) {
    const char *const end = memchr(parser->rest.data, '\n', parser->rest.size);
    if (end) {
        *line = (Text){parser->rest.data, (size_t)(end - parser->rest.data)};
        parser->rest = (Text){end + 1, parser->rest.size - line->size - 1};
    }
    return end;
}

static bool parse_digits(Text digits, uint32_t base, uint32_t *value) {
    static const char DIGITS[] = "0123456789abcdef";
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        const char *const digit = memchr(DIGITS, digits.data[i], base);
        if (!digit) {
            return false;
        }
        *value = *value * base + (uint32_t)(digit - DIGITS);
    }
    return digits.size >= 1 && digits.size <= 8;
}

/* Python 3 writes Latin-1 with \uXXXX and \UXXXXXXXX; Python 2 wrote its bytes as a literal. */
static bool push_text(Parser *parser, Text line, bool is_unicode) {
    uint8_t *const text = allocate(parser, line.size + 1, 2);
    size_t size = 0;
    for (size_t at = 0; text && at < line.size;) {
        uint32_t code = (uint8_t)line.data[at++];
        const int escape = code == '\\' && at < line.size ? line.data[at] : 0;
        const size_t digits = !is_unicode     ? (escape == 'x' ? 2 : 0)
                              : escape == 'u' ? 4
                              : escape == 'U' ? 8
                                              : 0;
        if (digits && (digits >= line.size - at ||
                       !parse_digits((Text){line.data + at + 1, digits}, 16, &code))) {
            return false;
        }
        if (escape && !digits && !is_unicode) {
            code = escape == 'n'   ? '\n'
                   : escape == 't' ? '\t'
                   : escape == 'r' ? '\r'
                                   : (uint8_t)escape;
        }
        at += digits || (escape && !is_unicode) ? digits + 1 : 0;
        const int length = is_unicode ? u8_uctomb(text + size, code, 4) : 1;
        if (length < 0) {
            return false;
        }
        text[size] = is_unicode ? text[size] : (uint8_t)code;
        size += (size_t)length;
    }
    return text && push(parser, (Pickled){.kind = PICKLE_TEXT, .text = (const char *)text});
}

static bool push_number(Parser *parser, Text line) {
    line.size -= line.size && line.data[line.size - 1] == 'L';
    return push_text(parser,
                     text_equal(line, text_of("00"))   ? text_of("False")
                     : text_equal(line, text_of("01")) ? text_of("True")
                                                       : line,
                     false);
}

static bool collect(Parser *parser) {
    size_t count = 0;
    while (peek(parser, count)) {
        count++;
    }
    Pickled list = {.kind = PICKLE_LIST};
    bool is_whole = count < parser->stack.count;
    for (size_t i = count; is_whole && i-- > 0;) {
        is_whole = append(parser, &list, peek(parser, i));
    }
    parser->stack.count -= is_whole ? count + 1 : 0;
    return is_whole && push(parser, list);
}

/* Moves values into the container below them. An object's are dropped. */
static bool fill(Parser *parser, size_t count, bool keeps_them) {
    Pickled *const container = peek(parser, count);
    for (size_t i = count; i-- > 0;) {
        if (!container || !peek(parser, i) ||
            (keeps_them && container->kind == PICKLE_LIST &&
             !append(parser, container, peek(parser, i)))) {
            return false;
        }
    }
    parser->stack.count -= count;
    return true;
}

static bool use_memo(Parser *parser, Text line, bool is_put) {
    Pickled *const memo = &parser->memo;
    uint32_t index = 0;
    if (!parse_digits(line, 10, &index) || index > parser->memo_limit) {
        return false;
    }
    while (memo->count <= index) {
        if (!append(parser, memo, NULL)) {
            return false;
        }
    }
    if (is_put) {
        memo->items[index] = peek(parser, 0);
    }
    return memo->items[index] && (is_put || append(parser, &parser->stack, memo->items[index]));
}

static bool step(Parser *parser, char code) {
    Text line = {0};
    if (code && strchr("VSILFpgc", code) && !take_line(parser, &line)) {
        return false;
    }
    switch (code) {
    case '(':
        return append(parser, &parser->stack, NULL);
    case 'N':
        return push(parser, (Pickled){.kind = PICKLE_NONE});
    case 'V':
        return push_text(parser, line, true);
    case 'S':
        return line.size >= 2 && push_text(parser, (Text){line.data + 1, line.size - 2}, false);
    case 'I':
    case 'L':
    case 'F':
        return push_number(parser, line);
    case 'l':
    case 't':
    case 'd':
        return collect(parser);
    case 'a':
        return fill(parser, 1, true);
    case 's':
        return fill(parser, 2, true);
    case 'p':
    case 'g':
        return use_memo(parser, line, code == 'p');
    case 'c':
        return take_line(parser, &line) && push(parser, (Pickled){.kind = PICKLE_OBJECT});
    case 'R':
    case 'b':
        return fill(parser, 1, false);
    default:
        return false;
    }
}

Status pickle_parse(Arena *arena, Text pickle, const Pickled **value, Error *err) {
    Parser parser = {.arena = arena, .rest = pickle, .memo_limit = pickle.size};
    bool is_sound = true;
    while (is_sound && parser.rest.size > 1) {
        const char code = *parser.rest.data++;
        parser.rest.size--;
        is_sound = step(&parser, code);
    }
    is_sound = is_sound && text_equal(parser.rest, text_of(".")) && parser.stack.count == 1;
    *value = is_sound ? peek(&parser, 0) : NULL;
    return parser.is_out_of_memory ? fail_memory(err) : OK;
}

const Pickled *pickle_item(const Pickled *list, size_t index) {
    return list && index < list->count ? list->items[index] : NULL;
}

const Pickled *pickle_look_up(const Pickled *dictionary, const char *key) {
    for (size_t i = 0; pickle_item(dictionary, i + 1); i += 2) {
        const char *const text = dictionary->items[i]->text;
        if (text && strcmp(text, key) == 0) {
            return dictionary->items[i + 1];
        }
    }
    return NULL;
}

Status pickle_name(Arena *arena, const Pickled *value, const char **name, Error *err) {
    *name = value ? value->text : NULL;
    if (!value || value->kind != PICKLE_LIST) {
        return OK;
    }
    Buffer joined = {0};
    bool is_plain = true;
    for (size_t i = 0; is_plain && i < value->count; i++) {
        const char *const part = value->items[i]->text;
        is_plain = part && joined.size < LONGEST_NAME;
        if (is_plain && *part) {
            buffer_printf(&joined, "%s%s", joined.size ? "." : "", part);
        }
    }
    *name = is_plain && !joined.failed ? arena_string(arena, buffer_text(&joined)) : NULL;
    buffer_free(&joined);
    return is_plain && !*name ? fail_memory(err) : OK;
}
