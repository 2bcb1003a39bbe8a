/* Turns a text source's null markers, such as NULL or \N, into nulls, and counts them. */
#pragma once

#include "base/cell.h"

#include <stdatomic.h>

typedef struct {
    const char *const *markers;
    guint marker_count;
    bool matches_quoted;
    guint32 lengths[256];         /* by first byte: a bit for each length that a marker has */
    atomic_uint_fast64_t *counts; /* by column, then by marker */
} NullMarkers;

/* Borrows the markers. A quoted cell can be a marker only if `matches_quoted` is set. */
void null_markers_init(NullMarkers *nulls, const char *const *markers, bool matches_quoted,
                       guint column_count);
void null_markers_clear(NullMarkers *nulls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NullMarkers, null_markers_clear)

/* Replaces the markers among a column's cells. It also turns a single NUL byte into the empty text,
 * since bcp writes that so. Several threads may call it at once. */
void null_markers_apply(NullMarkers *nulls, guint column, Cell *cells, gsize count);

static inline guint64 null_markers_count(const NullMarkers *nulls, guint column, guint marker)
{
    return nulls->counts[column * nulls->marker_count + marker];
}
