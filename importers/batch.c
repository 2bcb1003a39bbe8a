#include "batch.h"

enum {
    BATCH_CELLS = 1 << 14,
    MIN_BATCH_ROWS = 1024, /* with fewer, a wide table would spend its time changing columns */
    MAX_BATCH_CELLS = 1 << 19,
    SPARE_BYTES = 64 << 10,
};

static void clear_skipped(void *item)
{
    Skipped *skipped = item;
    g_free(skipped->reason);
    g_string_free(skipped->text, true);
}

gsize batch_suitable_rows(guint column_count)
{
    gsize rows = MAX(BATCH_CELLS / column_count, MIN_BATCH_ROWS);
    /* An odd count of cache lines per column keeps the cells of one row from competing for the same
     * cache sets. */
    return MIN(rows, MAX_BATCH_CELLS / column_count) / 8 * 8 + 4;
}

Batch *batch_new(guint column_count, gsize capacity)
{
    Batch *batch = g_new0(Batch, 1);
    batch->column_count = column_count;
    batch->capacity = capacity;
    batch->max_bytes = MAX_BATCH_BYTES;
    batch->cells = g_new(Cell, column_count * batch->capacity);
    batch->skipped = g_array_new(false, false, sizeof(Skipped));
    g_array_set_clear_func(batch->skipped, clear_skipped);
    batch->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return batch;
}

void batch_free(Batch *batch)
{
    g_free(batch->cells);
    g_array_unref(batch->skipped);
    g_ptr_array_unref(batch->buffers);
    g_free(batch);
}

void batch_reset(Batch *batch)
{
    g_array_set_size(batch->skipped, 0);
    g_ptr_array_set_size(batch->buffers, 0);
    batch->row_count = batch->byte_count = batch->spare_size = 0;
    batch->last_held = NULL;
    batch->spare = NULL;
}

char *batch_allocate(Batch *batch, gsize size)
{
    if (size >= batch->spare_size) {
        batch->spare_size = MAX(size, SPARE_BYTES);
        batch->spare = g_malloc(batch->spare_size + CELL_PADDING);
        g_ptr_array_add(batch->buffers, g_bytes_new_take(batch->spare, batch->spare_size));
    }
    batch->spare += size;
    batch->spare_size -= size;
    return batch->spare - size;
}

Cell batch_copy(Batch *batch, Text text, bool is_literal)
{
    char *copy = memcpy(batch_allocate(batch, text.length), text.bytes, text.length);
    return (Cell){copy, (guint32)text.length, is_literal};
}

void batch_skip(Batch *batch, guint64 line, Text text, const char *reason, bool is_rejected)
{
    Skipped skipped = {line, g_strdup(reason), text_copy(text), is_rejected};
    g_array_append_val(batch->skipped, skipped);
}

void batch_take_outsize(Batch *batch, Batch *from, const char *kept)
{
    for (guint i = from->buffers->len; i-- > 0;) {
        gsize size = 0;
        const char *data = g_bytes_get_data(from->buffers->pdata[i], &size);
        if (size > OUTSIZE_BYTES && (guintptr)kept - (guintptr)data > size)
            g_ptr_array_add(batch->buffers, g_ptr_array_steal_index(from->buffers, i));
    }
    from->last_held = NULL;
}
