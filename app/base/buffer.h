/* The engine's growable blocks of memory, which all draw on one budget.
 *
 * Big blocks are mapped directly: they then grow without copying, and go back to the system when
 * cleared. Past the budget they are mapped from temporary files instead. */
#pragma once

#include "budget.h"
#include "temp_file.h"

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

/* The same, for when memory is short and the room will mostly be gone through in order. It comes
 * from a file, which leaves the memory to work that leaps about. */
void *region_reserve_for_sweeps(Region *region, gsize size);

/* That, if the budget would miss so much; or else region_reserve. */
static inline void *region_reserve_aside(Region *region, gsize size)
{
    return budget_would_miss(region->budget, size) ? region_reserve_for_sweeps(region, size)
                                                   : region_reserve(region, size);
}

/* Moves a big one to a file, for the same reason. */
void region_shelve(Region *region);

/* Makes an empty region a view of the spool, whose last CELL_PADDING bytes are the padding. It may
 * outlive the spool. */
bool region_map(Region *region, const Spool *spool);

/* Leaves it empty and usable. */
void region_clear(Region *region);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Region, region_clear)

/* A region of a fixed size, known by its zeroed contents alone. For an array as long as a table. */
void *block_new(Budget *budget, gsize size);
void block_free(void *block); /* which may be NULL */

static inline void block_cleanup(void *variable)
{
    block_free(*(void **)variable);
}
#define AUTO_BLOCK __attribute__((cleanup(block_cleanup)))
