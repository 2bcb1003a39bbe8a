/* Results come in any order, so a table and a column are recorded when they are first met. */
#include "results_import.h"

#include "as_profile.h"
#include "base/escape.h"
#include "base/name.h"
#include "document.h"
#include "matching.h"
#include "store/discoveries.h"
#include "store/load/dataset_names.h"

/* What `export dataprofile` writes for the server of a file. */
#define NO_SERVER "(files)"

typedef struct {
    Snapshot *snapshot;
    GHashTable *positions; /* by the name of a column */
    gint64 row_count;
    bool is_known; /* an earlier import of the same file made the snapshot */
} Table;

typedef struct {
    const Session *session;
    Sql *sql;
    const char *as;
    const char *label;
    const char *wanted; /* a table's name; or NULL */
    char *path;
    const Input *input;
    GHashTable *tables; /* by server, database, schema and name */
    GPtrArray *snapshots;
    GPtrArray *new_snapshots; /* borrows those that this import makes */
    const char *digest;
    const char *stated_label; /* by the user; or NULL */
} Import;

static void table_free(void *data)
{
    g_hash_table_unref(((Table *)data)->positions);
    g_free(data);
}

bool old_results_are_likely(const char *path, const char *member)
{
    /* A pipe can be read only once. */
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_equal(path, "-");
    g_autoptr(Input) input = is_file ? input_open(path, member, NULL, NULL) : NULL;
    return input && document_is_likely(input_head(input));
}

/* An old profile must not become the latest load, and the next baseline, of a dataset in use. */
static char *choose_dataset(const Import *import, const ResultSide *side, const Address *address)
{
    g_autofree char *name = import->as ? g_strdup(import->as)
                            : address  ? naming_for_table(import->sql, address, side->database,
                                                          side->schema, side->table)
                                       : g_strdelimit(g_strdup(side->table), "@", '_');
    g_autofree char *key = name_key(name);
    if (!sql_run(import->sql,
                 "SELECT 1 FROM assay_dataset d JOIN assay_snapshot ON dataset_id = d.id"
                 " WHERE name_key = ? AND imported_from ISNULL",
                 SQL_VALUES(sql_text(key))))
        return g_steal_pointer(&name);
    session_notice(import->session, "%s has loads of its own, so these results go to %s.ssis.",
                   name, name);
    return g_strconcat(name, ".ssis", NULL);
}

/* The snapshot that an earlier import of the same content made of this table, or NULL. It may be
 * under the name without ".ssis", if that dataset had no loads of its own then. */
static Snapshot *find_earlier(const Import *import, const ResultSide *side, const Naming *naming,
                              const char *url)
{
    g_autofree char *key = name_key(naming->dataset);
    return snapshot_by_id(
        import->sql,
        (guint64)sql_run(
            import->sql,
            "SELECT max(s.id) FROM assay_dataset d CROSS JOIN assay_snapshot s ON dataset_id = d.id"
            " CROSS JOIN assay_imported_table t ON snapshot_id = s.id"
            " WHERE name_key IN (?1, iif(?1 GLOB '*.ssis', substr(?1, 1, length(?1) - 5), NULL)) AND digest = ?2"
            " AND schema_name = ?3 AND t.table_name = ?4 AND source = coalesce(?5, source) AND label IS coalesce(?6, label)",
            SQL_VALUES(sql_text(key), sql_text(import->digest), sql_text(side->schema),
                       sql_text(side->table), sql_text(url), sql_text(import->stated_label))));
}

static Snapshot *record_table(const Import *import, const ResultSide *side, bool *is_known,
                              GError **error)
{
    if (import->as && import->snapshots->len) {
        error_set(error,
                  "--as names one dataset, and the file has more tables.\n  --table picks one.");
        return NULL;
    }
    g_autoptr(Address) address = *side->server && !g_str_equal(side->server, NO_SERVER)
                                     ? address_of_server(side->server)
                                     : NULL;
    g_auto(Naming) naming = {choose_dataset(import, side, address), g_strdup(import->label), false};
    if (!naming_check(&naming, error))
        return NULL;
    g_autofree char *url =
        address ? address_url(address, side->database, side->schema, side->table) : NULL;
    Snapshot *snapshot = find_earlier(import, side, &naming, url);
    *is_known = snapshot && !g_ptr_array_find_with_equal_func(import->new_snapshots, snapshot,
                                                              snapshots_share_dataset, NULL);
    if (*is_known) {
        session_notice(import->session,
                       "skipped the results for %s: they were imported before, as %s.", side->table,
                       snapshot->title);
        return snapshot;
    }
    g_clear_pointer(&snapshot, snapshot_free);
    snapshot = snapshot_create(import->sql, naming.dataset, naming.label, url ? url : import->path,
                               (const char *const[]){NULL}, false);
    if (!sql_check(import->sql, error))
        return NULL;
    g_autofree char *name = address ? g_strjoin(".", side->schema, side->table, NULL) : NULL;
    snapshot->is_profiled = snapshot->is_imported = true;
    sql_run(import->sql,
            "UPDATE assay_snapshot SET imported_from = ?, database_name = ?, table_name = ?,"
            " digest = ?, profiled_at = loaded_at WHERE id = ?",
            SQL_VALUES(sql_text(import->path), sql_text(address ? side->database : NULL),
                       sql_text(name), sql_text(import->digest), sql_int(snapshot->id)));
    sql_run(import->sql, "INSERT INTO assay_imported_table VALUES (?, ?, ?, ?)",
            SQL_VALUES(sql_int(snapshot->id), sql_text(side->server), sql_text(side->schema),
                       sql_text(side->table)));
    return snapshot;
}

static Table *find_table(Import *import, const ResultSide *side, GError **error)
{
    g_autofree char *server = name_key(side->server);
    g_autofree char *key = g_strjoin("\1", server, side->database, side->schema, side->table, NULL);
    Table *table = g_hash_table_lookup(import->tables, key);
    if (!table) {
        bool is_known = false;
        Snapshot *snapshot = record_table(import, side, &is_known, error);
        if (!snapshot)
            return NULL;
        g_ptr_array_add(import->snapshots, snapshot);
        if (!is_known)
            g_ptr_array_add(import->new_snapshots, snapshot);
        table = g_new(Table, 1);
        *table = (Table){snapshot, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         UNKNOWN, is_known};
        g_hash_table_insert(import->tables, g_steal_pointer(&key), table);
    }
    table->row_count = MAX(table->row_count, side->row_count);
    return table;
}

static guint find_column(Sql *sql, Table *table, const ResultColumn *column)
{
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(table->positions, column->name));
    if (position)
        return position;
    position = g_hash_table_size(table->positions) + 1;
    g_hash_table_insert(table->positions, g_strdup(column->name), GUINT_TO_POINTER(position));
    sql_run(
        sql,
        "INSERT INTO assay_column (snapshot_id, position, name, type, declared_type, is_nullable)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        SQL_VALUES(sql_int(table->snapshot->id), sql_int(position), sql_text(column->name),
                   sql_text(TYPE_NAMES[column->type]), sql_text(column->declared_type),
                   sql_int(column->is_nullable)));
    sql_run(sql,
            "INSERT INTO assay_imported_column VALUES (last_insert_rowid(), ?, ?, ?, ?, ?, NULL)",
            SQL_VALUES(sql_text(column->sql_db_type), sql_int((guint64)column->max_length),
                       sql_int((guint64)column->precision), sql_int((guint64)column->scale),
                       sql_int((guint64)column->locale_id)));
    return position;
}

static bool is_wanted(const Import *import, const ResultSide *side)
{
    if (!import->wanted || !side->table)
        return true;
    g_autofree char *qualified = g_strjoin(".", side->schema, side->table, NULL);
    g_autofree char *full = g_strjoin(".", side->database, qualified, NULL);
    return name_find(import->wanted, (const char *const[]){side->table, qualified, full, NULL}) >=
           0;
}

static bool take_result(void *context, Result *result, GError **error)
{
    Import *import = context;
    Answer *answer = result->answer;
    const Progress *progress = &import->session->progress;
    progress->report(progress->context,
                     (Advance){"importing", input_fraction_read(import->input), 0});
    if (!is_wanted(import, &result->sides[0]) || !is_wanted(import, &result->sides[1]))
        return true;
    Table *tables[2] = {0};
    for (guint i = 0; i < 2; i++) {
        const ResultSide *side = &result->sides[i];
        tables[i] = side->table ? find_table(import, side, error) : tables[0];
        if (!tables[i])
            return false;
        for (guint n = 0; n < side->columns->len; n++) {
            const ResultColumn *column = &g_array_index(side->columns, ResultColumn, n);
            guint position = tables[i]->is_known ? 0 : find_column(import->sql, tables[i], column);
            answer->position = answer->position ? answer->position : position;
            json_append_item(answer->columns[i], text_of(column->name));
        }
    }
    answer->parent_id = result->sides[1].table ? tables[1]->snapshot->id : 0;
    if (!tables[0]->is_known)
        answer_store(import->sql, tables[0]->snapshot, answer);
    return sql_check(import->sql, error);
}

static void keep_requests(const Import *import, const GPtrArray *requests, const char *title)
{
    g_autoptr(Roster) roster = roster_new(import->sql, import->snapshots);
    guint idle = 0;
    for (guint i = 0; i < requests->len; i++) {
        Request *request = requests->pdata[i];
        if (request->failure) {
            session_notice(import->session,
                           "%s, line %d: the request %s is not kept, though its results are: %s",
                           title, request->line, request->id, request->failure->message);
            continue;
        }
        g_autoptr(GPtrArray) loads = roster_find(roster, request->sides);
        request->rank = i + 1;
        idle += !loads->len;
        for (guint n = 0; n < loads->len; n++) {
            if (!g_ptr_array_find(import->new_snapshots, loads->pdata[n], NULL))
                continue;
            const Snapshot *parent =
                request->kind == PROFILE_INCLUSION
                    ? roster_find_beside(roster, &request->sides[1], loads->pdata[n])
                    : NULL;
            request_store(import->sql, loads->pdata[n], request, parent ? parent->id : 0);
        }
    }
    if (idle && !import->wanted)
        session_notice(import->session,
                       "%s: %s request%s for a table without results, and not kept.", title,
                       COUNT_TEXT(idle), idle == 1 ? " is" : "s are");
}

static void complete_tables(const Import *import)
{
    GHashTableIter tables;
    g_hash_table_iter_init(&tables, import->tables);
    for (Table *table = NULL; g_hash_table_iter_next(&tables, NULL, (void **)&table);) {
        if (table->is_known)
            continue;
        table->snapshot->row_count = (guint64)MAX(table->row_count, 0);
        sql_run(import->sql, "UPDATE assay_snapshot SET row_count = ? WHERE id = ?",
                SQL_VALUES(sql_int((guint64)table->row_count), sql_int(table->snapshot->id)));
    }
    guint64 run = discoveries_next_run(import->sql);
    for (guint i = 0; i < import->new_snapshots->len; i++) {
        const Snapshot *snapshot = import->new_snapshots->pdata[i];
        answers_adopt(import->sql, snapshot, run);
    }
}

static bool read_results(Import *import, Input *input, const char *title, GError **error)
{
    g_autoptr(Document) document = document_read(input, take_result, import, error);
    if (!document)
        return false;
    for (guint i = 0; i < document->notices->len; i++)
        session_notice(import->session, "%s, %s", title, (const char *)document->notices->pdata[i]);
    if (!document->result_count)
        return fail(
            error,
            document->requests->len
                ? "holds requests, and no results.\n  assay profile --request FILE SOURCE answers them."
                : "holds no results of the Data Profiling Task.");
    if (!import->snapshots->len)
        return fail(error, "has no results that are about a table named %s alone.", import->wanted);
    keep_requests(import, document->requests, title);
    complete_tables(import);
    return true;
}

/* Every row is written after the one that it refers to. Checking that would only take time. */
static bool import_whole(Import *import, Input *input, const char *title, GError **error)
{
    Workbench *workbench = import->session->workbench;
    sql_script(import->sql, "PRAGMA foreign_keys = OFF");
    workbench_begin(workbench);
    bool is_stored = workbench_end(workbench, read_results(import, input, title, error), error);
    sql_script(import->sql, "PRAGMA foreign_keys = ON");
    return is_stored;
}

GPtrArray *old_results_import(const Session *session, const IngestRequest *request,
                              const Item *item, const char *table, GError **error)
{
    g_auto(Naming) naming;
    naming_choose(&naming, item, request->as, request->label, NULL);
    g_autoptr(Input) input = input_open(item->path, item->member, item->budget->cancel, error);
    g_autofree char *absolute = g_canonicalize_filename(item->path, NULL);
    g_autofree char *path = g_utf8_make_valid(absolute, -1);
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, table_free);
    g_autoptr(GPtrArray) snapshots = snapshots_new();
    g_autoptr(GPtrArray) new_snapshots = g_ptr_array_new();
    g_autofree char *digest = item_digest(item, NULL);
    Import import = {session,     &session->workbench->sql,
                     request->as, naming.label,
                     table,       path,
                     input,       tables,
                     snapshots,   new_snapshots,
                     digest,      request->label};
    if (input && import_whole(&import, input, item->title, error))
        return g_steal_pointer(&snapshots);
    error_locate(error, item->title);
    return NULL;
}
