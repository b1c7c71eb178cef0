/* Text to a tree, by precedence climbing. */
#include "base/cell.h"
#include "expr/lexer.h"
#include "expr/tree.h"

#include <unistr.h>

typedef enum Precedence {
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_IS,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN
} Precedence;

typedef struct Operator {
    const char *spelling;
    Precedence precedence;
    ExprKind kind;
} Operator;

static const Operator OPERATORS[] = {
    {"or", BINDS_OR, EXPR_OR},
    {"and", BINDS_AND, EXPR_AND},
    {"is", BINDS_IS, EXPR_IS_NULL},
    {"=", BINDS_COMPARISON, EXPR_EQUAL},
    {"==", BINDS_COMPARISON, EXPR_EQUAL},
    {"!=", BINDS_COMPARISON, EXPR_NOT_EQUAL},
    {"<>", BINDS_COMPARISON, EXPR_NOT_EQUAL},
    {"<", BINDS_COMPARISON, EXPR_LESS},
    {"<=", BINDS_COMPARISON, EXPR_LESS_EQUAL},
    {">", BINDS_COMPARISON, EXPR_GREATER},
    {">=", BINDS_COMPARISON, EXPR_GREATER_EQUAL},
    {"between", BINDS_COMPARISON, EXPR_BETWEEN},
    {"in", BINDS_COMPARISON, EXPR_IN},
    {"like", BINDS_COMPARISON, EXPR_LIKE},
    {"not", BINDS_COMPARISON, EXPR_NOT}, /* before one of the last three */
    {"+", BINDS_SUM, EXPR_ADD},
    {"-", BINDS_SUM, EXPR_SUBTRACT},
    {"*", BINDS_PRODUCT, EXPR_MULTIPLY},
    {"/", BINDS_PRODUCT, EXPR_DIVIDE},
    {"%", BINDS_PRODUCT, EXPR_REMAINDER},
};

typedef struct Parser {
    Arena *arena;
    Error *err;
    const char *source;
    Token token;          /* the next one */
    const char *consumed; /* the end of the one before */
    uint32_t nesting;
    Buffer stack; /* of `const Expr *`: parsed, and waiting to become arguments */
} Parser;

#define fail_here(parser, ...) \
    fail_at((parser)->err, (parser)->source, (parser)->token.text.data, __VA_ARGS__)

static Status parse_expression(Parser *parser, Precedence weakest);

static Status advance(Parser *parser) {
    parser->consumed = parser->token.text.data + parser->token.text.size;
    return token_read(parser->source, parser->consumed, &parser->token, parser->err);
}

static Status fail_expected(const Parser *parser, const char *wanted) {
    static const char *const HINTS[][2] = {{"&&", "; write \"and\""}, {"&", "; write \"and\""},
                                           {"||", "; write \"or\""},  {"|", "; write \"or\""},
                                           {"!", "; write \"not\""},  {"^", "; write pow(x, y)"}};
    if (parser->token.kind == TOKEN_END) {
        return fail_here(parser, "expected %s, but the expression ends", wanted);
    }
    const char *hint = "";
    for (size_t i = 0; i < COUNT_OF(HINTS); i++) {
        hint = token_is(parser->token, HINTS[i][0]) ? HINTS[i][1] : hint;
    }
    return fail_here(parser, "expected %s, not \"%s\"%s", wanted,
                     text_excerpt(parser->token.text).text, hint);
}

static Status expect(Parser *parser, const char *spelling, const char *wanted) {
    return token_is(parser->token, spelling) ? advance(parser) : fail_expected(parser, wanted);
}

static Status fail_depth(const Parser *parser, const char *place) {
    return fail_at(parser->err, parser->source, place,
                   "the expression has more than %d levels; use in (...) for a long list of "
                   "values, or --let to name its parts",
                   MAX_EXPRESSION_DEPTH);
}

static const Expr *pop(Parser *parser) {
    const Expr *expr = NULL;
    parser->stack.size -= sizeof expr;
    memcpy(&expr, parser->stack.data + parser->stack.size, sizeof expr);
    return expr;
}

static Status push(Parser *parser, const Expr *expr) {
    buffer_append(&parser->stack, &expr, sizeof expr);
    return buffer_check(&parser->stack, parser->err);
}

/* Replaces the last `node.count` entries of the stack by a node whose text began at `start`. */
static Status reduce(Parser *parser, const char *start, Expr node) {
    Expr *const expr = arena_array(parser->arena, 1, sizeof *expr);
    const Expr **const arguments = arena_array(parser->arena, node.count, sizeof *arguments);
    node.text = arena_string(parser->arena, (Text){start, (size_t)(parser->consumed - start)});
    if (!expr || !arguments || !node.text) {
        return fail_memory(parser->err);
    }
    for (uint32_t i = node.count; i-- > 0;) {
        arguments[i] = pop(parser);
        node.depth = (uint32_t)max_u64(node.depth, arguments[i]->depth + 1);
    }
    node.arguments = arguments;
    node.source = parser->source;
    node.place = node.place ? node.place : start;
    *expr = node;
    return node.depth > MAX_EXPRESSION_DEPTH ? fail_depth(parser, node.place) : push(parser, expr);
}

/* Every recursion that precedence does not bound goes through here. */
static Status parse_nested(Parser *parser, Precedence weakest) {
    if (++parser->nesting > MAX_EXPRESSION_DEPTH) {
        return fail_depth(parser, parser->token.text.data);
    }
    TRY(parse_expression(parser, weakest));
    parser->nesting--;
    return OK;
}

/* One or more expressions and the closing bracket. */
static Status parse_arguments(Parser *parser, uint32_t *count) {
    for (;;) {
        TRY(parse_nested(parser, BINDS_OR));
        ++*count;
        if (!token_is(parser->token, ",")) {
            return expect(parser, ")", "\",\" or \")\"");
        }
        TRY(advance(parser));
    }
}

static Status fail_function(const Parser *parser, Text name) {
    Buffer names = {0};
    function_list_names(&names);
    error_set_at(parser->err, parser->source, name.data, "no function \"%s\". Functions: %s",
                 text_excerpt(name).text, buffer_string(&names));
    buffer_free(&names);
    return MPIMR_ERROR_USAGE;
}

/* SQL's count(*) and count(distinct x). */
static Status parse_count_prefix(Parser *parser, const Function **function) {
    if (token_is(parser->token, "*")) {
        TRY(advance(parser));
        return token_is(parser->token, ")") ? OK : fail_expected(parser, "\")\"");
    }
    if (token_is(parser->token, "distinct")) {
        Parser ahead = *parser;
        TRY(advance(&ahead));
        if (ahead.token.kind != TOKEN_SYMBOL || token_is(ahead.token, "(")) {
            *function = function_find(text_of("count_distinct"));
            *parser = ahead;
        }
    }
    return OK;
}

/* sum(6) is nearly always meant as the sum of the sixth column. */
static Status refuse_positions(Parser *parser) {
    const Expr *const call = pop(parser);
    const AggregateKind kind = call->function->aggregate;
    for (uint32_t i = 0; i < call->count && (i == 0 || kind == AGGREGATE_CORR); i++) {
        const Expr *const argument = call->arguments[i];
        if (argument->kind == EXPR_NUMBER && !strpbrk(argument->text, ".eE")) {
            const Excerpt digits = text_excerpt(text_of(argument->text));
            return fail_expr(parser->err, argument,
                             "in an expression %s is a number; write c%s for the column at that "
                             "position, \"%s\" for one of that name, or count() to count rows",
                             digits.text, digits.text, digits.text);
        }
    }
    return push(parser, call);
}

static Status parse_call(Parser *parser, Text name) {
    const Function *function = function_find(name);
    if (!function) {
        return fail_function(parser, name);
    }
    TRY(advance(parser));
    if (function->aggregate == AGGREGATE_COUNT) {
        TRY(parse_count_prefix(parser, &function));
    }
    uint32_t count = 0;
    TRY(token_is(parser->token, ")") ? advance(parser) : parse_arguments(parser, &count));
    if (count < function->fewest || count > function->most) {
        return fail_at(parser->err, parser->source, name.data, "too %s arguments for %s(%s)",
                       count < function->fewest ? "few" : "many", function->name,
                       function->parameters);
    }
    TRY(reduce(parser, name.data,
               (Expr){.kind = function->kind, .function = function, .count = count}));
    return function->kind == EXPR_AGGREGATE ? refuse_positions(parser) : OK;
}

static Status parse_value(Parser *parser) {
    const Token token = parser->token;
    if (token.kind == TOKEN_END || token.kind == TOKEN_SYMBOL || token_is(token, "and") ||
        token_is(token, "or")) {
        return fail_expected(parser, "a column or a value");
    }
    TRY(advance(parser));
    if (token.kind == TOKEN_WORD && token_is(parser->token, "(")) {
        return parse_call(parser, token.text);
    }
    Expr leaf = {0};
    if (token.kind == TOKEN_NUMBER) {
        leaf.kind = EXPR_NUMBER;
        if (!cell_to_number(token.text, &(CellStyle){0}, &leaf.number)) {
            return fail_at(parser->err, parser->source, token.text.data, "this is not a number");
        }
    } else if (token_is(token, "true") || token_is(token, "false")) {
        leaf.kind = EXPR_BOOL;
        leaf.number = number_exact(token_is(token, "true"), 0);
    } else if (token_is(token, "null")) {
        leaf.kind = EXPR_NULL;
    } else {
        leaf.kind = token.kind == TOKEN_TEXT ? EXPR_TEXT : EXPR_COLUMN;
        leaf.string = token_string(parser->arena, token);
        if (!leaf.string) {
            return fail_memory(parser->err);
        }
    }
    return reduce(parser, token.text.data, leaf);
}

static Status parse_operand(Parser *parser) {
    const Token token = parser->token;
    if (token_is(token, "(")) {
        TRY(advance(parser));
        TRY(parse_nested(parser, BINDS_OR));
        return expect(parser, ")", "\")\"");
    }
    if (!token_is(token, "not") && !token_is(token, "-") && !token_is(token, "+")) {
        return parse_value(parser);
    }
    const ExprKind kind = token_is(token, "not") ? EXPR_NOT
                          : token_is(token, "-") ? EXPR_NEGATE
                                                 : EXPR_POSITIVE;
    TRY(advance(parser));
    TRY(parse_nested(parser, kind == EXPR_NOT ? BINDS_NOT : BINDS_SIGN));
    return reduce(parser, token.text.data, (Expr){.kind = kind, .count = 1});
}

static const Operator *next_operator(const Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (token_is(parser->token, OPERATORS[i].spelling)) {
            return &OPERATORS[i];
        }
    }
    return NULL;
}

/* An operator and what follows it. Its left side is on the stack, and began at `start`. */
static Status parse_operation(Parser *parser, const Operator *infix, const char *start) {
    Expr node = {.count = 1, .place = parser->token.text.data};
    bool is_negated = infix->kind == EXPR_NOT;
    TRY(advance(parser));
    if (is_negated) {
        infix = next_operator(parser);
        if (!infix || infix->kind < EXPR_BETWEEN || infix->kind > EXPR_LIKE) {
            return fail_expected(parser, "\"in\", \"between\" or \"like\"");
        }
        TRY(advance(parser));
    }
    node.kind = infix->kind;
    if (node.kind == EXPR_IS_NULL) {
        is_negated = token_is(parser->token, "not");
        TRY(is_negated ? advance(parser) : OK);
        TRY(expect(parser, "null", is_negated ? "\"null\"" : "\"null\" or \"not null\""));
    } else if (node.kind == EXPR_IN) {
        TRY(expect(parser, "(", "\"(\""));
        TRY(parse_arguments(parser, &node.count));
    } else {
        if (node.kind == EXPR_BETWEEN) {
            TRY(parse_expression(parser, BINDS_SUM));
            TRY(expect(parser, "and", "\"and\""));
            node.count++;
        }
        TRY(parse_expression(parser, (Precedence)(infix->precedence + 1)));
        node.count++;
    }
    TRY(reduce(parser, start, node));
    return is_negated ? reduce(parser, start, (Expr){.kind = EXPR_NOT, .count = 1}) : OK;
}

/* Leaves one node on the stack. */
static Status parse_expression(Parser *parser, Precedence weakest) {
    const char *const start = parser->token.text.data;
    TRY(parse_operand(parser));
    bool has_compared = false;
    for (const Operator *infix; (infix = next_operator(parser)) && infix->precedence >= weakest;) {
        if (has_compared && infix->precedence == BINDS_COMPARISON) {
            return fail_here(parser, "comparisons do not chain; join them with \"and\"");
        }
        has_compared = infix->precedence == BINDS_COMPARISON;
        TRY(parse_operation(parser, infix, start));
    }
    return OK;
}

static Status parse_tree(Parser *parser, const Expr **expr) {
    const Status status = parse_expression(parser, BINDS_OR);
    *expr = status == OK ? pop(parser) : NULL;
    buffer_free(&parser->stack);
    return status;
}

static Status parse_name(Parser *parser, const char **name) {
    if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_QUOTED_NAME) {
        return fail_expected(parser, "a name");
    }
    *name = token_string(parser->arena, parser->token);
    if (!*name) {
        return fail_memory(parser->err);
    }
    return **name ? advance(parser) : fail_here(parser, "a name cannot be empty");
}

static Status parser_start(Parser *parser, Arena *arena, const char *text, Error *err) {
    const char *const source = arena_string(arena, text_of(text));
    if (!source) {
        return fail_memory(err);
    }
    const uint8_t *const invalid = u8_check((const uint8_t *)source, strlen(source));
    if (invalid) {
        return fail_at(err, source, (const char *)invalid, "the expression is not valid UTF-8");
    }
    *parser = (Parser){.arena = arena, .err = err, .source = source, .token.text.data = source};
    return advance(parser);
}

static Status parse_to_end(Parser *parser, const Expr **expr) {
    TRY(parse_tree(parser, expr));
    return parser->token.kind == TOKEN_END ? OK : fail_expected(parser, "an operator");
}

Status expr_parse(Arena *arena, const char *text, const Expr **expr, Error *err) {
    Parser parser;
    TRY(parser_start(&parser, arena, text, err));
    return parse_to_end(&parser, expr);
}

Status expr_parse_definition(Arena *arena, const char *text, NamedExpr *named, Error *err) {
    Parser parser;
    TRY(parser_start(&parser, arena, text, err));
    TRY(parse_name(&parser, &named->name));
    TRY(expect(&parser, "=", "\"=\", as in NAME = EXPR"));
    return parse_to_end(&parser, &named->expr);
}

Status expr_parse_list(Arena *arena, const char *text, Buffer *list, Error *err) {
    Parser parser;
    TRY(parser_start(&parser, arena, text, err));
    for (;;) {
        NamedExpr named = {0};
        TRY(parse_tree(&parser, &named.expr));
        if (token_is(parser.token, "as")) {
            TRY(advance(&parser));
            TRY(parse_name(&parser, &named.name));
        } else if (!(named.name = expr_default_name(arena, named.expr))) {
            return fail_memory(err);
        }
        buffer_append(list, &named, sizeof named);
        if (parser.token.kind == TOKEN_END) {
            return buffer_check(list, err);
        }
        TRY(expect(&parser, ",", "\",\" or \"as NAME\""));
    }
}
