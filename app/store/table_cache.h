/* The tables of one discovery. Their columns stay in memory for as long as there is room. */
#pragma once

#include "discoveries.h"
#include "loaded_table.h"

typedef struct {
    LoadedTable *loaded;
    TableFacts *facts;
} CachedTable;

typedef struct {
    const Session *session;
    guint count;
    CachedTable tables[];
} TableCache;

/* `snapshots` must have rows and profiles. */
TableCache *table_cache_new(const Session *session, const GPtrArray *snapshots, double strength,
                            GError **error);
void table_cache_free(TableCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableCache, table_cache_free)

/* Loads some columns of a table, or for NULL all, and may unload any other table's to make room. */
bool table_cache_load(TableCache *cache, const CachedTable *table, const ColumnList *columns,
                      GError **error);

static inline DiscoveryWriter table_cache_writer(const CachedTable *table)
{
    const LoadedTable *loaded = table->loaded;
    return (DiscoveryWriter){&loaded->session->workbench->sql, loaded->snapshot->id, table->facts,
                             loaded->encoded_columns};
}
