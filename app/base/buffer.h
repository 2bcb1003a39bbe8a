/* The engine's growable blocks of memory, which all draw on one budget.
 *
 * Big blocks are mapped directly: they then grow without copying, and go back to the system when
 * cleared. Past the budget they are mapped from temporary files instead. */
#pragma once

#include "budget.h"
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
    BufferStorage home;
} Buffer;

void buffer_grow(Buffer *buffer, gsize size);

/* Makes room for `size` bytes and keeps the contents, which may move. New bytes are zero. */
static inline void *buffer_reserve(Buffer *buffer, gsize size)
{
    if (G_UNLIKELY(size > buffer->size || !buffer->data))
        buffer_grow(buffer, size);
    return buffer->data;
}

/* The same, for room that will all be used: fetching its pages in one go is far quicker. */
void *buffer_reserve_all(Buffer *buffer, gsize size);

/* The same, for when memory is short and the room will mostly be gone through in order. It comes
 * from a file, which leaves the memory to work that leaps about. */
void *buffer_reserve_in_file(Buffer *buffer, gsize size);

/* That, if the budget would miss so much; or else buffer_reserve. */
static inline void *buffer_reserve_sequential(Buffer *buffer, gsize size)
{
    return budget_would_miss(buffer->budget, size) ? buffer_reserve_in_file(buffer, size)
                                                   : buffer_reserve(buffer, size);
}

/* Moves a big one to a file, for the same reason. */
void buffer_spill(Buffer *buffer);

/* Makes an empty region a view of the spool, whose last CELL_PADDING bytes are the padding. It may
 * outlive the spool. */
bool buffer_map(Buffer *buffer, const TempFile *temp_file);

/* Leaves it empty and usable. */
void buffer_clear(Buffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

/* A region of a fixed size, known by its zeroed contents alone. For an array as long as a table. */
void *array_new(Budget *budget, gsize size);
void array_free(void *block); /* which may be NULL */

static inline void array_cleanup(void *variable)
{
    array_free(*(void **)variable);
}
#define AUTO_ARRAY __attribute__((cleanup(array_cleanup)))
