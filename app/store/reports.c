#include "reports.h"

#include "base/id_list.h"

Rows *report_snapshot(Sql *sql, const Snapshot *snapshot)
{
    return sql_rows(sql, "SELECT * FROM assay_snapshots WHERE snapshot_id = ?",
                    SQL_VALUES(sql_int(snapshot->id)));
}

Rows *report_loads(Sql *sql, const char *dataset)
{
    return sql_rows(
        sql,
        "SELECT * FROM assay_snapshots WHERE ?1 IS NULL OR dataset = ?1 ORDER BY dataset COLLATE NOCASE, version",
        SQL_VALUES(sql_text(dataset)));
}

Rows *report_named(Sql *sql, const char *const *references, const char *condition, GError **error)
{
    g_autoptr(GArray) dataset_ids = id_list_new();
    g_autoptr(GArray) ids = id_list_new();
    for (int i = 0; references[i]; i++) {
        g_autoptr(Snapshot) snapshot = snapshot_find(sql, references[i], error);
        if (!snapshot)
            return NULL;
        if (strchr(references[i], '@'))
            id_list_add(ids, snapshot->id);
        else
            id_list_add(dataset_ids, snapshot->dataset_id);
    }
    g_autofree char *datasets_json = id_list_to_json(dataset_ids);
    g_autofree char *ids_json = id_list_to_json(ids);
    g_autofree char *query = g_strdup_printf(
        "SELECT s.id, name || '@' || version AS title"
        " FROM assay_snapshot s JOIN assay_dataset d ON d.id = dataset_id"
        " WHERE (? OR d.id IN (SELECT value FROM json_each(?))"
        "  OR s.id IN (SELECT value FROM json_each(?))) AND %s ORDER BY name_key, version",
        condition ? condition : "true");
    g_autoptr(Rows) rows =
        sql_rows(sql, query,
                 SQL_VALUES(sql_int(!references[0]), sql_text(datasets_json), sql_text(ids_json)));
    return sql_check(sql, error) ? g_steal_pointer(&rows) : NULL;
}

Rows *report_columns(Sql *sql, const Snapshot *snapshot, guint position)
{
    return sql_rows(
        sql,
        "SELECT * FROM assay_columns WHERE snapshot_id = ?1 AND ?2 IN (0, position) ORDER BY position",
        SQL_VALUES(sql_int(snapshot->id), sql_int(position)));
}

Rows *report_columns_of(Sql *sql, const char *snapshot_ids)
{
    g_autofree char *query = g_strdup_printf(
        "SELECT * FROM assay_columns WHERE snapshot_id IN (%s) ORDER BY snapshot_id, position",
        snapshot_ids);
    return sql_rows(sql, query, NULL);
}

Rows *report_skipped(Sql *sql, const Snapshot *snapshot, bool is_rejected, guint limit)
{
    return sql_rows(
        sql,
        "SELECT file, line, reason, substr(text, 1, 200) AS text, (SELECT count(*) FROM assay_skipped_line"
        " WHERE snapshot_id = ?1 AND is_rejected = ?2) AS total"
        " FROM assay_skipped_line WHERE snapshot_id = ?1 AND is_rejected = ?2 ORDER BY rowid LIMIT ?3",
        SQL_VALUES(sql_int(snapshot->id), sql_int(is_rejected), sql_int(limit)));
}

Rows *report_findings(Sql *sql, const char *finding_ids, guint64 snapshot_id)
{
    return sql_rows(
        sql,
        "SELECT * FROM assay_findings WHERE finding_id IN (SELECT value FROM json_each('[' || ?1 || ']'))"
        " AND ?2 IN (0, snapshot_id) ORDER BY finding_id",
        SQL_VALUES(sql_text(finding_ids), sql_int(snapshot_id)));
}

Rows *report_failures(Sql *sql, guint64 snapshot_id, const char *column)
{
    return sql_rows(
        sql,
        "SELECT * FROM assay_finding WHERE snapshot_id = ?1 AND NOT passed"
        " AND (?2 IS NULL OR ?2 IN (SELECT value FROM json_each(columns))) ORDER BY severity, id",
        SQL_VALUES(sql_int(snapshot_id), sql_text(column)));
}

Rows *report_metrics(Sql *sql, guint64 snapshot_id, guint position)
{
    return sql_rows(
        sql,
        "SELECT * FROM assay_metrics WHERE snapshot_id = ?1 AND ?2 IN (0, position) ORDER BY position, name",
        SQL_VALUES(sql_int(snapshot_id), sql_int(position)));
}

#define ASKED_NAMES(list)                                                                          \
    "(SELECT group_concat(coalesce(value, '*'), ', ') FROM json_each(" list "))"

Rows *report_requests(Sql *sql, const Snapshot *snapshot)
{
    return sql_rows(
        sql,
        "SELECT request_id, kind, answer_count, " ASKED_NAMES(
            "columns") " AS names,"
                       " iif(other_table ISNULL, " ASKED_NAMES("other_columns") ", other_table || ' (' || " ASKED_NAMES(
                           "other_columns") " || ')') AS other_names"
                                            " FROM assay_request LEFT JOIN (SELECT request_id, count(*) AS answer_count FROM assay_answer"
                                            " WHERE snapshot_id = ?1 GROUP BY 1) USING (request_id) WHERE snapshot_id = ?1 ORDER BY rank",
        SQL_VALUES(sql_int(snapshot->id)));
}

Rows *report_answers(Sql *sql, const char *snapshot_ids)
{
    g_autofree char *query = g_strdup_printf(
        "SELECT * FROM assay_answers WHERE snapshot_id IN (%s) ORDER BY answer_id", snapshot_ids);
    return sql_rows(sql, query, NULL);
}
