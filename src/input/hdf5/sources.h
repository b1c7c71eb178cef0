/* What the library needs to read a dataset. It would give zeros for much of what is lacking. */
#pragma once

#include "input/hdf5/objects.h"

/* Fails with the name of a lost source of a virtual dataset, a lost or short external file, or an
 * absent filter. */
Status sources_ready(Node *dataset, Error *err);
/* Fails if the dataset lies in a file that the job is to replace. */
Status sources_check_not_replaced(const Node *dataset, Error *err);
/* Opens the source of one mapping of a virtual dataset; `file` is to be closed whatever comes of
 * it. *source is NULL for a pattern of names, which stands for whichever files exist. */
Status sources_open(const Node *dataset, hid_t creation, size_t mapping, Hdf5File *file,
                    Node **source, Error *err);
/* Says that a failure was met in one of the dataset's sources. */
Status sources_blame(const Node *dataset, Status status, Error *err);
