/* Notices when records come in the order that a sort would give them, on each rank and from rank to
 * rank, as they do for a time column or when all rows tie. Zero-initialise it. */
#pragma once

#include "base/runtime.h"
#include "op/record.h"

typedef struct OrderWatch {
    bool is_broken;
    bool has_keys;
    Buffer first, last;
} OrderWatch;

void order_watch_free(OrderWatch *watch);

/* The keys are padded. */
void order_watch_add(OrderWatch *watch, const Record *records, uint32_t count);
/* Collective. Keys on different ranks must also differ before their last `tail` bytes. */
Status order_watch_agree(OrderWatch *watch, Runtime *runtime, size_t tail, bool *is_in_order,
                         Error *err);
