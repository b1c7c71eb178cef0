#pragma once

#include "input/table.h"
#include "kernel/search.h"

/* The stored values that can pass the cutoff. False if the find kernel cannot search them. */
bool cutoff_interval(Machine machine, const Cutoff *cutoff, Interval *interval);
