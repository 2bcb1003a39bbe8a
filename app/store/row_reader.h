/* A stored snapshot as a source. */
#pragma once

#include "base/row_set.h"
#include "importers/source.h"
#include "snapshot.h"

/* Start from {0}, which is all of it. */
typedef struct {
    const guint *columns; /* ascending */
    guint column_count;
    const RowSet *rows;
} Excerpt;

/* The rows must have been committed. Reading leaves the connection free for another thread. */
Source *row_reader_open(Sql *sql, const Snapshot *snapshot, Excerpt excerpt, GError **error);
