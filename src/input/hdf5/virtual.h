/* Virtual datasets that string runs of their sources end to end, as detectors write them. Reading
 * the sources directly is faster than the library, which also keeps every one of them open. */
#pragma once

#include "input/hdf5/filters.h"

typedef struct Virtual Virtual;

/* *result is NULL if the dataset is not of that kind. `limit` is as for tiles_open(). */
Status virtual_open(const Node *dataset, Decoder *decoder, uint64_t limit, Virtual **result,
                    Error *err);
/* Copies `count` elements from `first`, unless some source needs the library after all. */
Status virtual_read(Virtual *self, uint64_t first, uint64_t count, char *to, bool *is_read,
                    Error *err);
void virtual_close(Virtual *self); /* NULL is fine */
