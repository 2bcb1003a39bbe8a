/* Sorts records of 16 bytes by a 64-bit key. */
#pragma once

#include "base/budget.h"

enum {
    RADIX_RECORD_SIZE = 16
};

/* Sorts an array of any struct of RADIX_RECORD_SIZE bytes whose first field is the key, a gint64.
 * The sort is not stable. The array may lie in one of the budget's files. */
#define radix_sort(records, count, budget)                                                         \
    (G_STATIC_ASSERT_EXPR(sizeof *(records) == RADIX_RECORD_SIZE),                                 \
     radix_sort_records((records), (count), (budget)))

void radix_sort_records(void *records, gsize count, Budget *budget);
