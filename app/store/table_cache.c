#include "table_cache.h"

#include "outlines.h"

#define MAX_KEPT_BYTES ((gsize)1 << 30)

TableCache *table_cache_new(const Session *session, const GPtrArray *snapshots, double strength,
                            GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(TableCache) cache = g_malloc0(sizeof *cache + sizeof(CachedTable) * snapshots->len);
    cache->session = session;
    while (cache->count < snapshots->len) {
        const Snapshot *snapshot = snapshots->pdata[cache->count];
        LoadedTable *loaded = snapshot_check_whole(snapshot, error)
                                  ? loaded_table_new(session, snapshot->id, error)
                                  : NULL;
        if (!loaded)
            return NULL;
        cache->tables[cache->count++] = (CachedTable){
            loaded, table_facts_load(sql, loaded->snapshot, loaded->comparison, strength)};
    }
    return sql_check(sql, error) ? g_steal_pointer(&cache) : NULL;
}

void table_cache_free(TableCache *cache)
{
    for (guint i = 0; i < cache->count; i++) {
        loaded_table_free(cache->tables[i].loaded);
        table_facts_free(cache->tables[i].facts);
    }
    g_free(cache);
}

static bool is_crowded(const Budget *budget)
{
    return budget->used + budget->in_files > MIN(budget->limit / 4, MAX_KEPT_BYTES);
}

bool table_cache_load(TableCache *cache, const CachedTable *table, const ColumnList *columns,
                      GError **error)
{
    LoadedTable *loaded = table->loaded;
    bool is_loaded = true;
    for (guint i = 0; i < (columns ? columns->count : loaded->column_count); i++) {
        guint column = columns ? columns->columns[i] : i;
        loaded->is_wanted[column] = true;
        is_loaded &= loaded->encoded_columns[column] != NULL;
    }
    for (guint i = 0; !is_loaded && i < cache->count && is_crowded(cache->session->budget); i++)
        if (cache->tables[i].loaded != loaded)
            loaded_table_unload(cache->tables[i].loaded);
    return is_loaded || loaded_table_load(loaded, NULL, error);
}
