/* A query's values are typed as a file's are, and then corrected by what the translator knows of
 * them. So a column's type does not depend on which values one night happens to have. */
#include "query_load.h"

#include "base/name.h"
#include "importers/sqlite/sqlite_source.h"
#include "profiling.h"
#include "sql/runtime.h"
#include "store/query.h"
#include "store/reports.h"

/* What was seen of one column of the result. */
typedef struct {
    ResultType known;
    bool has_other_than_text;
    guint64 invalid_count;
} QueryColumn;

static void note_value(void *columns, guint index, sqlite3_value *value)
{
    QueryColumn *column = (QueryColumn *)columns + index;
    ValueType type = column->known.type == TYPE_BOOLEAN ? TYPE_INTEGER : column->known.type;
    column->has_other_than_text |= sqlite3_value_type(value) != SQLITE_TEXT;
    if (column->known.may_be_invalid && type && type != TYPE_TEXT)
        column->invalid_count += !runtime_is_of_type(value, type);
}

static ValueType type_of(Row profile)
{
    return row_choice(profile, "type", TYPE_NAMES);
}

/* Prefers the type that the SQL gives a column to the type that its values suggest. */
static ValueType choose_known_type(const Session *session, const QueryColumn *column, Row profile)
{
    (void)session;
    ValueType found = type_of(profile);
    if (!found || (column->known.is_untyped && found > column->known.type && type_is_number(found)))
        return found;
    if (column->known.type)
        return column->known.type;
    return column->has_other_than_text || type_is_temporal(found) || found == TYPE_UUID ? found
                                                                                        : TYPE_TEXT;
}

/* The new snapshot does not know the original column's unit or number format. An invalid value,
 * like €5 among dollars, could be valid there. Such a column is stored as text. */
static ValueType choose_safe_type(const Session *session, const QueryColumn *column, Row profile)
{
    if (row_integer(profile, "misfit_count") >= column->invalid_count ||
        type_of(profile) == TYPE_TEXT)
        return type_of(profile);
    session_notice(
        session,
        "%s: column %s is stored as text, since some of its invalid values would pass for valid as %s.",
        row_string(profile, "dataset"), row_string(profile, "column_name"),
        row_string(profile, "type"));
    return TYPE_TEXT;
}

typedef ValueType (*TypeChoice)(const Session *session, const QueryColumn *column, Row profile);

/* Profiles the snapshot again if the choice changes a type that the user has not pinned. */
static bool correct_types(const Session *target, const Snapshot *snapshot, const Settings *settings,
                          const QueryColumn *columns, TypeChoice choose, GError **error)
{
    g_autoptr(Rows) profiles = report_columns(&target->workbench->sql, snapshot, 0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < profiles->count; i++) {
        Row profile = {profiles, i};
        const char *name = row_string(profile, "column_name");
        ValueType type = settings_pins_type(settings, name) ? type_of(profile)
                                                            : choose(target, &columns[i], profile);
        g_autofree char *pin = g_strdup_printf("%s=%s", name, TYPE_NAMES[type]);
        if (type != type_of(profile))
            g_strv_builder_add(builder, pin);
    }
    g_auto(GStrv) pins = g_strv_builder_end(builder);
    return sql_check(&target->workbench->sql, error) &&
           (!pins[0] ||
            profiling_redo(target, snapshot,
                           &(AssayReadingOptions){.type = (const char *const *)pins}, error));
}

/* Ingest takes the digest of the result's rows. This mixes in those of the snapshots read. */
static bool extend_digest(Sql *sql, const Query *query, Workbench *target, Snapshot *snapshot,
                          GError **error)
{
    g_autofree void **names = g_hash_table_get_keys_as_array(query->tables_read, NULL);
    g_autofree char *tables = g_strjoinv(" ", (GStrv)names);
    g_autoptr(Rows) found =
        sql_rows(sql,
                 "SELECT assay_fingerprint(group_concat(coalesce(digest, id)), ?2) AS digest"
                 " FROM assay_snapshot WHERE instr(' ' || ?1 || ' ', ' ' || rows_table || ' ')",
                 SQL_VALUES(sql_text(tables), sql_text(snapshot->digest)));
    if (!sql_check(sql, error))
        return false;
    g_free(snapshot->digest);
    snapshot->digest = g_strdup(row_string((Row){found, 0}, "digest"));
    workbench_begin(target);
    sql_run(&target->sql, "UPDATE assay_snapshot SET digest = ? WHERE id = ?",
            SQL_VALUES(sql_text(snapshot->digest), sql_int(snapshot->id)));
    return workbench_end(target, true, error);
}

static bool check_merge_key(const Query *query, const char *const *key, GError **error)
{
    for (int i = 0; key && i < sqlite3_column_count(query->statement); i++)
        if (query->types[i].origin &&
            name_find(sqlite3_column_name(query->statement, i), key) >= 0 &&
            !query_catalog_check_key(query->catalog, query->types[i].origin, error))
            return false;
    return true;
}

Snapshot *query_load_run(const Session *session, const char *text, const char *const *merge_key,
                         const Session *target, IngestRequest request, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Query) query = query_new(sql, text, error);
    if (!query || !check_merge_key(query, merge_key, error))
        return NULL;
    query_catalog_tell(query->catalog, session->on_notice, session->listener);
    guint count = (guint)sqlite3_column_count(query->statement);
    g_autofree bool *is_exact = g_new(bool, count);
    g_autofree QueryColumn *columns = g_new0(QueryColumn, count);
    for (guint i = 0; i < count; i++) {
        columns[i].known = query->types[i];
        is_exact[i] = result_is_exact(query->types[i]);
    }
    ResultReading reading = {is_exact, note_value, columns};
    g_autoptr(Source) source = sqlite_source_of_statement(query->statement, &reading);
    g_string_assign(source->layout, text);
    InputTable item = input_table_of_source(&source, request.as);
    request.has_all_options = request.keeps_rows = request.profiles = true;
    g_autoptr(Snapshot) snapshot =
        ingest_run(target, &request, "SQL", (InputTable *const[]){&item}, 1, error);
    g_autoptr(Settings) settings =
        snapshot ? settings_merge(NULL, &request.options, NULL, error) : NULL;
    return settings &&
                   correct_types(target, snapshot, settings, columns, choose_known_type, error) &&
                   correct_types(target, snapshot, settings, columns, choose_safe_type, error) &&
                   extend_digest(sql, query, target->workbench, snapshot, error)
               ? g_steal_pointer(&snapshot)
               : NULL;
}
