/* The attributes of a node. One that is absent, or of another kind than asked, has no values; one
 * that cannot be read is an error, since it may change what the data means. */
#pragma once

#include "input/hdf5/objects.h"

typedef struct Numbers {
    const Number *items;
    size_t count;
    bool is_single; /* they were stored as float32 */
} Numbers;

Status attribute_texts(const Node *node, const char *name, Names *texts, Error *err);
/* The first text, or "". */
Status attribute_text(const Node *node, const char *name, const char **text, Error *err);
Status attribute_numbers(const Node *node, const char *name, Numbers *numbers, Error *err);
/* The dataset that an object reference names, or NULL. */
Status attribute_node(const Node *node, const char *name, Node **target, Error *err);
/* The first dimension scale attached to each dimension of a dataset, or 0. */
Status attribute_scales(const Node *node, hobj_ref_t scales[H5S_MAX_RANK], Error *err);
