#include "expr/lexer.h"

#include "expr/characters.h"
#include "expr/tree.h"

static bool starts_word(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           (uint8_t)byte >= 0x80;
}

static bool continues_word(char byte) {
    return starts_word(byte) || is_digit(byte) || byte == '.';
}

static const char *skip_digits(const char *at) {
    return at + strspn(at, "0123456789");
}

static const char *number_end(const char *at) {
    at = skip_digits(at);
    if (*at == '.') {
        at = skip_digits(at + 1);
    }
    if (*at == 'e' || *at == 'E') {
        const char *const exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        return is_digit(*exponent) ? skip_digits(exponent) : at;
    }
    return at;
}

/* NULL if the quote is never closed. Inside, a doubled quote stands for one. */
static const char *quoted_end(const char *opening) {
    const char *closing = strchr(opening + 1, *opening);
    while (closing && closing[1] == *opening) {
        closing = strchr(closing + 2, *opening);
    }
    return closing ? closing + 1 : NULL;
}

static size_t symbol_size(const char *at) {
    static const char *const PAIRS[] = {"<=", ">=", "<>", "!=", "==", "&&", "||"};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        if (strncmp(at, PAIRS[i], 2) == 0) {
            return 2;
        }
    }
    return 1;
}

Status token_read(const char *source, const char *from, Token *token, Error *err) {
    const char *const start = from + strspn(from, " \t\r\n");
    const char *end = start;
    if (!*start) {
        token->kind = TOKEN_END;
    } else if (starts_word(*start)) {
        token->kind = TOKEN_WORD;
        while (continues_word(*end)) {
            end++;
        }
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        token->kind = TOKEN_NUMBER;
        end = number_end(start);
        if (continues_word(*end)) {
            return fail_at(err, source, start,
                           "this is not a number; a name that starts with a digit needs double "
                           "quotes");
        }
    } else if (*start == '\'' || *start == '"') {
        token->kind = *start == '"' ? TOKEN_QUOTED_NAME : TOKEN_TEXT;
        end = quoted_end(start);
        if (!end) {
            return fail_at(err, source, start, "this quote is never closed");
        }
    } else if (start[0] == '-' && start[1] == '-') {
        /* SQL would drop the rest of the line, and arithmetic would add it. */
        return fail_at(err, source, start,
                       "expressions have no comments; write - - to negate twice");
    } else {
        token->kind = TOKEN_SYMBOL;
        end += symbol_size(start);
    }
    token->text = (Text){start, (size_t)(end - start)};
    return OK;
}

bool token_is(Token token, const char *spelling) {
    return text_is_word(token.text, spelling);
}

const char *token_string(Arena *arena, Token token) {
    char *const string = arena_string(arena, token.text);
    if (string && (token.kind == TOKEN_TEXT || token.kind == TOKEN_QUOTED_NAME)) {
        char *out = string;
        for (size_t i = 1; i + 1 < token.text.size; i++) {
            *out++ = token.text.data[i];
            i += token.text.data[i] == token.text.data[0];
        }
        *out = '\0';
    }
    return string;
}
