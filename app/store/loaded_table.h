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
    ColumnType *column_types;
    bool *is_wanted;                 /* by column: the next loaded_table_load is to bring it */
    EncodedColumn **encoded_columns; /* by column; NULL until it is loaded */
} LoadedTable;

/* Fails if the snapshot has no rows. */
LoadedTable *loaded_table_new(const Session *session, guint64 snapshot_id, GError **error);
void loaded_table_free(LoadedTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoadedTable, loaded_table_free)

/* Work for the caller's thread, which has the connection to itself while the others load. */
typedef struct {
    void (*run)(void *context);
    void *context;
} SideTask;

/* Loads all wanted columns in one scan, in the open transaction if there is one. `side_task` may be
 * NULL. */
bool loaded_table_load(LoadedTable *table, const SideTask *side_task, GError **error);

void loaded_table_want(LoadedTable *table, const ColumnList *columns);
void loaded_table_unload(LoadedTable *table);

/* Its cells as they are stored, in the open transaction. */
Source *loaded_table_open_rows(const LoadedTable *table, Excerpt excerpt, GError **error);

/* By column, the values of those that are loaded. Free the array with g_free. */
Codes *table_codes(const LoadedTable *table);
