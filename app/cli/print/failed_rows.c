#include "failed_rows.h"

#include "base/name.h"
#include "store/query_catalog.h"
#include "store/reports.h"

/* The columns of the file of failing rows: a few that say which rule it was, and then the data's.
 */
typedef struct {
    GPtrArray *names;   /* ended by NULL */
    GHashTable *places; /* of the data's columns, by name_key */
} Layout;

const char *const FAILED_ROWS_OPENINGS[] = {"dataset,version,rule,", "[\n  {\"dataset\": ", "[]",
                                            NULL};

static const char *const ABOUT_FINDING[] = {"dataset", "version", "rule", "column_name",
                                            "severity"};

/* The row's number has the first place after those. */
static guint place_of(Layout *layout, const Cursor *cursor, guint column)
{
    if (cursor->rows && column == 0)
        return G_N_ELEMENTS(ABOUT_FINDING);
    g_autofree char *key = name_key(cursor->names[column]);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(layout->places, key));
    if (place)
        return place;
    g_hash_table_insert(layout->places, g_steal_pointer(&key),
                        GUINT_TO_POINTER(layout->names->len));
    g_ptr_array_add(layout->names, g_strdup(cursor->names[column]));
    return layout->names->len - 1;
}

/* Without a printer, it only adds the columns to the layout. */
static bool print_finding_rows(RecordWriter *printer, Layout *layout, Sql *sql, Row finding,
                               GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_by_id(sql, row_count(finding, "snapshot_id"));
    if (snapshot)
        query_bind_names(sql, snapshot);
    GError *failure = NULL;
    g_autoptr(Cursor) cursor = cursor_of_finding(sql, row_count(finding, "finding_id"), &failure);
    guint count = cursor ? cursor->column_count : 0;
    g_autofree guint *places = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        places[i] = place_of(layout, cursor, i);
    g_autofree sqlite3_value **line = g_new0(sqlite3_value *, layout->names->len);
    for (gsize i = 0; i < G_N_ELEMENTS(ABOUT_FINDING); i++)
        line[i] = row_value(finding, ABOUT_FINDING[i]);
    g_autoptr(RowFormatter) formatter = row_formatter_new(layout->names->len, NULL);
    while (printer && cursor && cursor_next(cursor, &failure)) {
        for (guint i = 0; i < count; i++)
            line[places[i]] = cursor->values[i];
        record_writer_add(printer, row_formatter_format(formatter, line));
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

bool failed_rows_print(const Output *output, Sql *sql, const char *finding_ids, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Layout layout = {names, places};
    for (gsize i = 0; i < G_N_ELEMENTS(ABOUT_FINDING); i++)
        g_ptr_array_add(names, g_strdup(ABOUT_FINDING[i]));
    g_ptr_array_add(names, g_strdup("row"));
    g_autoptr(Rows) findings = report_findings(sql, finding_ids, 0);
    bool ok = sql_check(sql, error);
    for (guint i = 0; ok && i < findings->count; i++)
        ok = print_finding_rows(NULL, &layout, sql, (Row){findings, i}, error);
    RecordStyle style = {output->format == FORMAT_JSON ? RECORDS_AS_JSON : RECORDS_AS_CSV,
                         output->is_raw, output->terminal.is_tty};
    RecordWriter *printer =
        record_writer_new(output->terminal.stream, style, (const char *const *)names->pdata);
    for (guint i = 0; ok && i < findings->count; i++)
        ok = print_finding_rows(printer, &layout, sql, (Row){findings, i}, error);
    record_writer_finish(printer);
    return ok;
}
