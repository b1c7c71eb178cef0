/* What the library needs to read a dataset. It would give zeros for much of what is lacking. */
#pragma once

#include "input/hdf5/objects.h"

/* Fails with the name of a lost source of a virtual dataset, a lost or short external file, or an
 * absent filter. */
Status sources_ready(Node *dataset, Error *err);
