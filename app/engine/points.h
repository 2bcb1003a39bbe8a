/* Values on a number line, and their sorting. */
#pragma once

#include "region.h"

typedef struct {
    gint64 key;
    guint32 code;
    guint32 count;
} Point;

/* By key, keeping the order of equal ones. */
void points_sort(Point *points, gsize count, Budget *budget);
