/* Growable blocks of memory that count against a budget. Whatever grows with a table lies in one.
 *
 * A small buffer is on the heap. A large one is mapped, so that it grows without being copied and
 * returns to the system when it is cleared. Past the budget, a buffer is mapped from a temporary
 * file. Loops over a buffer therefore call budget_trim.
 *
 * Reserving space never fails. If the temporary file fails, the buffer gets memory past the budget,
 * and the step is stopped through the budget's cancel token. */
#pragma once

#include "temp_file.h"

typedef enum {
    BUFFER_ON_HEAP,
    BUFFER_MAPPED,
    BUFFER_IN_FILE,
} BufferStorage;

/* Start from {.budget = ...}. CELL_PADDING bytes past `size` can be read. */
typedef struct {
    Budget *budget;
    void *data;
    gsize size;
    BufferStorage storage;
} Buffer;

/* The part of buffer_reserve that is not inline. */
void buffer_grow(Buffer *buffer, gsize size);

/* Makes the buffer at least `size` bytes long, and returns its data. The contents are kept but may
 * move. New bytes are zero. */
static inline void *buffer_reserve(Buffer *buffer, gsize size)
{
    if (G_UNLIKELY(size > buffer->size || !buffer->data))
        buffer_grow(buffer, size);
    return buffer->data;
}

/* Reserves space that will all be used. Its pages are fetched in one step, which is much faster. */
void *buffer_reserve_all(Buffer *buffer, gsize size);

/* Reserves space in a temporary file. That suits data that is read in order while memory is short,
 * since it leaves the memory to data that is accessed at random. */
void *buffer_reserve_in_file(Buffer *buffer, gsize size);

/* Reserves space for data that is read in order. It is in a temporary file if it would take a large
 * part of the budget, and in memory otherwise. */
static inline void *buffer_reserve_sequential(Buffer *buffer, gsize size)
{
    return budget_prefers_file(buffer->budget, size) ? buffer_reserve_in_file(buffer, size)
                                                     : buffer_reserve(buffer, size);
}

/* Copies data into reserved space. Unlike memcpy, it trims the budget during a long copy. */
void buffer_write(Buffer *buffer, gsize offset, const void *data, gsize size);

/* Appends the buffer's first `size` bytes to a temporary file. A failure stops the step. */
bool buffer_save(const Buffer *buffer, gsize size, TempFile *file);

/* Moves the contents to a temporary file, unless the buffer is small. */
void buffer_spill(Buffer *buffer);

/* Makes an empty buffer a view of a temporary file, whose last CELL_PADDING bytes are the padding.
 * The buffer may outlive the TempFile. A failure stops the step. */
bool buffer_map(Buffer *buffer, const TempFile *file);

/* Leaves the buffer empty and usable. */
void buffer_clear(Buffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

/* Returns zeroed memory of a fixed size that counts against the budget, as a buffer does. */
void *array_new(Budget *budget, gsize size);
void array_free(void *array); /* which may be NULL */

static inline void array_cleanup(void *variable)
{
    array_free(*(void **)variable);
}
#define AUTO_ARRAY __attribute__((cleanup(array_cleanup)))
