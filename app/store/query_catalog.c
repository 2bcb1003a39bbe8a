/* A snapshot is described column by column. Each column gets the SQL that reads its values from the
 * table of rows, and the facts from its profile that decide how the translator must treat it.
 *
 * Any other table or view is described by its declared types. */
#include "query_catalog.h"

#include "base/name.h"
#include "sql/runtime.h"
#include "typed_view.h"
#include "values/literal.h"

enum {
    MAX_COMMON_VALUES = 20,
    SAMPLED_VALUES = 1000,
};

typedef struct {
    SqlTable table; /* first, so that a column's table points to the whole */
    Snapshot *snapshot;
    Rows *facts; /* what the workbench stores about each column */
    Settings *settings;
    GPtrArray *texts;
} CatalogTable;

static void catalog_table_free(void *data)
{
    CatalogTable *entry = data;
    g_free(entry->table.columns);
    g_clear_pointer(&entry->snapshot, snapshot_free);
    g_clear_pointer(&entry->facts, rows_free);
    g_clear_pointer(&entry->settings, settings_free);
    g_ptr_array_unref(entry->texts);
    g_free(entry);
}

static const char *keep_text(CatalogTable *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(entry->texts, text);
    return text;
}

static const CatalogTable *table_of(const SqlColumn *column)
{
    return (const CatalogTable *)column->table;
}

static Row facts_of(const SqlColumn *column)
{
    return (Row){table_of(column)->facts, (guint)(column - column->table->columns)};
}

/* Snapshots */

ParseSpec query_catalog_parse_spec(Row column, const Settings *settings)
{
    int type = text_find(row_text(column, "type"), TYPE_NAMES);
    ValueFormat own = row_choice(column, "convention", VALUE_FORMAT_NAMES);
    ValueFormat given = type_is_number(type) ? settings->formats.mark : settings->formats.order;
    return (ParseSpec){
        .widest = type < 0 ? TYPE_TEXT : (ValueType)type,
        .format = own ? own : given,
        .is_settled = true,
        .is_pinned = row_has(column, "declared_type") ||
                     settings_pins_type(settings, row_string(column, "column_name")),
        .has_placeholders = !settings->null_markers,
        .unit = g_utf8_get_char(row_text(column, "unit").bytes),
    };
}

/* Whether a column's timestamps have time zones. The typed view gives those in UTC, with +00:00. */
static bool is_zoned(Sql *sql, const CatalogTable *entry, Row facts, const char *view_sql)
{
    if (row_has(facts, "misfit_count"))
        return g_str_has_suffix(row_text(facts, "min_value").bytes, "+00:00");
    g_autoptr(GString) probe = g_string_new(NULL);
    sql_append(probe, "SELECT (%s) LIKE '%%+00:00' FROM %s WHERE (%s) NOTNULL", view_sql,
               entry->table.from, view_sql);
    return sql_run(sql, probe->str, NULL);
}

/* Returns the SQL for a column's values. The typed view's SQL serves for all types except numbers,
 * which it rounds. But it gives NULL for an invalid value, so assay_read supplies those. */
static const char *write_column(CatalogTable *entry, const SqlColumn *column, const ParseSpec *spec,
                                const char *view_sql)
{
    if (column->type == TYPE_TEXT || column->type == TYPE_EMPTY)
        return column->type ? view_sql : "NULL";
    const char *read = keep_text(entry, "assay_read(r.\"%w\", %lld)", column->name,
                                 (sqlite3_int64)runtime_how_to_read(spec));
    if (type_is_number(column->type))
        return read;
    const char *value =
        column->may_be_invalid ? keep_text(entry, "coalesce(%s, %s)", view_sql, read) : view_sql;
    /* A join can index a column only if it has the affinity of the other side. UUIDs and binary
     * values are compared with text. The other types are compared with the results of functions,
     * which have no affinity. A unary plus removes the affinity. */
    bool is_like_text = column->type == TYPE_UUID || column->type == TYPE_BINARY;
    return keep_text(entry, is_like_text ? "CAST(%s AS TEXT)" : "+(%s)", value);
}

/* Without a profile, any number may be long, and any column with lookups may have invalid
 * values. */
static void describe_column(Sql *sql, CatalogTable *entry, Row facts, const char *view_sql)
{
    ParseSpec spec = query_catalog_parse_spec(facts, entry->settings);
    ValueType type = spec.widest;
    bool is_profiled = row_has(facts, "misfit_count");
    guint64 short_digits = type == TYPE_INTEGER ? NUMBER_INT64_DIGITS : NUMBER_DOUBLE_DIGITS;
    SqlColumn *column = &entry->table.columns[facts.index];
    *column = (SqlColumn){
        &entry->table,
        row_string(facts, "column_name"),
        type,
        .is_zoned = type == TYPE_DATETIME && is_zoned(sql, entry, facts, view_sql),
        .ignores_case = g_str_has_suffix(view_sql, "NOCASE"),
        .may_be_long = (type == TYPE_INTEGER || type == TYPE_DECIMAL) &&
                       (!is_profiled || row_integer(facts, "precision") > short_digits),
        .may_be_invalid =
            is_profiled ? row_integer(facts, "misfit_count") > 0
                        : type != TYPE_TEXT && type != TYPE_EMPTY && strstr(view_sql, "EXISTS"),
    };
    column->sql = write_column(entry, column, &spec, keep_text(entry, "%s", view_sql));
}

static bool describe_snapshot(Sql *sql, CatalogTable *entry, const char *reference, GError **error)
{
    const Snapshot *snapshot = entry->snapshot = snapshot_find(sql, reference, error);
    if (!snapshot || !snapshot_check_rows(snapshot, error))
        return false;
    g_auto(GStrv) options = snapshot_options(sql, snapshot);
    const Rows *facts = entry->facts = sql_rows(
        sql,
        "SELECT name AS column_name, type, convention, unit, declared_type, misfit_count, precision,"
        " iif(type = 'datetime', min_value, NULL) AS min_value"
        " FROM assay_column LEFT JOIN assay_profile ON column_id = id WHERE snapshot_id = ? ORDER BY position",
        SQL_VALUES(sql_int(snapshot->id)));
    g_auto(GStrv) view = typed_view_columns(sql, snapshot, facts->count);
    if (!sql_check(sql, error) ||
        !(entry->settings = settings_parse((const char *const *)options, error)))
        return false;
    g_auto(GStrv) names = rows_strings(facts, "column_name");
    const char *row_id = snapshot_find_row_id((const char *const *)names);
    SqlTable *table = &entry->table;
    *table = (SqlTable){keep_text(entry, "main.\"%w\" r", snapshot->rows_table),
                        g_new0(SqlColumn, facts->count), facts->count,
                        .row_number = {table, SQL_ROW_NUMBER_NAME, TYPE_INTEGER, .is_hidden = true,
                                       .sql = row_id ? keep_text(entry, "r.%s", row_id) : NULL}};
    for (guint i = 0; i < facts->count; i++)
        describe_column(sql, entry, (Row){facts, i}, view[i]);
    return sql_check(sql, error);
}

/* Other tables */

static bool fail_with_unknown_table(Sql *sql, const char *name, GError **error)
{
    g_auto(GStrv) views = sql_strings(
        sql,
        "SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name GLOB 'assay_*', name",
        NULL);
    g_autofree char *advice = name_advice(name, (const char *const *)views);
    return sql_check(sql, error) && fail(error, "no such table: %s.%s", name, advice);
}

static bool describe_table(Sql *sql, CatalogTable *entry, const char *schema, const char *name,
                           GError **error)
{
    const Rows *facts = entry->facts =
        sql_rows(sql, "SELECT name, type, hidden = 1 AS is_hidden FROM pragma_table_xinfo(?, ?)",
                 SQL_VALUES(sql_text(name), sql_text(schema)));
    if (!facts->count)
        return fail_with_unknown_table(sql, name, error);
    SqlTable *table = &entry->table;
    table->columns = g_new0(SqlColumn, facts->count + g_strv_length((GStrv)SQL_ROW_ID_NAMES));
    bool has_row_id = sqlite3_table_column_metadata(sql->db, schema, name, NULL, NULL, NULL, NULL,
                                                    NULL, NULL) == SQLITE_OK;
    for (guint i = 0; i < facts->count; i++) {
        Row column = {facts, i};
        /* assay's own timestamps have names like loaded_at. */
        bool is_own_time = g_ascii_strncasecmp(name, "assay_", strlen("assay_")) == 0 &&
                           g_ascii_strncasecmp(name, "assay_rows_", strlen("assay_rows_")) != 0 &&
                           g_str_has_suffix(row_text(column, "name").bytes, "_at");
        ValueType type = sql_affinity_of(row_text(column, "type").bytes);
        bool is_metric = g_ascii_strncasecmp(name, "assay_metric", strlen("assay_metric")) == 0 &&
                         text_equal(row_text(column, "name"), text_of("value"));
        table->columns[table->column_count++] =
            (SqlColumn){table, row_string(column, "name"),
                        is_own_time ? TYPE_DATETIME : (type == TYPE_BINARY ? TYPE_EMPTY : type),
                        .is_hidden = row_integer(column, "is_hidden"), .may_be_long = is_metric};
        has_row_id |=
            row_integer(column, "is_hidden"); /* only a virtual table has hidden columns */
    }
    g_auto(GStrv) names = rows_strings(facts, "name");
    for (gsize i = 0; has_row_id && SQL_ROW_ID_NAMES[i]; i++)
        if (text_find(text_of(SQL_ROW_ID_NAMES[i]), (const char *const *)names) < 0)
            table->columns[table->column_count++] =
                (SqlColumn){table, SQL_ROW_ID_NAMES[i], TYPE_INTEGER, .is_hidden = true};
    return true;
}

/* The callbacks of SqlCatalog */

static SqlTable *find_table(void *context, const char *schema, const char *name, GError **error)
{
    QueryCatalog *catalog = context;
    Sql *sql = catalog->sql;
    CatalogTable *entry = g_new0(CatalogTable, 1);
    entry->texts = g_ptr_array_new_with_free_func(sqlite3_free);
    g_ptr_array_add(catalog->tables, entry);
    g_autofree char *key = name_key(name);
    const char *bound = schema ? NULL : g_hash_table_lookup(sql->bound_names, key);
    /* Another program's table may have taken the name while the dataset had no view. */
    bool is_snapshot =
        bound || (!g_str_has_prefix(key, "assay_") && snapshot_names_dataset(sql, name) &&
                  !sql_has_table_or_index(sql, name));
    return (is_snapshot ? describe_snapshot(sql, entry, bound ? bound : name, error)
                        : describe_table(sql, entry, schema, name, error))
               ? &entry->table
               : NULL;
}

static bool is_invalid_value(void *context, const SqlColumn *column, const char *text)
{
    return typed_view_hides(((QueryCatalog *)context)->sql, table_of(column)->snapshot,
                            facts_of(column).index + 1, text);
}

/* Whether most of the values are numbers or dates. Each row has a `value` and its `count`. Sets
 * `has_code` if a value is a number like 007. */
static bool are_mostly_typed(const Rows *values, bool *has_code)
{
    gint64 majority = 0;
    for (guint i = 0; i < values->count; i++) {
        Text text = row_text((Row){values, i}, "value");
        ValueType type =
            text_find_invalid(text) == text_end(text) ? type_of_value(text) : TYPE_TEXT;
        gint64 count = (guint32)row_integer((Row){values, i}, "count");
        Number number;
        majority +=
            type_is_number(type) || type == TYPE_DATE || type == TYPE_DATETIME ? count : -count;
        *has_code |= type == TYPE_INTEGER && number_parse(text, '.', &number) &&
                     number.traits & NUMBER_IS_CODE;
    }
    return majority > 0;
}

static Rows *list_common_values(Sql *sql, guint64 snapshot_id, guint position, guint count)
{
    return sql_rows(
        sql,
        "SELECT value, count FROM assay_column JOIN assay_frequency ON column_id = id"
        " WHERE snapshot_id = ? AND position = ? AND kind = 'value' ORDER BY rank LIMIT ?",
        SQL_VALUES(sql_int(snapshot_id), sql_int(position), sql_int(count)));
}

bool query_catalog_looks_typed(Sql *sql, guint64 snapshot_id, guint position)
{
    g_autoptr(Rows) values = list_common_values(sql, snapshot_id, position, MAX_COMMON_VALUES);
    return are_mostly_typed(values, &(bool){false});
}

/* Without a profile, the first rows stand for the column. */
static bool is_text_by_accident(void *context, const SqlColumn *column)
{
    Sql *sql = ((QueryCatalog *)context)->sql;
    const CatalogTable *entry = table_of(column);
    Row facts = facts_of(column);
    ParseSpec spec = query_catalog_parse_spec(facts, entry->settings);
    if (spec.is_pinned)
        return false;
    g_autoptr(GString) sample = g_string_new(NULL);
    sql_append(sample, "SELECT %s AS value, 1 AS count FROM %s WHERE %s NOTNULL LIMIT %d",
               column->sql, entry->table.from, column->sql, SAMPLED_VALUES);
    g_autoptr(Rows) values =
        row_has(facts, "misfit_count")
            ? list_common_values(sql, entry->snapshot->id, facts.index + 1, SAMPLED_VALUES)
            : sql_rows(sql, sample->str, NULL);
    bool has_code = spec.format == VALUE_FORMAT_CODE;
    return are_mostly_typed(values, &has_code) && !has_code;
}

QueryCatalog *query_catalog_new(Sql *sql)
{
    QueryCatalog *catalog = g_new(QueryCatalog, 1);
    *catalog = (QueryCatalog){{find_table, is_invalid_value, is_text_by_accident, catalog},
                              sql,
                              g_ptr_array_new_with_free_func(catalog_table_free)};
    return catalog;
}

void query_catalog_free(QueryCatalog *catalog)
{
    g_ptr_array_unref(catalog->tables);
    g_free(catalog);
}

bool query_catalog_check_key(const QueryCatalog *catalog, const SqlColumn *column, GError **error)
{
    const CatalogTable *entry = table_of(column);
    if (column->type != TYPE_DECIMAL ||
        query_catalog_parse_spec(facts_of(column), entry->settings).is_pinned)
        return true;
    g_autoptr(GString) search = g_string_new(NULL);
    sql_append(search, "SELECT 1 FROM %s WHERE r.\"%w\" GLOB '*[.,]*0'", entry->table.from,
               column->name);
    bool has_trailing_zero = sql_run(catalog->sql, search->str, NULL);
    return sql_check(catalog->sql, error) &&
           (!has_trailing_zero ||
            fail(
                error,
                "the key %s is a decimal in %s, so SQL takes keys like 1.10 and 1.1 for the same.\n"
                "  If they are different keys, load %s with type = { %s = \"text\" }. If they are the same, load it with type = { %s = \"decimal\" }.",
                column->name, entry->snapshot->title, entry->snapshot->dataset, column->name,
                column->name));
}

void query_catalog_bind_names(Sql *sql, const Snapshot *snapshot)
{
    g_autoptr(Snapshot) baseline = snapshot_baseline(sql, snapshot);
    g_autofree char *name = g_strconcat(snapshot->dataset, "@baseline", NULL);
    g_hash_table_insert(sql->bound_names, name_key(snapshot->dataset), g_strdup(snapshot->title));
    /* Without a baseline, the error then reads "there is no snapshot orders@baseline yet". */
    g_hash_table_insert(sql->bound_names, name_key(name),
                        baseline ? g_strdup(baseline->title) : g_strconcat(name, " yet", NULL));
}

/* Notices */

static guint64 count_invalid(Sql *sql, const SqlColumn *column)
{
    Row facts = facts_of(column);
    if (row_has(facts, "misfit_count"))
        return row_integer(facts, "misfit_count");
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(query, "SELECT count(%s) - count(assay_valid(%s, %d)) FROM %s", column->sql,
               column->sql, column->type == TYPE_BOOLEAN ? TYPE_INTEGER : column->type,
               column->table->from);
    return (guint64)sql_run(sql, query->str, NULL);
}

/* Returns NULL if the column has no invalid values, or if the user has been told of them. */
static char *write_notice(Sql *sql, const SqlColumn *column)
{
    const Snapshot *snapshot = table_of(column)->snapshot;
    bool is_new = g_hash_table_add(sql->reported_columns,
                                   g_strconcat(snapshot->title, " ", column->name, NULL));
    guint64 count = is_new ? count_invalid(sql, column) : 0;
    if (!count)
        return NULL;
    return g_strdup_printf(
        "%s: column %s has %s invalid value%s (misfit%s), which arithmetic, ordering and totals leave out.",
        snapshot->dataset, column->name, COUNT_TEXT(count), plural(count), plural(count));
}

void query_catalog_tell(const QueryCatalog *catalog,
                        void (*on_notice)(void *listener, const char *text), void *listener)
{
    for (guint t = 0; t < catalog->tables->len; t++) {
        const SqlTable *table = catalog->tables->pdata[t];
        for (guint i = 0; i < table->column_count; i++) {
            const SqlColumn *column = &table->columns[i];
            g_autofree char *notice =
                column->leaves_out_invalid ? write_notice(catalog->sql, column) : NULL;
            if (notice)
                on_notice(listener, notice);
        }
    }
}
