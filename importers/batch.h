/* Some consecutive rows from a source, stored column by column. */
#pragma once

#include "base/cell.h"

enum {
    MAX_BATCH_BYTES = 4 << 20,
    OUTSIZE_BYTES = 2 * MAX_BATCH_BYTES,
};

/* An input line that is neither header, data nor blank. */
typedef struct {
    guint64 line;
    char *reason;
    GString *text;
    bool is_rejected; /* it should have been data; otherwise it is an ignored line, like a title */
} Skipped;

typedef struct {
    guint column_count;
    gsize capacity;  /* in rows */
    gsize max_bytes; /* the batch is full at this `byte_count`; MAX_BATCH_BYTES by default */
    gsize row_count;
    gsize byte_count; /* of input, roughly */
    Cell *cells;
    GArray *skipped;    /* of Skipped */
    GPtrArray *buffers; /* of GBytes: what the cells point into */
    GBytes *last_held;
    char *spare; /* the unused end of the newest buffer of its own */
    gsize spare_size;
} Batch;

/* A capacity that keeps a batch of this width in the cache. */
gsize batch_suitable_rows(guint column_count);

Batch *batch_new(guint column_count, gsize capacity);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

void batch_reset(Batch *batch);

static inline bool batch_is_full(const Batch *batch)
{
    return batch->row_count == batch->capacity || batch->byte_count >= batch->max_bytes;
}

/* Whether the batch holds a huge record. Its memory should then not be kept for the next batch. */
static inline bool batch_is_outsize(const Batch *batch)
{
    return batch->byte_count > OUTSIZE_BYTES;
}

static inline Cell *batch_column(const Batch *batch, guint column)
{
    return batch->cells + column * batch->capacity;
}

/* Keeps a reader's buffer alive until the batch is reset. */
static inline void batch_hold(Batch *batch, GBytes *buffer)
{
    if (G_UNLIKELY(batch->last_held != buffer))
        g_ptr_array_add(batch->buffers, batch->last_held = g_bytes_ref(buffer));
}

/* Allocates space, followed by CELL_PADDING, for text that is not in a reader's buffer. */
char *batch_allocate(Batch *batch, gsize size);
Cell batch_copy(Batch *batch, Text text, bool is_literal);

/* Records a line that is not a row. The text and the reason are copied. */
void batch_skip(Batch *batch, guint64 line, Text text, const char *reason, bool is_rejected);

/* Takes over the buffers of huge records, except the one in which `kept` lies. */
void batch_take_outsize(Batch *batch, Batch *from, const char *kept);
