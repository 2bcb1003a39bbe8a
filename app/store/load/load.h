/* Feeds sources to the engine and, side by side with it, to a snapshot. */
#pragma once

#include "importers/source.h"
#include "profile/profiler.h"
#include "store/row_writer.h"
#include "store/snapshot.h"

typedef struct {
    Profiler *profiler;
    guint column_count;
    Sql *sql;                 /* of the snapshot */
    const Snapshot *snapshot; /* gets the skipped lines and null markers; NULL if it has them */
    RowWriter *writer;        /* NULL to keep no rows */
    const char *const *null_markers; /* NULL leaves them to each source */
    guint threads;
    gsize batch_rows; /* 0 suits them to the width */
    const Progress *progress;
    const CancelToken *cancel;
    guint64 row_count; /* so far */
} Load;

/* Adds all of a source's rows. `columns` says which of its columns each of the load's is, with -1
 * for one that it lacks; NULL says that they are the same. `title` names it in the skipped lines.
 */
bool load_add(Load *load, Source *source, const int *columns, const char *title, GError **error);
