#include "server_import.h"

#include "base/display.h"
#include "importers/mssql/result_source.h"
#include "importers/mssql/tsql.h"
#include "store/load/dataset_names.h"

#include <sys/statvfs.h>

enum {
    LONGEST_STAGE = 60
};

typedef struct {
    const Session *session;
    const HarvestRequest *request;
    HarvestCounts *counts;
    Sql *sql;
    char *url;
    guint64 resumed_after; /* snapshots with a higher id are this run's */
    bool owns_record;
    guint64 batch;

    Connection *connection;
    bool is_in_transaction;
    bool shuns_snapshot;        /* for this table */
    bool is_in_doubt;           /* the last table failed */
    const Inventory *inventory; /* NULL for a query, like the next */
    const ServerTable *table;
    guint64 moment; /* of the open snapshot transaction; 0 until it has stored a table */
    GStringChunk *stages;
    const char *stage;
} Harvest;

static void harvest_clear(Harvest *run)
{
    g_clear_pointer(&run->connection, connection_close);
    g_free(run->url);
    g_string_chunk_free(run->stages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harvest, harvest_clear)

static bool uses_snapshot(const Harvest *run)
{
    return run->inventory && run->inventory->offers_snapshots && !run->shuns_snapshot;
}

/* Some errors end the transaction, and with it the moment that the tables share. */
static bool prepare_connection(Harvest *run, GError **error)
{
    if (run->connection &&
        (!connection_is_ready(run->connection) || (run->is_in_transaction && run->shuns_snapshot)))
        g_clear_pointer(&run->connection, connection_close);
    if (run->connection && run->is_in_doubt && run->is_in_transaction) {
        g_autoptr(GPtrArray) answer = connection_ask(run->connection, TSQL_IS_IN_TRANSACTION, NULL);
        if (!answer || !answer->len || !g_str_equal(*(GStrv)answer->pdata[0], "1"))
            g_clear_pointer(&run->connection, connection_close);
    }
    if (!run->connection) {
        const Address *address = run->request->address;
        run->connection =
            connection_open(run->session->budget, address,
                            run->inventory ? run->inventory->database : address->database, error);
        run->is_in_transaction = false;
    }
    if (run->connection && uses_snapshot(run) && !run->is_in_transaction) {
        run->moment = 0;
        run->is_in_transaction = connection_run(run->connection, TSQL_BEGIN_SNAPSHOT, error);
        return run->is_in_transaction;
    }
    return run->connection;
}

static void report_progress(void *context, Advance advance)
{
    const Harvest *run = context;
    advance.stage = advance.stage ? run->stage : NULL;
    run->session->progress.report(run->session->progress.context, advance);
}

static void annotate(void *context, const Snapshot *snapshot)
{
    const Harvest *run = context;
    const ServerTable *table = run->table;
    g_autofree char *name = table ? g_strjoin(".", table->schema, table->name, NULL) : NULL;
    sql_run(
        run->sql,
        "UPDATE assay_snapshot SET database_name = ?, table_name = ?, isolation = ?, moment = ?, listed_rows = ?,"
        " batch_source = iif(batch, ?, NULL) WHERE id = ?",
        SQL_VALUES(sql_text(table ? run->inventory->database : run->request->address->database),
                   sql_text(name), sql_text(uses_snapshot(run) ? "snapshot" : "read committed"),
                   uses_snapshot(run) ? sql_int(run->moment ? run->moment : snapshot->id)
                                      : SQL_NULL,
                   table && table->row_count >= 0 ? sql_int((guint64)table->row_count) : SQL_NULL,
                   sql_text(run->url), sql_int(snapshot->id)));
}

static char *dataset_of(const Harvest *run, const ServerTable *table)
{
    const char *as = run->request->ingest.as;
    return as && table == run->table
               ? g_strdup(as)
               : naming_for_table(run->sql, run->request->address, run->inventory->database,
                                  table->schema, table->name);
}

static void copy_names(GPtrArray *target, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(target, g_strdup(names->pdata[i]));
}

static Source *open_source(const Harvest *run, bool takes_text_as_bytes, GError **error)
{
    const ServerTable *table = run->table;
    if (!table)
        return query_source_open(run->connection, run->request->query, error);
    Source *source = table_source_open(run->connection, table, run->request->scope.sample,
                                       takes_text_as_bytes, error);
    for (guint i = 0; source && i < table->keys->len; i++) {
        const ServerKey *key = &g_array_index(table->keys, ServerKey, i);
        DeclaredKey *declared = source_declare_key(
            source, key->kind, key->parent ? dataset_of(run, key->parent) : NULL);
        copy_names(declared->columns, key->columns);
        copy_names(declared->parent_columns, key->parent_columns);
    }
    return source;
}

/* A catalog that lists no rows may be wrong, so the server is asked for one. */
static bool check_has_rows(const Harvest *run, GError **error)
{
    if (!run->request->scope.skips_empty || !run->table || run->table->row_count > 0)
        return true;
    g_autofree char *query = tsql_probe(run->table);
    g_autoptr(GPtrArray) rows = connection_ask(run->connection, query, error);
    if (rows && !rows->len)
        g_set_error(error, ASSAY_ERROR, ASSAY_ERROR_NO_TABLE, "it is empty.");
    return rows && rows->len;
}

static bool is_whole_run(const HarvestRequest *request)
{
    const ServerScope *scope = &request->scope;
    return !request->query && !request->address->table && !scope->includes[0] &&
           !scope->excludes[0] && !scope->max_rows && !scope->skips_empty;
}

static Snapshot *try_reading(Harvest *run, const char *dataset, const char *url,
                             bool takes_text_as_bytes, GError **error)
{
    g_autoptr(Source) source = prepare_connection(run, error) && check_has_rows(run, error)
                                   ? open_source(run, takes_text_as_bytes, error)
                                   : NULL;
    if (!source) {
        error_locate(error, dataset);
        return NULL;
    }
    Session session = *run->session;
    session.progress = (Progress){report_progress, run};
    IngestRequest request = run->request->ingest;
    request.as = dataset;
    request.is_in_batch = is_whole_run(run->request);
    request.batch = run->batch;
    request.annotate = annotate;
    request.context = run;
    Item item = item_of_source(&source, dataset);
    return ingest(&session, &request, url, (Item *const[]){&item}, 1, error);
}

static Snapshot *read_with_retries(Harvest *run, const char *dataset, const char *url,
                                   GError **error)
{
    bool takes_text_as_bytes = false;
    run->shuns_snapshot = false;
    for (guint tries = 0;;) {
        Snapshot *snapshot = try_reading(run, dataset, url, takes_text_as_bytes, error);
        run->is_in_doubt = !snapshot;
        if (snapshot)
            return snapshot;
        bool is_garbled = g_error_matches(*error, ASSAY_ERROR, ASSAY_ERROR_GARBLED);
        if (is_garbled && run->table && !takes_text_as_bytes) {
            takes_text_as_bytes = true;
            g_clear_error(error);
        } else if (g_error_matches(*error, ASSAY_ERROR, ASSAY_ERROR_NO_SNAPSHOT) &&
                   uses_snapshot(run)) {
            run->shuns_snapshot = true;
            g_clear_error(error);
        } else if (is_garbled && !run->table) {
            g_clear_error(error);
            error_set(
                error,
                "%s: some text is not valid in its own encoding.\n  Convert its column to varbinary(max) in the query, or name the table.",
                dataset);
            return NULL;
        } else if (!should_retry(run->session, NULL, error, &tries)) {
            return NULL;
        }
    }
}

static void read_one(Harvest *run, const char *dataset, const char *url)
{
    const HarvestRequest *request = run->request;
    g_autoptr(Snapshot) snapshot = request->resumes ? snapshot_latest(run->sql, dataset) : NULL;
    bool is_new = !snapshot || snapshot->id <= run->resumed_after ||
                  (snapshot->is_sample && snapshot->row_count != request->scope.sample) ||
                  (request->ingest.keeps_rows && !snapshot->rows_table);
    g_autoptr(GError) fault = NULL;
    if (is_new) {
        g_clear_pointer(&snapshot, snapshot_free);
        snapshot = read_with_retries(run, dataset, url, &fault);
    }
    if (snapshot) {
        (*(is_new ? &run->counts->stored : &run->counts->kept))++;
        run->moment = run->moment || !is_new ? run->moment : snapshot->id;
        run->batch = run->batch || !is_new ? run->batch : snapshot->id;
        request->on_snapshot(request->listener, snapshot, is_new);
    } else if (fault->code == ASSAY_ERROR_NO_TABLE) {
        run->counts->passed_over++;
    } else if (!session_is_cancelled(run->session)) {
        run->counts->failed++;
        request->on_failure(request->listener, fault);
    }
}

static void read_database(Harvest *run, const Survey *survey, guint number)
{
    const SurveyedDatabase *database = &g_array_index(survey->databases, SurveyedDatabase, number);
    run->inventory = database->inventory;
    for (guint i = 0; i < database->tables->len && !session_is_cancelled(run->session); i++) {
        const ServerTable *table = run->table = database->tables->pdata[i];
        g_autofree char *stage = g_strdup_printf(
            "%s (%u of %u), %s.%s (%u of %u)", run->inventory->database, number + 1,
            survey->databases->len, table->schema, table->name, i + 1, database->tables->len);
        g_autofree char *visible = format_value(text_of(stage), LONGEST_STAGE);
        run->stage = g_string_chunk_insert(run->stages, visible);
        g_autofree char *dataset = dataset_of(run, table);
        g_autofree char *url = address_url(run->request->address, run->inventory->database,
                                           table->schema, table->name);
        read_one(run, dataset, url);
    }
    g_clear_pointer(&run->connection, connection_close);
}

/* Cells as text take no less than half of the room that the server gives them. */
static bool check_room(const Harvest *run, const Survey *survey, GError **error)
{
    struct statvfs disk;
    if (!run->request->ingest.keeps_rows || statvfs(run->session->workbench->path, &disk) != 0 ||
        survey->byte_count / 2 <= (guint64)disk.f_bavail * disk.f_frsize)
        return true;
    g_autofree char *needed = g_format_size(survey->byte_count);
    g_autofree char *room = g_format_size((guint64)disk.f_bavail * disk.f_frsize);
    return fail(
        error,
        "the tables take %s on the server, and the workbench's disk has %s free.\n"
        "  Use profile --no-rows, --sample or --max-rows, or another --db. --dry-run lists the sizes.",
        needed, room);
}

/* It stays on record until a run has read every table. One that picks a few of them meanwhile
 * leaves the record alone. */
static bool open_run(Harvest *run, GError **error)
{
    const SqlValue *source = SQL_VALUES(sql_text(run->url));
    workbench_begin(run->session->workbench);
    if (!run->request->resumes && !run->request->scope.includes[0])
        sql_run(run->sql, "DELETE FROM assay_open_run WHERE source = ?", source);
    bool is_fresh = sql_run(
        run->sql,
        "INSERT OR IGNORE INTO assay_open_run SELECT ?, coalesce(max(id), 0) FROM assay_snapshot RETURNING 1",
        source);
    run->owns_record = is_fresh || run->request->resumes;
    run->resumed_after =
        (guint64)sql_run(run->sql, "SELECT last_id FROM assay_open_run WHERE source = ?", source);
    run->batch = (guint64)sql_run(
        run->sql, "SELECT batch FROM assay_snapshot WHERE id > ? AND batch_source = ?",
        SQL_VALUES(sql_int(run->resumed_after), sql_text(run->url)));
    if (is_fresh && run->request->resumes)
        session_notice(run->session, "%s has no unfinished run, so this one begins afresh.",
                       run->url);
    return workbench_end(run->session->workbench, true, error);
}

static bool close_run(const Harvest *run, GError **error)
{
    workbench_begin(run->session->workbench);
    sql_run(run->sql, "DELETE FROM assay_open_run WHERE source = ?",
            SQL_VALUES(sql_text(run->url)));
    return workbench_end(run->session->workbench, true, error);
}

static bool read_tables(Harvest *run, GError **error)
{
    const HarvestRequest *request = run->request;
    g_autoptr(Survey) survey = survey_take(run->session, request->address, &request->scope, error);
    if (!survey)
        return false;
    if (request->address->database && !request->address->table) {
        /* As the server spells it, and as its tables' own addresses begin. */
        g_free(run->url);
        run->url = address_url(
            request->address,
            g_array_index(survey->databases, SurveyedDatabase, 0).inventory->database, NULL, NULL);
    }
    if (!check_room(run, survey, error) || !open_run(run, error))
        return false;
    *run->counts =
        (HarvestCounts){.passed_over = survey->too_big_count, .failed = survey->failures->len};
    for (guint i = 0; i < survey->failures->len; i++)
        request->on_failure(request->listener, survey->failures->pdata[i]);
    if (survey->databases->len == 1)
        run->connection = g_steal_pointer(&survey->connection);
    g_clear_pointer(&survey->connection, connection_close);
    for (guint i = 0; i < survey->databases->len; i++)
        read_database(run, survey, i);
    return session_check(run->session, error) &&
           (run->counts->failed || !run->owns_record || close_run(run, error));
}

bool harvest(const Session *session, const HarvestRequest *request, HarvestCounts *counts,
             GError **error)
{
    const Address *address = request->address;
    g_auto(Harvest) run = {
        session,
        request,
        counts,
        &session->workbench->sql,
        address_url(address, address->database,
                    address->table ? (address->schema ? address->schema : "") : NULL,
                    address->table),
        .stages = g_string_chunk_new(1024),
        .stage = "reading"};
    *counts = (HarvestCounts){0};
    if (request->query)
        read_one(&run, request->ingest.as, run.url);
    return request->query ? session_check(session, error) : read_tables(&run, error);
}
