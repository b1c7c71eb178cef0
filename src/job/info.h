/* The info command. */
#pragma once

#include "input/inputs.h"

/* Collective. Appends what each listed file holds to rank 0's `out`. */
Status info_describe(Inputs *inputs, const InputOptions *options, Buffer *out, Error *err);
