#include "discover.h"

#include "discover/search.h"
#include "store/table_cache.h"

typedef struct {
    const Session *session;
    const DiscoveryScope *scope;
    guint64 run;
    const Snapshot *current;
} Discovery;

static void warn_of_size(void *context)
{
    const Discovery *discovery = context;
    session_notice(
        discovery->session,
        "%s: this search looks like taking long. Ctrl-C leaves earlier results as they were.\n"
        "  A lower --max-columns bounds it%s.",
        discovery->current->title,
        discovery->scope->strength < 1 ? ", and --strength 1 is much quicker" : "");
}

/* A declared key leads the list even if it is too wide, not minimal, or broken. Returns what was
 * measured for that, or NULL. */
static Constraint *add_declared_key(GArray *keys, const TableFacts *facts, const CodedTable *table,
                                    Budget *budget)
{
    const ColumnList *declared = facts->declared_key;
    if (!declared || facts->primary_key != declared)
        return NULL;
    Constraint *measured =
        search_test(table, declared->columns, declared->count, NO_DEPENDENT, budget);
    for (guint i = 0; i < declared->count; i++)
        measured->columns[i] = (guint16)declared->columns[i];
    g_array_prepend_vals(keys, &(RankedConstraint){.constraint = measured}, 1);
    return measured;
}

/* Keys are always needed: they tell which dependencies are informative, and what may be referred
 * to. */
static bool search_table(Discovery *discovery, TableCache *cache, const CachedTable *table,
                         GError **error)
{
    const Session *session = discovery->session;
    const DiscoveryScope *scope = discovery->scope;
    const LoadedTable *loaded = table->loaded;
    discovery->current = loaded->snapshot;
    if (!table_cache_load(cache, table, NULL, error))
        return false;
    g_autofree Codes *columns = table_codes(loaded);
    SearchSettings settings = {scope->max_columns,
                               scope->strength,
                               true,
                               scope->finds[DISCOVER_DEPENDENCIES],
                               session->threads,
                               session->budget,
                               &session->progress,
                               warn_of_size,
                               discovery};
    CodedTable coded = {columns, loaded->column_count, loaded->snapshot->row_count};
    g_autoptr(Constraints) found = search_run(&coded, &settings, error);
    if (!found) {
        error_locate(error, loaded->snapshot->title);
        return false;
    }
    session->progress.report(session->progress.context, (Advance){.stage = "saving"});
    DiscoveryWriter writer = table_cache_writer(table);
    g_autoptr(GArray) keys = score_rank_keys(table->facts, found);
    if (scope->finds[DISCOVER_KEYS]) {
        Constraint *declared = add_declared_key(keys, table->facts, &coded, session->budget);
        discoveries_store_keys(&writer, keys);
        g_free(declared);
        discoveries_note_search(&writer, DISCOVER_KEYS, scope, discovery->run, true);
    }
    if (scope->finds[DISCOVER_DEPENDENCIES]) {
        g_autoptr(GArray) dependencies =
            score_rank_dependencies(table->facts, found, scope->strength);
        discoveries_store_dependencies(&writer, dependencies);
        discoveries_note_search(&writer, DISCOVER_DEPENDENCIES, scope, discovery->run, true);
    }
    return sql_check(writer.sql, error);
}

static bool search_among(Discovery *discovery, const GPtrArray *snapshots, GError **error)
{
    const Session *session = discovery->session;
    const DiscoveryScope *scope = discovery->scope;
    Sql *sql = &session->workbench->sql;
    discovery->run = discoveries_next_run(sql);
    g_autoptr(TableCache) cache = table_cache_new(session, snapshots, scope->strength, error);
    for (guint i = 0; cache && i < cache->count; i++)
        if (!search_table(discovery, cache, &cache->tables[i], error))
            return false;
    if (!cache || !scope->finds[DISCOVER_INCLUSIONS])
        return cache;
    discoveries_forget_inclusions(sql, snapshots);
    bool is_complete = true;
    if (!table_cache_find_inclusions(cache, scope->strength, &is_complete, error))
        return false;
    for (guint i = 0; i < cache->count; i++) {
        DiscoveryWriter writer = table_cache_writer(&cache->tables[i]);
        discoveries_note_search(&writer, DISCOVER_INCLUSIONS, scope, discovery->run, is_complete);
    }
    return true;
}

bool discover(const Session *session, const GPtrArray *snapshots, const DiscoveryScope *scope,
              GError **error)
{
    Discovery discovery = {session, scope, 0, NULL};
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < snapshots->len; i++) {
        g_autoptr(GError) doubt = NULL;
        if (snapshot_check_whole(snapshots->pdata[i], &doubt))
            g_ptr_array_add(waiting, snapshots->pdata[i]);
        else
            session_notice(session, "%s It was passed over.", doubt->message);
    }
    if (!waiting->len)
        return fail(error, "there are only samples to search.");
    workbench_begin(session->workbench);
    bool ok = true;
    while (ok && waiting->len) {
        g_autoptr(GPtrArray) round = snapshots_take_round(waiting);
        ok = search_among(&discovery, round, error);
    }
    return workbench_end(session->workbench, ok, error);
}
