#include "op/group_order.h"

#include "base/cell.h"
#include "comm/comm.h"
#include "op/plain_integers.h"
#include "op/sort_key.h"

#include <stdlib.h>

/* What the keys of a column have been seen not to be. */
enum { NOT_PLAIN_INTEGERS = 1, NOT_NUMBERS = 2, NOT_DATES = 4, BY_BYTES = 7 };

struct GroupOrder {
    Runtime *runtime;
    const Field *fields;
    uint32_t count;
    Vector values;
    RowBytes keys;
    uint64_t doubts[];
};

Status group_order_create(Runtime *runtime, const Field *fields, uint32_t count, GroupOrder **order,
                          Error *err) {
    GroupOrder *const made = *order = calloc(1, sizeof *made + count * sizeof *made->doubts);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = runtime;
    made->fields = fields;
    made->count = count;
    for (uint32_t column = 0; column < count; column++) {
        made->doubts[column] = field_holds_text(&fields[column]) ? 0 : BY_BYTES;
    }
    return OK;
}

void group_order_free(GroupOrder *order) {
    if (order) {
        vector_free(&order->values);
        row_bytes_free(&order->keys);
        free(order);
    }
}

static uint64_t observe_column(const Vector *keys, uint32_t rows, const CellStyle *style,
                               uint64_t doubts) {
    for (uint32_t row = 0; row < rows && doubts != BY_BYTES; row++) {
        const Text key = vector_text(keys, row);
        if (!key.size) {
            continue;
        }
        Number value;
        if (!is_plain_integer(key)) {
            doubts |= NOT_PLAIN_INTEGERS;
            doubts |= doubts & NOT_NUMBERS || cell_to_number(key, style, &value) ? 0 : NOT_NUMBERS;
        }
        doubts |= doubts & NOT_DATES || cell_to_date(key, style, &value) ? 0 : NOT_DATES;
    }
    return doubts;
}

void group_order_observe(GroupOrder *order, Batch keys) {
    for (uint32_t column = 0; column < order->count; column++) {
        order->doubts[column] = observe_column(keys.columns[column], keys.rows,
                                               &order->fields[column].style, order->doubts[column]);
    }
}

void group_order_settle(GroupOrder *order) {
    comm_combine(order->runtime, COMBINE_OR, order->doubts, order->count);
}

static Status read_values(Vector *values, const Vector *keys, uint32_t rows, const CellStyle *style,
                          bool as_dates, Error *err) {
    TRY(vector_prepare(values, STORE_NUMBER, rows, err));
    for (uint32_t row = 0; row < rows; row++) {
        const Text key = vector_text(keys, row);
        if (!(as_dates ? cell_to_date(key, style, &values->numbers[row])
                       : cell_to_number(key, style, &values->numbers[row]))) {
            vector_set_missing(values, row);
        }
    }
    vector_narrow(values);
    return OK;
}

static Status add_column(GroupOrder *order, uint32_t column, Batch batch, Error *err) {
    const Vector *const keys = batch.columns[column];
    const Field *const field = &order->fields[column];
    const uint64_t doubts = order->doubts[column];
    /* Keys such as 31012024 are both, and then the column's type decides. */
    const bool as_dates =
        !(doubts & NOT_DATES) && (doubts & NOT_NUMBERS || field->type == TYPE_DATE);
    if (!as_dates && !(doubts & NOT_PLAIN_INTEGERS)) {
        TRY(read_plain_integers(&order->values, keys, err));
        sort_keys_add(&order->keys, &order->values, false);
        return OK;
    }
    if (doubts != BY_BYTES) {
        TRY(read_values(&order->values, keys, batch.rows, &field->style, as_dates, err));
        sort_keys_add(&order->keys, &order->values, false);
    }
    sort_keys_add(&order->keys, keys, false);
    return OK;
}

Status group_order_encode(GroupOrder *order, Batch keys, const Text **encoded, Error *err) {
    size_t value_room = 0;
    for (uint32_t column = 0; column < order->count; column++) {
        value_room += order->doubts[column] == BY_BYTES ? 0 : SORT_KEY_NUMBER_ROOM;
    }
    TRY(sort_keys_begin(&order->keys, keys, order->count, value_room, err));
    for (uint32_t column = 0; column < order->count; column++) {
        TRY(add_column(order, column, keys, err));
    }
    *encoded = row_bytes_end(&order->keys);
    return OK;
}
