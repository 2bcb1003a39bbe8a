#include "buffer.h"

#include "cell.h"
#include "os.h"

enum {
    MAPPING_UNIT = 64 << 10, /* a multiple of any page size */
    MAX_ON_HEAP = 128 << 10,
    MIN_IN_FILE = 16 << 10,
    COPY_SIZE = 1 << 20,
};

bool buffer_map(Buffer *buffer, const TempFile *file)
{
    void *data = budget_map_file(buffer->budget, file->descriptor, file->size);
    if (data)
        *buffer = (Buffer){buffer->budget, data, file->size - CELL_PADDING, BUFFER_IN_FILE};
    return data;
}

void buffer_write(Buffer *buffer, gsize offset, const void *data, gsize size)
{
    for (gsize done = 0; done < size; done += COPY_SIZE) {
        budget_trim(buffer->budget);
        memcpy((char *)buffer->data + offset + done, (const char *)data + done,
               MIN(size - done, COPY_SIZE));
    }
}

bool buffer_save(const Buffer *buffer, gsize size, TempFile *file)
{
    for (gsize done = 0; done < size; done += COPY_SIZE) {
        budget_trim(buffer->budget);
        if (!temp_file_append(file, (char *)buffer->data + done, MIN(size - done, COPY_SIZE)))
            return false;
    }
    return true;
}

/* `total` includes the padding. A failure leaves the buffer as it was. */
static bool move_to_file(Buffer *buffer, gsize total)
{
    g_auto(TempFile) file = {.budget = buffer->budget};
    Buffer moved = {.budget = buffer->budget};
    if (!buffer_save(buffer, buffer->size, &file) ||
        !temp_file_extend(&file, total - buffer->size) || !buffer_map(&moved, &file))
        return false;
    buffer_clear(buffer);
    *buffer = moved;
    return true;
}

/* Frees the data without changing what the budget counts as used. */
static void free_data(const Buffer *buffer)
{
    if (buffer->storage == BUFFER_IN_FILE)
        budget_unmap_file(buffer->budget, buffer->data);
    else if (buffer->storage == BUFFER_MAPPED)
        os_unmap(buffer->data, buffer->size + CELL_PADDING);
    else
        g_free(buffer->data);
}

static gsize size_in_memory(const Buffer *buffer)
{
    return buffer->storage == BUFFER_IN_FILE ? 0 : buffer->size;
}

/* `total` includes the padding. The caller has counted the growth against the budget. */
static void grow_in_memory(Buffer *buffer, gsize total)
{
    Buffer grown = {buffer->budget, NULL, total - CELL_PADDING, BUFFER_MAPPED};
    if (buffer->storage == BUFFER_MAPPED)
        grown.data = os_remap_memory(buffer->data, buffer->size + CELL_PADDING, total);
    if (!grown.data) {
        if (total <= MAX_ON_HEAP || !(grown.data = os_map_memory(total))) {
            grown.storage = BUFFER_ON_HEAP;
            grown.data = g_malloc0(total);
        }
        if (buffer->data)
            buffer_write(&grown, 0, buffer->data, buffer->size);
        free_data(buffer);
    }
    *buffer = grown;
}

void buffer_grow(Buffer *buffer, gsize size)
{
    Budget *budget = buffer->budget;
    gsize total = MAX(size, buffer->size + buffer->size / 2) + CELL_PADDING;
    if (total > MAX_ON_HEAP)
        total = (total + MAPPING_UNIT - 1) / MAPPING_UNIT * MAPPING_UNIT;
    gsize growth = total - CELL_PADDING - size_in_memory(buffer);
    if (!budget_claim(budget, growth)) {
        if (total > MIN_IN_FILE && move_to_file(buffer, total))
            return;
        budget->used += growth;
    }
    if (total > MAX_ON_HEAP)
        budget_trim_for(budget, growth);
    grow_in_memory(buffer, total);
}

void *buffer_reserve_all(Buffer *buffer, gsize size)
{
    buffer_reserve(buffer, size);
    if (buffer->storage == BUFFER_MAPPED)
        os_populate_memory(buffer->data, size);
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
    if (size_in_memory(buffer) > MIN_IN_FILE)
        move_to_file(buffer, buffer->size + CELL_PADDING);
}

void buffer_clear(Buffer *buffer)
{
    if (!buffer->data)
        return;
    free_data(buffer);
    buffer->budget->used -= size_in_memory(buffer);
    *buffer = (Buffer){.budget = buffer->budget};
}

/* The Buffer that owns an array is stored just before it. */
void *array_new(Budget *budget, gsize size)
{
    Buffer buffer = {.budget = budget};
    Buffer *start = buffer_reserve(&buffer, sizeof buffer + size);
    *start = buffer;
    return start + 1;
}

void array_free(void *array)
{
    if (!array)
        return;
    Buffer buffer = ((Buffer *)array)[-1];
    buffer_clear(&buffer);
}
