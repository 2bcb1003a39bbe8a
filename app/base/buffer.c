#include "buffer.h"

#include "cell.h"
#include "pager.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    MAPPING_UNIT = 64 << 10, /* a multiple of any page size */
    LARGEST_ON_HEAP = 128 << 10,
    MIN_IN_FILE = 16 << 10,
};

bool buffer_map(Buffer *buffer, const TempFile *temp_file)
{
    Budget *budget = buffer->budget;
    void *data = pager_map(temp_file->file, temp_file->size, budget);
    if (!data)
        return temp_file_fail(temp_file, errno);
    *buffer = (Buffer){budget, data, temp_file->size - CELL_PADDING, BUFFER_IN_FILE};
    budget->in_files += buffer->size;
    return true;
}

/* After a failure, the work that is being stopped gets memory to end in. */
static bool move_to_file(Buffer *buffer, gsize total)
{
    g_auto(TempFile) temp_file = {.budget = buffer->budget};
    Buffer moved = {.budget = buffer->budget};
    if (!temp_file_append(&temp_file, buffer->data, buffer->size) ||
        !temp_file_extend(&temp_file, total - buffer->size) || !buffer_map(&moved, &temp_file))
        return false;
    buffer_clear(buffer);
    *buffer = moved;
    return true;
}

/* Not on huge pages: they waste memory, and a virtual machine is slow to find them. */
static void *map_memory(gsize size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Grows a mapped block without copying it, where the system can. ThreadSanitizer cannot follow. */
static bool remap(Buffer *buffer, gsize size)
{
#if defined(MREMAP_MAYMOVE) && !defined(__SANITIZE_THREAD__)
    void *data =
        mremap(buffer->data, buffer->size + CELL_PADDING, size + CELL_PADDING, MREMAP_MAYMOVE);
    if (data != MAP_FAILED)
        *buffer = (Buffer){buffer->budget, data, size, BUFFER_MAPPED};
#endif
    return buffer->size == size;
}

void buffer_grow(Buffer *buffer, gsize size)
{
    Budget *budget = buffer->budget;
    gsize total = MAX(size, buffer->size + buffer->size / 2) + CELL_PADDING;
    if (total > LARGEST_ON_HEAP)
        total = (total + MAPPING_UNIT - 1) / MAPPING_UNIT * MAPPING_UNIT;
    Buffer grown = {budget, MAP_FAILED, total - CELL_PADDING, BUFFER_MAPPED};
    gsize held = buffer->home == BUFFER_IN_FILE ? 0 : buffer->size;
    if (!budget_claim(budget, grown.size - held)) {
        if (total > MIN_IN_FILE && move_to_file(buffer, total))
            return;
        budget->used += grown.size - held;
    }
    if (total > LARGEST_ON_HEAP) {
        pager_make_room(grown.size - held);
        if (buffer->home == BUFFER_MAPPED && remap(buffer, grown.size))
            return;
        grown.data = map_memory(total);
    }
    if (grown.data == MAP_FAILED) {
        grown.home = BUFFER_ON_HEAP;
        grown.data = g_malloc0(total);
    }
    budget->used += held; /* which clearing gives back */
    if (buffer->data)
        memcpy(grown.data, buffer->data, buffer->size);
    buffer_clear(buffer);
    *buffer = grown;
}

void *buffer_reserve_all(Buffer *buffer, gsize size)
{
    buffer_reserve(buffer, size);
#ifdef MADV_POPULATE_WRITE
    if (buffer->home == BUFFER_MAPPED)
        madvise(buffer->data, size, MADV_POPULATE_WRITE);
#endif
    return buffer->data;
}

void *buffer_reserve_in_file(Buffer *buffer, gsize size)
{
    if (size > MAX(buffer->size, MIN_IN_FILE))
        move_to_file(buffer, size + CELL_PADDING);
    return buffer_reserve(buffer, size);
}

void buffer_spill(Buffer *buffer)
{
    if (buffer->home != BUFFER_IN_FILE && buffer->size > MIN_IN_FILE)
        move_to_file(buffer, buffer->size + CELL_PADDING);
}

void buffer_clear(Buffer *buffer)
{
    if (!buffer->data)
        return;
    if (buffer->home == BUFFER_IN_FILE)
        pager_unmap(buffer->data);
    else if (buffer->home == BUFFER_ON_HEAP)
        g_free(buffer->data);
    else
        munmap(buffer->data, buffer->size + CELL_PADDING);
    if (buffer->home == BUFFER_IN_FILE)
        buffer->budget->in_files -= buffer->size;
    else
        buffer->budget->used -= buffer->size;
    *buffer = (Buffer){.budget = buffer->budget};
}

/* The region lies at the start of its own room. */
void *array_new(Budget *budget, gsize size)
{
    Buffer buffer = {.budget = budget};
    Buffer *start = buffer_reserve(&buffer, sizeof buffer + size);
    *start = buffer;
    return start + 1;
}

void array_free(void *block)
{
    if (!block)
        return;
    Buffer buffer = ((Buffer *)block)[-1];
    buffer_clear(&buffer);
}
