#include "expr/tree.h"

void expr_list_columns(const Expr *expr, Buffer *names) {
    if (expr->kind == EXPR_COLUMN) {
        buffer_append(names, &expr->string, sizeof expr->string);
    }
    for (uint32_t i = 0; i < expr->count; i++) {
        expr_list_columns(expr->arguments[i], names);
    }
}

const char *expr_column(const Expr *expr) {
    return expr->kind == EXPR_COLUMN ? expr->string : NULL;
}

const char *expr_text(const Expr *expr) {
    return expr->text;
}

const char *expr_default_name(Arena *arena, const Expr *expr) {
    if (expr->kind == EXPR_AGGREGATE && expr->count == 0) {
        return expr->function->name;
    }
    if (expr->kind == EXPR_AGGREGATE && expr->count == 1 && expr_column(expr->arguments[0])) {
        return arena_printf(arena, "%s_%s", expr->function->name, expr->arguments[0]->string);
    }
    return expr->kind == EXPR_COLUMN ? expr->string : expr->text;
}
