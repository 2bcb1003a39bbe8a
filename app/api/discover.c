#include "discover.h"

#include "discover/inclusions.h"
#include "discover/search.h"

typedef struct {
    const Session *session;
    const Scope *scope;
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
static Constraint *add_declared_key(GArray *keys, const Outline *outline, const CodedTable *table,
                                    Budget *budget)
{
    const ColumnList *declared = outline->declared_key;
    if (!declared || outline->primary_key != declared)
        return NULL;
    Constraint *measured =
        search_test(table, declared->columns, declared->count, NO_DEPENDENT, budget);
    for (guint i = 0; i < declared->count; i++)
        measured->columns[i] = (guint16)declared->columns[i];
    g_array_prepend_vals(keys, &(Ranked){.constraint = measured}, 1);
    return measured;
}

/* Keys are always needed: they tell which dependencies are informative, and what may be referred
 * to. */
static bool search_table(Discovery *discovery, Shelf *shelf, const Shelved *table, GError **error)
{
    const Session *session = discovery->session;
    const Scope *scope = discovery->scope;
    const Frame *frame = table->frame;
    discovery->current = frame->snapshot;
    if (!shelf_load(shelf, table, NULL, error))
        return false;
    g_autofree Codes *columns = frame_codes(frame);
    SearchSettings settings = {scope->max_columns,
                               scope->strength,
                               true,
                               scope->seeks[SEEK_DEPENDENCIES],
                               session->threads,
                               session->budget,
                               &session->progress,
                               warn_of_size,
                               discovery};
    CodedTable coded = {columns, frame->column_count, frame->snapshot->row_count};
    g_autoptr(Constraints) found = search_run(&coded, &settings, error);
    if (!found) {
        error_locate(error, frame->snapshot->title);
        return false;
    }
    session->progress.report(session->progress.context, (Advance){.stage = "saving"});
    Ledger ledger = shelf_ledger(table);
    g_autoptr(GArray) keys = merit_rank_keys(table->outline, found);
    if (scope->seeks[SEEK_KEYS]) {
        Constraint *declared = add_declared_key(keys, table->outline, &coded, session->budget);
        discoveries_store_keys(&ledger, keys);
        g_free(declared);
        discoveries_note_search(&ledger, SEEK_KEYS, scope, discovery->run, true);
    }
    if (scope->seeks[SEEK_DEPENDENCIES]) {
        g_autoptr(GArray) dependencies =
            merit_rank_dependencies(table->outline, found, scope->strength);
        discoveries_store_dependencies(&ledger, dependencies);
        discoveries_note_search(&ledger, SEEK_DEPENDENCIES, scope, discovery->run, true);
    }
    return sql_check(ledger.sql, error);
}

static bool search_among(Discovery *discovery, const GPtrArray *snapshots, GError **error)
{
    const Session *session = discovery->session;
    const Scope *scope = discovery->scope;
    Sql *sql = &session->workbench->sql;
    discovery->run = discoveries_next_run(sql);
    g_autoptr(Shelf) shelf = shelf_new(session, snapshots, scope->strength, error);
    for (guint i = 0; shelf && i < shelf->count; i++)
        if (!search_table(discovery, shelf, &shelf->tables[i], error))
            return false;
    if (!shelf || !scope->seeks[SEEK_INCLUSIONS])
        return shelf;
    discoveries_forget_inclusions(sql, snapshots);
    bool is_complete = true;
    if (!inclusions_find(shelf, scope->strength, &is_complete, error))
        return false;
    for (guint i = 0; i < shelf->count; i++) {
        Ledger ledger = shelf_ledger(&shelf->tables[i]);
        discoveries_note_search(&ledger, SEEK_INCLUSIONS, scope, discovery->run, is_complete);
    }
    return true;
}

bool discover(const Session *session, const GPtrArray *snapshots, const Scope *scope,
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
    bool is_well = true;
    while (is_well && waiting->len) {
        g_autoptr(GPtrArray) round = snapshots_take_round(waiting);
        is_well = search_among(&discovery, round, error);
    }
    return workbench_end(session->workbench, is_well, error);
}
