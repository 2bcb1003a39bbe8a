#include "timings.h"

#include "importers/log/log_columns.h"
#include "importers/log/log_file.h"
#include "importers/mssql/result_source.h"
#include "importers/mssql/tsql.h"
#include "server_tables.h"
#include "ssis/timings/timing_store.h"
#include "store/load/dataset_names.h"
#include "store/settings.h"

typedef struct {
    const char *database;
    const char *schema;
    const char *name;
} LogTable;

typedef struct {
    Sql *sql;
    const Timing *timing;
    const LogTable *table; /* NULL for a file */
} Annotation;

static void report_advance(const void *listener, double fraction, guint64 count)
{
    const Progress *progress = &((const Session *)listener)->progress;
    progress->report(progress->context, (Advance){"reading the log", fraction, count});
}

static EventLog *new_log(const Session *session)
{
    EventLog *log = event_log_new();
    log->cancel = session->budget->cancel;
    log->on_advance = report_advance;
    log->listener = session;
    return log;
}

/* The log is read before the ingest begins, but by the options that stick to its dataset too. */
static Settings *settings_for(const Session *session, const IngestRequest *request,
                              const Item *item, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_auto(Naming) naming = {0};
    if (!naming_choose(&naming, item, request->as, request->label, error))
        return NULL;
    g_autoptr(Snapshot) previous =
        request->forgets_options ? NULL : snapshot_latest(sql, naming.dataset);
    g_auto(GStrv) earlier = previous ? snapshot_options(sql, previous) : NULL;
    g_auto(GStrv) inherited = settings_inherit((const char *const *)earlier, request->options);
    g_auto(GStrv) options = settings_join((const char *const *)inherited, request->options);
    return sql_check(sql, error) ? settings_parse((const char *const *)options, error) : NULL;
}

static void annotate(void *context, const Snapshot *snapshot)
{
    const Annotation *annotation = context;
    timing_store(annotation->sql, snapshot, annotation->timing);
    const LogTable *table = annotation->table;
    if (table)
        sql_run(annotation->sql,
                "UPDATE assay_snapshot SET database_name = ?, table_name = ? || '.' || ?,"
                " isolation = 'read committed' WHERE id = ?",
                SQL_VALUES(sql_text(table->database), sql_text(table->schema),
                           sql_text(table->name), sql_int(snapshot->id)));
}

/* `item` names the dataset. */
static Snapshot *store(const Session *session, IngestRequest request, Item item, const char *origin,
                       const LogTable *table, EventLog *log, GError **error)
{
    g_autoptr(Settings) settings = settings_for(session, &request, &item, error);
    if (!settings)
        return NULL;
    ValueFormat order = settings->conventions.order;
    if (!event_log_settle(
            log, order ? (order == VALUE_FORMAT_DMY ? ORDER_DMY : ORDER_MDY) : UNSTATED, error)) {
        error_locate(error, item.title);
        return NULL;
    }
    session_notice(session, "%s: %s, with %s event%s.", item.title, log->layout,
                   COUNT_TEXT(log->events->len), plural(log->events->len));
    if (log->foreign_count)
        session_notice(session,
                       "%s: %s record%s of other programs set aside, and kept in assay_skipped.",
                       item.title, COUNT_TEXT(log->foreign_count), plural(log->foreign_count));
    g_autoptr(Timing) timing = timing_pair(log);
    g_autoptr(Source) source = event_source_open(log);
    item.source = &source;
    request.keeps_rows = true;
    request.annotate = annotate;
    request.context = &(Annotation){&session->workbench->sql, timing, table};
    return ingest(session, &request, origin, (Item *const[]){&item}, 1, error);
}

Snapshot *timings_from_file(const Session *session, const IngestRequest *request, const Item *item,
                            GError **error)
{
    g_autoptr(Settings) settings = settings_for(session, request, item, error);
    g_autoptr(EventLog) log = new_log(session);
    if (!settings)
        return NULL;
    if (!log_read_item(log, item, &settings->reading, error)) {
        error_locate(error, item->title);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(item->path, NULL);
    g_autofree char *origin =
        g_utf8_make_valid(g_str_equal(item->path, "-") ? item->title : absolute, -1);
    return store(session, *request, *item, origin, NULL, log, error);
}

/* The catalog is the best, with its hierarchy and its zones. */
static bool find_table(Connection *connection, LogTable *table, GError **error)
{
    static const char *const tables[][2] = {
        {"catalog", "executable_statistics"}, {"dbo", "sysssislog"}, {"dbo", "sysdtslog90"}};
    g_autoptr(GPtrArray) answer = connection_ask(connection, TSQL_FIND_LOGS, error);
    const char *const *ids = answer && answer->len ? answer->pdata[0] : NULL;
    for (guint i = 0; ids && i < G_N_ELEMENTS(tables) && ids[i]; i++)
        if (*ids[i] && !table->name)
            *table = (LogTable){table->database, tables[i][0], tables[i][1]};
    return answer &&
           (table->name ||
            fail(error, "the database has no log of SSIS that this login can see.\n"
                        "  Name SSISDB, or the database that the package logs to, like msdb."));
}

/* Fills in the table, if it has to be found. */
static EventLog *read_server(const Session *session, const Address *address, const char *query,
                             LogTable *table, GError **error)
{
    g_autoptr(Connection) connection =
        connection_open(session->budget, address, address->database, error);
    if (!connection || (!query && !table->name && !find_table(connection, table, error)))
        return NULL;
    bool is_catalog = !query && g_ascii_strcasecmp(table->schema, "catalog") == 0 &&
                      g_ascii_strcasecmp(table->name, "executable_statistics") == 0;
    g_autofree char *all = query ? NULL : tsql_select_all(table->schema, table->name);
    g_autoptr(Source) source = query_source_open(
        connection, query ? query : (is_catalog ? TSQL_LOG_STATISTICS : all), error);
    g_autoptr(EventLog) log = new_log(session);
    if (!source || !log_read_table(log, source, NOT_A_LOG, error))
        return NULL;
    if (is_catalog && !log->events->len && !log->rejected_count) {
        error_set(error,
                  "the catalog shows no execution.\n"
                  "  A login outside ssis_admin sees only those that it was allowed to read.");
        return NULL;
    }
    return g_steal_pointer(&log);
}

Snapshot *timings_from_server(const Session *session, const IngestRequest *request,
                              const Address *address, const char *query, GError **error)
{
    g_autofree char *server = address_server(address);
    if (!query && !address->database) {
        error_set(error, "%s: name a database: SSISDB, or the one that the package logs to.",
                  server);
        return NULL;
    }
    LogTable table = {address->database, address->schema ? address->schema : "dbo", address->table};
    g_autoptr(EventLog) log = NULL;
    for (guint tries = 0; !(log = read_server(session, address, query, &table, error));)
        if (!should_retry(session, server, error, &tries)) {
            error_locate(error, server);
            return NULL;
        }
    Sql *sql = &session->workbench->sql;
    g_autofree char *url =
        address_url(address, address->database, query ? NULL : table.schema, table.name);
    g_autofree char *dataset =
        request->as ? g_strdup(request->as)
                    : naming_for_table(sql, address, address->database, table.schema, table.name);
    IngestRequest named = *request;
    named.as = dataset;
    Item item = item_of_source(NULL, dataset);
    return store(session, named, item, url, &table, log, error);
}
