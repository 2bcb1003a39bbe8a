#include "base/name.h"
#include "importers/mssql/tsql.h"
#include "importers/mssql/upload.h"
#include "importers/sqlite/sqlite_source.h"
#include "publish.h"
#include "script/scripts.h"
#include "store/load/profiling.h"
#include "store/load/query_load.h"
#include "store/loaded_table.h"
#include "store/query.h"
#include "values/declared.h"

typedef struct {
    const Session *session; /* whose workbench holds the rows */
    const Snapshot *snapshot;
    const char *load_id;
    const Address *address;
    const RowsRequest *request;
} Shipment;

/* A server's own spellings are kept, offsets and all. A file's are made plain, unless the column is
 * to be text. */
static Text spell(const ParseSpec *spec, Cell cell, GString *room)
{
    if (!cell.text || spec->widest == TYPE_TEXT)
        return (Text){cell.text, cell.length};
    if (!parse_spec_append_common_form(g_string_truncate(room, 0), spec, cell_text(cell)))
        return parse_spec_takes_for_null(spec, cell_text(cell)) ? (Text){0} : cell_text(cell);
    Text plain = text_of_string(room);
    if (spec->widest == TYPE_DATE)
        text_take_last(&plain, " 00:00:00");
    return plain;
}

/* The server would round a number that has more decimals than its column, and not say so. */
static bool check_scale(Text number, int scale, const char *column, GError **error)
{
    const char *point =
        scale >= 0 && number.bytes ? memchr(number.bytes, '.', number.length) : NULL;
    int decimals = 0;
    for (const char *at = point ? point + 1 : NULL; at && at < text_end(number) && is_digit(*at);
         at++)
        decimals = *at == '0' ? decimals : (int)(at - point);
    return !point || decimals <= scale ||
           fail(error,
                "column %s holds %.*s, and the table's column would round that to %d decimal%s.\n"
                "  Widen that column, or publish a --query with round(%s, %d).",
                column, (int)number.length, number.bytes, scale, plural((guint64)scale), column,
                scale);
}

static bool send_batch(Upload *upload, const Batch *batch, const ParseSpec *attempts,
                       const TargetTable *table, const int *scales, GPtrArray *rooms,
                       GError **error)
{
    g_autofree Text *row = g_new(Text, batch->column_count);
    for (gsize number = 0; number < batch->row_count; number++) {
        for (guint i = 0; i < batch->column_count; i++) {
            row[i] = spell(&attempts[i], batch_column(batch, i)[number], rooms->pdata[i]);
            if (!check_scale(row[i], scales[i], table->columns[i], error))
                return false;
        }
        if (!upload_add(upload, row, error))
            return false;
    }
    return true;
}

static Query *select_cells(Sql *sql, const Snapshot *snapshot, GError **error)
{
    g_autoptr(GString) select = g_string_new(NULL);
    sql_append(select, "SELECT * FROM \"%w\"", snapshot->rows_table);
    return query_new_untranslated(sql, select->str, error);
}

static void free_room(void *room)
{
    g_string_free(room, true);
}

static bool send_rows(const LoadedTable *loaded, Upload *upload, const TargetTable *table,
                      const int *scales, GError **error)
{
    const Session *session = loaded->session;
    g_autoptr(Rows) columns = snapshot_columns(&session->workbench->sql, loaded->snapshot);
    g_autofree ParseSpec *attempts = g_new(ParseSpec, loaded->column_count);
    g_autoptr(GPtrArray) rooms = g_ptr_array_new_with_free_func(free_room);
    for (guint i = 0; i < loaded->column_count; i++) {
        bool is_spelled =
            !table->types[i] || declared_value_type(table->types[i]) == TYPE_TEXT ||
            g_strcmp0(row_string((Row){columns, i}, "declared_type"), table->types[i]) == 0;
        attempts[i] = is_spelled ? (ParseSpec){.widest = TYPE_TEXT} : loaded->column_types[i].spec;
        g_ptr_array_add(rooms, g_string_new(NULL));
    }
    g_autoptr(Query) cells = select_cells(&session->workbench->sql, loaded->snapshot, error);
    g_autoptr(Source) source = cells ? sqlite_source_of_statement(cells->statement, NULL) : NULL;
    g_autoptr(Batch) batch =
        batch_new(loaded->column_count, batch_suitable_rows(loaded->column_count));
    for (guint64 sent = 0; source && !source->is_drained; sent += batch->row_count) {
        session->progress.report(
            session->progress.context,
            (Advance){"publishing", (double)sent / (double)MAX(loaded->snapshot->row_count, 1),
                      sent});
        batch_reset(batch);
        if (!source->methods->read(source, batch, error) ||
            !send_batch(upload, batch, attempts, table, scales, rooms, error))
            return false;
    }
    return source;
}

static bool run_and_free(Connection *connection, char *batch, GError **error)
{
    g_autofree char *owned = batch;
    return connection_run(connection, owned, error);
}

/* The record is kept on the server, so that it is committed with the rows or not at all. */
static bool enter_in_ledger(Connection *connection, const Shipment *shipment,
                            const TargetTable *table, bool is_new, GError **error)
{
    const RowsRequest *request = shipment->request;
    TargetTable writer = {table->schema, "assay_published",
                          (const char *const[]){"table_name", "load_id", "published_at", NULL},
                          (const char *const[]){"nvarchar(128)", "char(32)", "datetime2(0)"},
                          false};
    g_autofree char *question = tsql_find_entry(&writer, table->name, shipment->load_id);
    g_autoptr(GPtrArray) answer = run_and_free(connection, tsql_create_if_missing(&writer), error)
                                      ? connection_ask(connection, question, error)
                                      : NULL;
    if (!answer)
        return false;
    bool starts_over = request->truncates || is_new;
    if (answer->len && !starts_over && !request->may_repeat)
        return fail(
            error,
            "these rows, or some of them, were already appended to %s.%s.\n  --again appends them once more, and --truncate replaces all rows.",
            table->schema, table->name);
    return run_and_free(
        connection, tsql_add_entry(&writer, table->name, shipment->load_id, starts_over), error);
}

static GStrv choose_types(const Shipment *shipment, GError **error)
{
    if (!profiling_ensure(shipment->session, shipment->snapshot, error))
        return NULL;
    return scripts_choose_sql_types(shipment->session, shipment->snapshot, error);
}

/* Into a column of text or bytes goes the cell as it is spelled, whatever it was taken for here.
 * `scales` gets the decimals that each decimal column keeps, and -1 for the others. */
static void adapt_to(const Session *session, const GPtrArray *existing, TargetTable *table,
                     const char **types, int *scales)
{
    for (guint i = 0; table->columns[i]; i++)
        scales[i] = -1;
    g_autoptr(GHashTable) places = name_index_new(table->columns);
    for (guint i = 0; i < existing->len; i++) {
        GStrv column = existing->pdata[i];
        int place = g_strv_length(column) >= 4 ? name_index_find(places, column[0]) : -1;
        if (place < 0)
            continue;
        ValueType kind = declared_value_type(column[1]);
        table->sets_identity |= *column[2] == '1';
        if (*column[3] == '1') {
            session_notice(session, "the server fills column %s itself, so it was left out.",
                           column[0]);
            types[place] = NULL;
        } else if (kind == TYPE_TEXT || (kind == TYPE_BINARY && strstr(column[1], "binary"))) {
            types[place] = column[1];
        } else if (kind == TYPE_DECIMAL && column[4]) {
            scales[place] = (int)g_ascii_strtoll(column[4], NULL, 10);
        }
    }
}

static bool ship(const Shipment *shipment, GError **error)
{
    const Address *address = shipment->address;
    g_auto(GStrv) types = choose_types(shipment, error);
    g_autoptr(LoadedTable) loaded =
        types ? loaded_table_new(shipment->session, shipment->snapshot->id, error) : NULL;
    g_autoptr(Connection) connection =
        loaded ? connection_open(loaded->session->budget, address, address->database, error) : NULL;
    if (!connection)
        return false;
    g_autofree const char **sent_types = g_memdup2(types, sizeof *types * loaded->column_count);
    TargetTable table = {address->schema ? address->schema : "dbo", address->table,
                         (const char *const *)loaded->names, sent_types, false};
    g_autofree char *question = tsql_describe(&table);
    g_autoptr(GPtrArray) existing = connection_run(connection, TSQL_BEGIN_WRITING, error)
                                        ? connection_ask(connection, question, error)
                                        : NULL;
    if (!existing || !enter_in_ledger(connection, shipment, &table, !existing->len, error) ||
        !run_and_free(connection, tsql_create_if_missing(&table), error))
        return false;
    g_autofree int *scales = g_new0(int, loaded->column_count);
    adapt_to(shipment->session, existing, &table, sent_types, scales);
    g_autoptr(Upload) upload = upload_begin(connection, loaded->column_count, error);
    if (!upload)
        return false;
    g_autofree char *truncate = shipment->request->truncates ? tsql_truncate(&table) : g_strdup("");
    g_autofree char *insert = tsql_insert_staged(&table);
    g_autofree char *batch = g_strconcat(truncate, insert, NULL);
    return send_rows(loaded, upload, &table, scales, error) && upload_end(upload, batch, error) &&
           connection_run(connection, TSQL_COMMIT, error);
}

/* The same source gives the same rows, and a load that was added to has its first rows still. */
static char *identify(Sql *sql, const Snapshot *snapshot)
{
    g_autoptr(Rows) found = sql_rows(
        sql, "SELECT assay_fingerprint(?, " LINEAGE ") AS id FROM assay_snapshot WHERE id = ?",
        SQL_VALUES(sql_text(snapshot->dataset), sql_int(snapshot->id)));
    return g_strdup(found->count ? row_string((Row){found, 0}, "id") : "");
}

bool publish_rows(const Session *session, const Address *address, const RowsRequest *request,
                  guint64 *count, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Workbench) scratch =
        request->query ? workbench_open_stage(session->budget, "in $TMPDIR", error) : NULL;
    if (*error)
        return false;
    Session holder = *session;
    holder.workbench = scratch ? scratch : session->workbench;
    holder.skips_warnings |= scratch != NULL;
    IngestRequest as_load = {.as = "query"};
    g_autoptr(Snapshot) snapshot =
        scratch ? query_load_run(session, request->query, NULL, &holder, as_load, error)
                : snapshot_find(sql, request->reference, error);
    if (!snapshot || !snapshot_check_rows(snapshot, error))
        return false;
    if (snapshot->is_sample)
        session_notice(session, "%s is only a sample of its table.", snapshot->title);
    *count = snapshot->row_count;
    g_autofree char *load_id = identify(&holder.workbench->sql, snapshot);
    return sql_check(&holder.workbench->sql, error) &&
           ship(&(Shipment){&holder, snapshot, load_id, address, request}, error);
}
