/* Stores and lists what a person has said about a dataset's columns. An annotation holds for every
 * snapshot of the dataset. */
#include "base/escape.h"
#include "base/name.h"
#include "operation.h"
#include "store/load/profiling.h"
#include "store/privacy/mask.h"

static bool check_options(const AssayAnnotateOptions *options, GError **error)
{
    const char *name = options->personal ? "personal" : "not-personal";
    if (options->personal + options->not_personal + options->forget > 1)
        return fail(error, "give one of --personal, --not-personal and --forget.");
    if ((options->personal || options->not_personal) && !options->column)
        return fail(error, "--%s is about a column: assay annotate DATASET COLUMN --%s.", name,
                    name);
    if (strchr(options->dataset, '@'))
        return fail(error, "an annotation holds for all snapshots, so name the dataset without @.");
    return true;
}

/* Returns each way in which the dataset's snapshots write the column's name, like "Zip" and "ZIP".
 */
static GStrv find_names(Sql *sql, const Snapshot *latest, const char *column, GError **error)
{
    g_autoptr(Rows) rows =
        sql_rows(sql,
                 "SELECT name FROM assay_snapshot s JOIN assay_column ON snapshot_id = s.id"
                 " WHERE dataset_id = ? GROUP BY name ORDER BY max(version) DESC, min(position)",
                 SQL_VALUES(sql_int(latest->dataset_id)));
    if (!sql_check(sql, error))
        return NULL;
    g_auto(GStrv) names = rows_strings(rows, "name");
    if (name_find(column, (const char *const *)names) < 0) {
        g_autofree char *advice = name_advice(column, (const char *const *)names);
        error_set(error, "%s has no column named %s.%s", latest->dataset, column, advice);
        return NULL;
    }
    g_autoptr(GStrvBuilder) matches = g_strv_builder_new();
    for (int i = 0; names[i]; i++)
        if (names_match(column, names[i]))
            g_strv_builder_add(matches, names[i]);
    return g_strv_builder_end(matches);
}

/* To forget the annotations of all columns, `name` is NULL. */
static void store_annotation(Sql *sql, const Snapshot *latest, const char *name,
                             const AssayAnnotateOptions *options)
{
    SqlValue dataset = sql_int(latest->dataset_id);
    sql_run(sql,
            "DELETE FROM assay_annotation WHERE dataset_id = ? AND coalesce(column_name = ?, true)",
            SQL_VALUES(dataset, sql_text(name)));
    if (!options->forget)
        sql_run(sql, "INSERT INTO assay_annotation VALUES (?, ?, ?)",
                SQL_VALUES(dataset, sql_text(name), sql_int(options->personal)));
    if (options->not_personal)
        sql_run(sql,
                "DELETE FROM assay_finding"
                " WHERE file = 'built-in' AND rule = 'personal data' AND column_name = ?2"
                " AND snapshot_id IN (SELECT id FROM assay_snapshot WHERE dataset_id = ?1)",
                SQL_VALUES(dataset, sql_text(name)));
}

/* Checks the names, and stores the annotation if one is given. Returns the latest snapshot. */
static Snapshot *annotate(Workbench *workbench, const AssayAnnotateOptions *options, GError **error)
{
    Sql *sql = &workbench->sql;
    bool stores = options->personal || options->not_personal || options->forget;
    (stores ? workbench_begin : workbench_begin_reading)(workbench);
    g_autoptr(Snapshot) latest = snapshot_find(sql, options->dataset, error);
    g_auto(GStrv) names =
        latest && options->column ? find_names(sql, latest, options->column, error) : NULL;
    if (stores && latest && !options->column)
        store_annotation(sql, latest, NULL, options);
    for (int i = 0; stores && names && names[i]; i++)
        store_annotation(sql, latest, names[i], options);
    bool ok = latest && (names || !options->column);
    return workbench_end(workbench, ok, error) ? g_steal_pointer(&latest) : NULL;
}

/* Appends a JSON array of the column's name, its kind of personal data, and what outputs show. */
static void append_column(GString *list, Mask *mask, MaskColumn *column)
{
    static const char *const shown[] = {
        [SHOWN_ALL] = "all values",
        [SHOWN_STATISTICS] = "statistics and common values",
        [SHOWN_COMMON] = "common values",
        [SHOWN_NONE] = "no values",
    };
    const char *personal = column->field->personal;
    g_autofree char *fields = json_from_strings((const char *const[]){
        column->name, personal ? personal : "", shown[mask_shown(mask, column)], NULL});
    json_append_item(list, text_of(fields));
}

static Rows *list_columns(const Session *session, const Snapshot *latest, const char *name,
                          GError **error)
{
    g_autoptr(Mask) mask = mask_new(session, false);
    g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, latest->id);
    const MaskSnapshot *snapshot = mask_snapshot(mask, latest->id);
    if (!mask_examine_rows(mask, id, error))
        return NULL;
    g_autoptr(GString) list = g_string_new("[");
    MaskColumn *named = snapshot && name ? mask_dataset_column(snapshot->dataset, name) : NULL;
    if (named)
        append_column(list, mask, named);
    for (guint i = 0; snapshot && !name && i < snapshot->columns->len; i++)
        append_column(list, mask, snapshot->columns->pdata[i]);
    return sql_rows(
        mask->sql,
        "SELECT value ->> 0 AS column_name, nullif(value ->> 1, '') AS personal,"
        " (SELECT iif(is_personal, 'personal', 'not personal') FROM assay_annotation"
        "  WHERE dataset_id = ? AND column_name = value ->> 0 COLLATE NOCASE) AS annotated,"
        " value ->> 2 AS outputs_show FROM json_each(?)",
        SQL_VALUES(sql_int(latest->dataset_id), sql_string(g_string_append_c(list, ']'))));
}

static bool annotate_and_list(const Session *session, const AssayAnnotateOptions *options,
                              Rows **columns, GError **error)
{
    g_autoptr(Snapshot) latest = annotate(session->workbench, options, error);
    if (!latest || !profiling_ensure(session, latest, error))
        return false;
    workbench_begin_reading(session->workbench);
    g_autoptr(Rows) rows = list_columns(session, latest, options->column, error);
    if (!workbench_end(session->workbench, rows, error))
        return false;
    *columns = g_steal_pointer(&rows);
    return true;
}

AssayVerdict assay_annotate(AssaySession *session, const AssayAnnotateOptions *options,
                            AssayRows **columns, GError **error)
{
    bool ok = check_options(options, error) && operation_open_workbench(session, false, error) &&
              annotate_and_list(&session->core, options, columns, error);
    return operation_end_with(session, ok, error);
}
