/* The layout of a table's b-tree pages, from https://www.sqlite.org/fileformat2.html. */
#pragma once

#include <glib.h>

enum {
    /* The first byte of a page. */
    LEAF_PAGE = 13,
    INTERIOR_PAGE = 5,
    /* Sizes and offsets, in bytes. */
    FILE_HEADER = 100,
    LEAF_HEADER = 8,
    INTERIOR_HEADER = 12,
    CELL_COUNT_OFFSET = 3,
    CELL_POINTER = 2,
    PAGE_POINTER = 4,
    /* A record has a serial type for each field. It is 0 for null, and 13 + 2 * length for text. */
    FIRST_TEXT_TYPE = 13,
};

/* How many bytes of a record stay in its leaf. The rest lie in a chain of overflow pages. */
static inline gsize page_local_size(gsize record_size, gsize page_size)
{
    gsize max_local = page_size - 35;
    if (record_size <= max_local)
        return record_size;
    gsize min_local = (page_size - 12) * 32 / 255 - 23;
    gsize fitting = min_local + (record_size - min_local) % (page_size - PAGE_POINTER);
    return fitting <= max_local ? fitting : min_local;
}
