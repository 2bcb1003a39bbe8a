/* A profiled snapshot's columns, brought back into memory as they are asked for. */
#pragma once

#include "base/row_set.h"
#include "discover/outline.h"
#include "row_reader.h"
#include "session.h"
#include "table/encoded_column.h"

typedef struct {
    const Session *session;
    Snapshot *snapshot;
    guint column_count;
    GStrv names;
    Comparison comparison; /* the most lenient of its columns' */
    Meaning *meanings;
    bool *is_wanted;           /* by column: the next frame_load is to bring it */
    Dictionary **dictionaries; /* by column; NULL until it is loaded */
} Frame;

/* Fails if the snapshot has no rows. */
Frame *frame_new(const Session *session, guint64 snapshot_id, GError **error);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

/* Work for the caller's thread, which has the connection to itself while the others load. */
typedef struct {
    void (*run)(void *context);
    void *context;
} SideTask;

/* Loads all wanted columns in one scan, in the open transaction if there is one. `side_task` may be
 * NULL. */
bool frame_load(Frame *frame, const SideTask *side_task, GError **error);

void frame_want(Frame *frame, const ColumnList *columns);
void frame_unload(Frame *frame);

/* Its cells as they are stored, in the open transaction. */
Source *frame_open_rows(const Frame *frame, Excerpt excerpt, GError **error);

/* By column, the values of those that are loaded. Free the array with g_free. */
Codes *frame_codes(const Frame *frame);
