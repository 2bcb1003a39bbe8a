/* Turns a text source's null markers into nulls, and counts them. */
#pragma once

#include "base/cell.h"

#include <stdatomic.h>

typedef struct {
    const char *const *markers;
    guint marker_count;
    bool applies_to_literals;
    guint32 lengths[256];         /* by first byte, a bit for each length worth a closer look */
    atomic_uint_fast64_t *counts; /* by column, then by marker */
} NullMarkers;

/* Borrows the list. */
void null_markers_init(NullMarkers *nulls, const char *const *markers, bool applies_to_literals,
                       guint column_count);
void null_markers_clear(NullMarkers *nulls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NullMarkers, null_markers_clear)

/* Also reads a lone NUL as the empty text, as bcp means it. May run on several threads. */
void null_markers_apply(NullMarkers *nulls, guint column, Cell *cells, gsize count);

static inline guint64 null_markers_count(const NullMarkers *nulls, guint column, guint marker)
{
    return nulls->counts[column * nulls->marker_count + marker];
}
