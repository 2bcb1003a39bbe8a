/* A sort for lists so long that qsort would keep an interrupt waiting. */
#pragma once

#include "buffer.h"

/* Sorts pointers by what they point at. An interrupt leaves them in any order, some perhaps twice.
 */
void merge_sort(const void **items, gsize count, GCompareDataFunc compare, void *context,
                Budget *budget);
