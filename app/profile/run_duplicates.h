/* Finds the entries of runs that have the same spelling, in bounded memory and linear time. */
#pragma once

#include "radix_sort.h"
#include "runs.h"

/* A Point for each entry that has a twin, ascending. Its key is the entry's number, and its code
 * that of the first with its spelling. That first one's count is the sum of them all. */
typedef struct {
    Buffer points;
    gsize count;
} Twins;

/* `file` is the mapped spool. The result is incomplete after an interrupt. */
Twins twins_find(const Runs *runs, const Buffer *file);
