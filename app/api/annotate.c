#include "annotate.h"

#include "base/escape.h"
#include "base/name.h"
#include "store/load/profiling.h"
#include "store/privacy/mask.h"

static Snapshot *find_latest(Sql *sql, const char *dataset, GError **error)
{
    if (strchr(dataset, '@')) {
        error_set(error, "an annotation holds for all loads, so name the dataset without @.");
        return NULL;
    }
    return snapshot_find(sql, dataset, error);
}

/* Each spelling that the name has in some load. The latest comes first. */
static GStrv find_spellings(Sql *sql, const Snapshot *latest, const char *column, GError **error)
{
    g_autoptr(Rows) rows = sql_rows(
        sql,
        "SELECT name FROM assay_snapshot s JOIN assay_column ON snapshot_id = s.id WHERE dataset_id = ?"
        " GROUP BY name ORDER BY max(version) DESC, min(position)",
        SQL_VALUES(sql_int(latest->dataset_id)));
    g_auto(GStrv) names = rows_strings(rows, "name");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int i = 0; names[i]; i++)
        if (names_match(column, names[i]))
            g_strv_builder_add(builder, names[i]);
    g_auto(GStrv) spellings = g_strv_builder_end(builder);
    if (!sql_check(sql, error))
        return NULL;
    g_autofree char *advice = spellings[0] ? NULL : name_advice(column, (const char *const *)names);
    return !advice || fail(error, "%s has no column named %s.%s", latest->dataset, column, advice)
               ? g_steal_pointer(&spellings)
               : NULL;
}

static void store(Sql *sql, const Snapshot *latest, const char *name, Annotation annotation)
{
    SqlValue dataset = sql_int(latest->dataset_id);
    sql_run(sql,
            "DELETE FROM assay_annotation WHERE dataset_id = ? AND coalesce(column_name = ?, true)",
            SQL_VALUES(dataset, sql_text(name)));
    if (annotation != ANNOTATION_FORGET)
        sql_run(sql, "INSERT INTO assay_annotation VALUES (?, ?, ?)",
                SQL_VALUES(dataset, sql_text(name), sql_int(annotation == ANNOTATION_PERSONAL)));
    if (annotation == ANNOTATION_NOT_PERSONAL)
        sql_run(
            sql,
            "DELETE FROM assay_finding WHERE file = 'built-in' AND rule = 'personal data' AND column_name = ?2"
            " AND snapshot_id IN (SELECT id FROM assay_snapshot WHERE dataset_id = ?1)",
            SQL_VALUES(dataset, sql_text(name)));
}

bool annotate_set(const Session *session, const char *dataset, const char *column,
                  Annotation annotation, GError **error)
{
    g_assert(column || annotation == ANNOTATION_FORGET);
    Sql *sql = &session->workbench->sql;
    workbench_begin(session->workbench);
    g_autoptr(Snapshot) latest = find_latest(sql, dataset, error);
    g_auto(GStrv) spellings = latest && column ? find_spellings(sql, latest, column, error) : NULL;
    if (latest && !column)
        store(sql, latest, NULL, annotation);
    for (int i = 0; spellings && spellings[i]; i++)
        store(sql, latest, spellings[i], annotation);
    return workbench_end(session->workbench, latest && (!column || spellings), error);
}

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
    const MaskSnapshot *load = mask_snapshot(mask, latest->id);
    if (!mask_examine_rows(mask, id, error))
        return NULL;
    g_autoptr(GString) list = g_string_new("[");
    MaskColumn *named = load && name ? mask_dataset_column(load->dataset, name) : NULL;
    if (named)
        append_column(list, mask, named);
    for (guint i = 0; load && !name && i < load->columns->len; i++)
        append_column(list, mask, load->columns->pdata[i]);
    return sql_rows(
        mask->sql,
        "SELECT value ->> 0 AS column_name, nullif(value ->> 1, '') AS personal,"
        " (SELECT iif(is_personal, 'personal', 'not personal') FROM assay_annotation"
        "  WHERE dataset_id = ? AND column_name = value ->> 0 COLLATE NOCASE) AS annotated,"
        " value ->> 2 AS outputs_show FROM json_each(?)",
        SQL_VALUES(sql_int(latest->dataset_id), sql_string(g_string_append_c(list, ']'))));
}

Rows *annotate_list(const Session *session, const char *dataset, const char *column, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Snapshot) latest = find_latest(sql, dataset, error);
    g_auto(GStrv) spellings = latest && column ? find_spellings(sql, latest, column, error) : NULL;
    if (!latest || (column && !spellings) || !measure_if_missing(session, latest, error))
        return NULL;
    workbench_begin_reading(session->workbench);
    g_autoptr(Rows) rows = list_columns(session, latest, column, error);
    return workbench_end(session->workbench, rows, error) ? g_steal_pointer(&rows) : NULL;
}
