#include "region.h"

#include "values/cell.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAPPING_UNIT = 64 << 10, /* a multiple of any page size */
    LARGEST_ON_HEAP = 128 << 10,
};

gsize budget_default_limit(void)
{
    return (gsize)sysconf(_SC_PHYS_PAGES) / 2 * (gsize)sysconf(_SC_PAGESIZE);
}

static void *map_file(gsize size)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("assay-XXXXXX", &path, NULL);
    if (file < 0)
        return MAP_FAILED;
    g_unlink(path);
    /* Claiming the space now keeps a full disk from becoming a signal later. */
    void *data = posix_fallocate(file, 0, (off_t)size) == 0
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    g_close(file, NULL);
    return data;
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
    if (data != MAP_FAILED) {
        region->budget->used += size - region->size;
        *region = (Region){region->budget, data, size, REGION_MAPPED};
    }
#endif
    return region->size == size;
}

void region_grow(Region *region, gsize size)
{
    gsize total = MAX(size, region->size + region->size / 2) + CELL_PADDING;
    Region grown = {.budget = region->budget, .data = MAP_FAILED};
    if (total > LARGEST_ON_HEAP) {
        total = (total + MAPPING_UNIT - 1) / MAPPING_UNIT * MAPPING_UNIT;
        bool is_affordable = region->budget->used + total - region->size <= region->budget->limit;
        if (is_affordable && region->home == REGION_MAPPED && remap(region, total - CELL_PADDING))
            return;
        grown.home = is_affordable ? REGION_MAPPED : REGION_IN_FILE;
        grown.data = is_affordable ? map_memory(total) : map_file(total);
    }
    if (grown.data == MAP_FAILED) {
        grown.home = REGION_ON_HEAP;
        grown.data = g_malloc0(total);
    }
    grown.size = total - CELL_PADDING;
    if (grown.home != REGION_IN_FILE)
        region->budget->used += grown.size;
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

void region_clear(Region *region)
{
    if (!region->data)
        return;
    if (region->home == REGION_ON_HEAP)
        g_free(region->data);
    else
        munmap(region->data, region->size + CELL_PADDING);
    if (region->home != REGION_IN_FILE)
        region->budget->used -= region->size;
    *region = (Region){.budget = region->budget};
}
