/* The engine's growable blocks of memory, and the one budget that they all draw on.
 *
 * Big blocks are mapped directly: they then grow without copying, and go back
 * to the system when cleared. Past the budget they are mapped from nameless temporary files
 * instead, which the system can page out. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    gsize limit;
    atomic_size_t used;
} Budget;

/* Half of the machine's memory. */
gsize budget_default_limit(void);

typedef enum {
    REGION_ON_HEAP,
    REGION_MAPPED,
    REGION_IN_FILE,
} RegionHome;

/* Start from {.budget = ...}. CELL_PADDING bytes past `size` can be read. */
typedef struct {
    Budget *budget;
    void *data;
    gsize size;
    RegionHome home;
} Region;

void region_grow(Region *region, gsize size);

/* Makes room for `size` bytes and keeps the contents, which may move. New bytes are zero. */
static inline void *region_reserve(Region *region, gsize size)
{
    if (G_UNLIKELY(size > region->size || !region->data))
        region_grow(region, size);
    return region->data;
}

/* The same, for room that will all be used: fetching its pages in one go is far quicker. */
void *region_reserve_all(Region *region, gsize size);

/* Leaves it empty and usable. */
void region_clear(Region *region);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Region, region_clear)
