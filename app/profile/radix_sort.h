/* Values on a number line, and their sorting. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gint64 key;
    guint32 code;
    guint32 count;
} SortEntry;

/* By key. */
void radix_sort(SortEntry *points, gsize count);
