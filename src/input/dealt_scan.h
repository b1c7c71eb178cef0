/* A pass over one input that only one rank can read: a pipe or a compressed file. Rank 0 inflates
 * it and finds its rows, and deals the blocks to whichever ranks are idle. */
#pragma once

#include "input/scan.h"

bool dealt_scan_suits(const Inputs *inputs, const Consumer *consumer);
/* As scan_inputs(). */
Status dealt_scan(Inputs *inputs, const Consumer *consumer, uint64_t *rows, Error *err);
