/* A merge sort that can be cancelled, for lists so long that qsort would keep the user waiting. */
#pragma once

#include "buffer.h"

/* Sorts pointers by what they point at. If it is cancelled, they are left in any order, and some
 * may have replaced others. */
void merge_sort(const void **items, gsize count, GCompareDataFunc compare, void *context,
                Budget *budget);
