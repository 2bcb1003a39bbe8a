/* Reads a snapshot's stored rows as a Source. */
#pragma once

#include "base/row_set.h"
#include "importers/source.h"
#include "snapshot.h"

/* The part of a snapshot to read. {0} means all of it. */
typedef struct {
    const guint *columns; /* indexes in ascending order, or NULL for all */
    guint column_count;
    const RowSet *rows; /* NULL for all */
} RowExcerpt;

/* Call it inside a transaction that lasts as long as the source. The rows must have been committed
 * before that. Reading does not use the connection, so another thread may. */
Source *row_reader_open(Sql *sql, const Snapshot *snapshot, RowExcerpt excerpt, GError **error);
