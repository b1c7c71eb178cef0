/* Cutting an expression into tokens. */
#pragma once

#include "base/arena.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,        /* a name or a keyword */
    TOKEN_QUOTED_NAME, /* "unit price" */
    TOKEN_TEXT,        /* 'CLERK' */
    TOKEN_NUMBER,
    TOKEN_SYMBOL
} TokenKind;

typedef struct Token {
    TokenKind kind;
    Text text; /* as typed, with its quotes */
} Token;

/* The first token at or after `from`, which lies within `source`. */
Status token_read(const char *source, const char *from, Token *token, Error *err);
/* Whether it is this keyword, in any letter case, or this symbol. */
bool token_is(Token token, const char *spelling);
/* Its text without quotes. NULL when memory runs out. */
const char *token_string(Arena *arena, Token token);
