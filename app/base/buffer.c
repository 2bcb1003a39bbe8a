#include "buffer.h"

#include "cell.h"
#include "pager.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    MAPPING_UNIT = 64 << 10, /* a multiple of any page size */
    LARGEST_ON_HEAP = 128 << 10,
    LEAST_IN_FILE = 16 << 10,
};

bool region_map(Region *region, const Spool *spool)
{
    Budget *budget = region->budget;
    void *data = pager_map(spool->file, spool->size, budget);
    if (!data)
        return spool_give_up(errno);
    *region = (Region){budget, data, spool->size - CELL_PADDING, REGION_IN_FILE};
    budget->in_files += region->size;
    return true;
}

/* After a failure, the work that is being stopped gets memory to end in. */
static bool move_to_file(Region *region, gsize total)
{
    g_auto(Spool) spool = {0};
    Region moved = {.budget = region->budget};
    if (!spool_append(&spool, region->data, region->size) ||
        !spool_extend(&spool, total - region->size) || !region_map(&moved, &spool))
        return false;
    region_clear(region);
    *region = moved;
    return true;
}

/* Not on huge pages: they waste memory, and a virtual machine is slow to find them. */
static void *map_memory(gsize size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Grows a mapped block without copying it, where the system can. ThreadSanitizer cannot follow. */
static bool remap(Region *region, gsize size)
{
#if defined(MREMAP_MAYMOVE) && !defined(__SANITIZE_THREAD__)
    void *data =
        mremap(region->data, region->size + CELL_PADDING, size + CELL_PADDING, MREMAP_MAYMOVE);
    if (data != MAP_FAILED)
        *region = (Region){region->budget, data, size, REGION_MAPPED};
#endif
    return region->size == size;
}

void region_grow(Region *region, gsize size)
{
    Budget *budget = region->budget;
    gsize total = MAX(size, region->size + region->size / 2) + CELL_PADDING;
    if (total > LARGEST_ON_HEAP)
        total = (total + MAPPING_UNIT - 1) / MAPPING_UNIT * MAPPING_UNIT;
    Region grown = {budget, MAP_FAILED, total - CELL_PADDING, REGION_MAPPED};
    gsize held = region->home == REGION_IN_FILE ? 0 : region->size;
    if (!budget_claim(budget, grown.size - held)) {
        if (total > LEAST_IN_FILE && move_to_file(region, total))
            return;
        budget->used += grown.size - held;
    }
    if (total > LARGEST_ON_HEAP) {
        pager_make_room(grown.size - held);
        if (region->home == REGION_MAPPED && remap(region, grown.size))
            return;
        grown.data = map_memory(total);
    }
    if (grown.data == MAP_FAILED) {
        grown.home = REGION_ON_HEAP;
        grown.data = g_malloc0(total);
    }
    budget->used += held; /* which clearing gives back */
    if (region->data)
        memcpy(grown.data, region->data, region->size);
    region_clear(region);
    *region = grown;
}

void *region_reserve_all(Region *region, gsize size)
{
    region_reserve(region, size);
#ifdef MADV_POPULATE_WRITE
    if (region->home == REGION_MAPPED)
        madvise(region->data, size, MADV_POPULATE_WRITE);
#endif
    return region->data;
}

void *region_reserve_for_sweeps(Region *region, gsize size)
{
    if (size > MAX(region->size, LEAST_IN_FILE))
        move_to_file(region, size + CELL_PADDING);
    return region_reserve(region, size);
}

void region_shelve(Region *region)
{
    if (region->home != REGION_IN_FILE && region->size > LEAST_IN_FILE)
        move_to_file(region, region->size + CELL_PADDING);
}

void region_clear(Region *region)
{
    if (!region->data)
        return;
    if (region->home == REGION_IN_FILE)
        pager_unmap(region->data);
    else if (region->home == REGION_ON_HEAP)
        g_free(region->data);
    else
        munmap(region->data, region->size + CELL_PADDING);
    if (region->home == REGION_IN_FILE)
        region->budget->in_files -= region->size;
    else
        region->budget->used -= region->size;
    *region = (Region){.budget = region->budget};
}

/* The region lies at the start of its own room. */
void *block_new(Budget *budget, gsize size)
{
    Region region = {.budget = budget};
    Region *start = region_reserve(&region, sizeof region + size);
    *start = region;
    return start + 1;
}

void block_free(void *block)
{
    if (!block)
        return;
    Region region = ((Region *)block)[-1];
    region_clear(&region);
}
