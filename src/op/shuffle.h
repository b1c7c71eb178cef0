/* Sends each record of a pile to its rank, in rounds that bound both senders and receivers. */
#pragma once

#include "op/pile.h"

/* Both get at most RECORD_BATCH records, taken from padded, packed ones. */
typedef struct ShuffleHooks {
    void (*route)(void *context, const Record *records, uint32_t count, uint32_t *ranks);
    Status (*receive)(void *context, const Record *records, uint32_t count, Error *err);
    void *context;
} ShuffleHooks;

/* Collective. It leaves the pile empty. Records arrive in no fixed order. */
Status shuffle_pile(Runtime *runtime, Status so_far, Pile *pile, ShuffleHooks hooks, Error *err);
/* Local: hands over packed records as if they had been sent here. */
Status shuffle_receive(ShuffleHooks hooks, Text packed, Error *err);
