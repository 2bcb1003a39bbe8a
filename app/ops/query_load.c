/* A query's values are typed as a file's are, and then corrected by what the translator knows of
 * them. So a column's type does not depend on which values one night happens to have. */
#include "query_load.h"

#include "measure.h"
#include "sqlite_source.h"
#include "store/query.h"
#include "store/reports.h"

static ValueType type_of(Row column)
{
    return (ValueType)MAX(text_find(row_text(column, "type"), TYPE_NAMES), 0);
}

static ValueType correct_type(ValueType found, ValueType known, bool is_all_text)
{
    if (!found)
        return found;
    /* Text that was used as a number may have had a fraction, or an exponent. */
    if (known == TYPE_INTEGER && type_is_number(found))
        return found;
    if (known)
        return known;
    return !is_all_text || type_is_moment(found) || found == TYPE_UUID ? found : TYPE_TEXT;
}

static bool correct_types(const Query *query, const Session *target, const Snapshot *load,
                          const char *const *options, const bool *is_all_text, GError **error)
{
    g_autoptr(Settings) settings = settings_parse(options, error);
    if (!settings)
        return false;
    g_autoptr(Rows) columns = report_columns(&target->workbench->sql, load, 0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < columns->count; i++) {
        Row column = {columns, i};
        const char *name = row_string(column, "column_name");
        ValueType type = correct_type(type_of(column), query->types[i].type, is_all_text[i]);
        g_autofree char *pin = g_strdup_printf("type=%s=%s", name, TYPE_NAMES[type]);
        if (type != type_of(column) && !settings_pins_type(settings, name))
            g_strv_builder_add(builder, pin);
    }
    g_auto(GStrv) pins = g_strv_builder_end(builder);
    return sql_check(&target->workbench->sql, error) &&
           (!pins[0] || measure_stored(target, load, (const char *const *)pins, error));
}

static bool extend_digest(Sql *sql, const Query *query, Workbench *target, Snapshot *load,
                          GError **error)
{
    g_autofree void **names = g_hash_table_get_keys_as_array(query->tables_read, NULL);
    g_autofree char *tables = g_strjoinv(" ", (GStrv)names);
    g_autoptr(Rows) found =
        sql_rows(sql,
                 "SELECT assay_fingerprint(group_concat(coalesce(digest, id)), ?2) AS digest"
                 " FROM assay_snapshot WHERE instr(' ' || ?1 || ' ', ' ' || rows_table || ' ')",
                 SQL_VALUES(sql_text(tables), sql_text(load->digest)));
    if (!sql_check(sql, error))
        return false;
    g_free(load->digest);
    load->digest = g_strdup(row_string((Row){found, 0}, "digest"));
    workbench_begin(target);
    sql_run(&target->sql, "UPDATE assay_snapshot SET digest = ? WHERE id = ?",
            SQL_VALUES(sql_text(load->digest), sql_int(load->id)));
    return workbench_end(target, true, error);
}

Snapshot *query_load(const Session *session, const char *text, const Session *target,
                     IngestRequest request, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Query) query = query_new(sql, text, error);
    if (!query)
        return NULL;
    query_catalog_tell(query->catalog, session->on_notice, session->listener);
    guint count = (guint)sqlite3_column_count(query->statement);
    g_autofree bool *is_exact = g_new(bool, count);
    g_autofree bool *is_all_text = g_new(bool, count);
    for (guint i = 0; i < count; i++)
        is_exact[i] = result_is_exact(query->types[i]);
    g_autoptr(Source) source = sqlite_source_of_statement(query->statement, is_exact, is_all_text);
    g_string_assign(source->layout, text);
    Item item = {ITEM_OPEN, "", .title = (char *)request.as, .stem = "", .source = &source};
    request.has_all_options = request.keeps_rows = request.profiles = true;
    g_autoptr(Snapshot) load = ingest(target, &request, "SQL", (Item *const[]){&item}, 1, error);
    return load && correct_types(query, target, load, request.options, is_all_text, error) &&
                   extend_digest(sql, query, target->workbench, load, error)
               ? g_steal_pointer(&load)
               : NULL;
}
