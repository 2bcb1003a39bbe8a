/* A file may answer the same question several times, and with different options. The answer that
 * tells most is taken. SQLite takes the other columns of a group from the row that has its max().
 */
#include "as_profile.h"

#define ITEM_COUNT "(SELECT coalesce(max(rank), 0) FROM assay_answer_item WHERE answer_id = a.id)"

/* Has the best answer's id as answer_id, and its column's as column_id. */
#define BEST_OF_COLUMNS(kind, merit)                                                               \
    "(SELECT a.id AS answer_id, c.id AS column_id, distinct_count, row_count, max(" merit          \
    ") FROM assay_answer a"                                                                        \
    " JOIN assay_column c USING (snapshot_id, position)"                                           \
    " WHERE snapshot_id = ?1 AND kind = '" kind "' GROUP BY position)"

/* Each takes the snapshot's id. */
static const char *const STEPS[] = {
    "INSERT OR FAIL INTO assay_profile (column_id, null_count, distinct_count, min_value, max_value, mean, stddev, key_strength)"
    " SELECT c.id, max(null_count), max(distinct_count), max(min_value), max(max_value), max(mean), max(stddev),"
    " max(iif(kind = 'key' AND json_array_length(columns) = 1, strength, NULL))"
    " FROM assay_column c LEFT JOIN assay_answer USING (snapshot_id, position) WHERE c.snapshot_id = ?1 GROUP BY c.id",

    /* As many as a profile keeps. */
    "INSERT OR FAIL INTO assay_frequency SELECT column_id, 'value', rank, count, value"
    " FROM " BEST_OF_COLUMNS(
        "values",
        ITEM_COUNT) " CROSS JOIN assay_answer_item USING (answer_id)"
                    " WHERE rank <= 1000 AND (distinct_count <= 1000 OR rank <= 20 OR 1000 * count > row_count)",

    "INSERT OR FAIL INTO assay_length SELECT column_id, length, sum(count)"
    " FROM " BEST_OF_COLUMNS(
        "lengths",
        "-coalesce(trims_start + trims_end, 2)") " CROSS JOIN assay_answer_item USING (answer_id) GROUP BY 1, 2",

    "UPDATE OR FAIL assay_profile SET (min_length, max_length) ="
    " (SELECT min(length), max(length) FROM assay_length l WHERE l.column_id = assay_profile.column_id)"
    " WHERE column_id IN (SELECT id FROM assay_column WHERE snapshot_id = ?1)",

    "UPDATE OR FAIL assay_imported_column SET patterns_id = answer_id"
    " FROM " BEST_OF_COLUMNS(
        "patterns", ITEM_COUNT) " best WHERE best.column_id = assay_imported_column.column_id",

    /* Each is ranked among its kind, and then goes to that kind's table. */
    "INSERT OR FAIL INTO temp.adopted SELECT id, kind, row_number() OVER (PARTITION BY kind ORDER BY strength DESC, id)"
    " FROM (SELECT *, max(" ITEM_COUNT
    ") FROM assay_answer a WHERE snapshot_id = ?1 AND strength NOTNULL"
    " GROUP BY kind, columns, other_columns, parent_snapshot_id)",

    "INSERT OR FAIL INTO assay_key SELECT ?1, columns, strength, rank FROM temp.adopted"
    " CROSS JOIN assay_answer USING (id, kind) WHERE kind = 'key'",

    "INSERT OR FAIL INTO assay_dependency SELECT ?1, rank, columns, other_columns ->> 0, strength, CASE"
    " WHEN EXISTS (SELECT 1 FROM assay_key k WHERE snapshot_id = ?1 AND k.columns = a.columns AND strength >= 0.95) THEN 'key'"
    " WHEN EXISTS (SELECT 1 FROM assay_column c JOIN assay_profile p ON column_id = c.id"
    "  WHERE snapshot_id = ?1 AND name = other_columns ->> 0 AND 0.95 * a.row_count <= max(coalesce(p.null_count, 0),"
    "  coalesce((SELECT count FROM assay_frequency WHERE column_id = c.id AND kind = 'value' AND rank = 1), 0)))"
    " THEN 'constant' END"
    " FROM temp.adopted CROSS JOIN assay_answer a USING (id, kind) WHERE kind = 'dependency'",

    /* SSIS gives a strength alone, which is taken to be a share of the rows that are not null. */
    "INSERT OR FAIL INTO assay_inclusion SELECT ?1, rank, columns, dataset, version, other_columns, checked,"
    " max(CAST(round(checked * (1 - strength)) AS INTEGER), NOT coalesce(holds, false)), NULL, NULL, false, false, false"
    " FROM (SELECT rank, columns, other_columns, strength, holds, parent_snapshot_id, a.row_count - coalesce("
    "  (SELECT max(n.null_count) FROM assay_answer n WHERE n.snapshot_id = ?1 AND n.position = a.position), 0) AS checked"
    "  FROM temp.adopted CROSS JOIN assay_answer a USING (id, kind) WHERE kind = 'inclusion' AND row_count NOTNULL)"
    " JOIN assay_snapshots ON snapshot_id = parent_snapshot_id",

    /* It tells no row's number, and of a dependency's group only the usual value. */
    "INSERT OR FAIL INTO assay_violation SELECT ?1, iif(kind = 'dependency', 'dependencies', kind || 's'), a.rank,"
    " i.rank, 0, count, usual_count, count + usual_count,"
    " value, NULL, usual_value FROM temp.adopted a CROSS JOIN assay_answer_item i ON answer_id = a.id WHERE i.rank <= 100",
};

void answers_adopt(Sql *sql, const Snapshot *snapshot, guint64 run)
{
    sql_run(sql, "CREATE TEMP TABLE IF NOT EXISTS adopted (id INTEGER PRIMARY KEY, kind, rank)",
            NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(STEPS); i++)
        sql_run(sql, STEPS[i], SQL_VALUES(sql_int(snapshot->id)));
    sql_run(
        sql,
        "INSERT OR FAIL INTO assay_search SELECT DISTINCT ?, iif(kind = 'dependency', 'dependencies', kind || 's'),"
        " ?, 0, 1, false, NULL FROM temp.adopted",
        SQL_VALUES(sql_int(snapshot->id), sql_int(run)));
    sql_run(sql, "DELETE FROM temp.adopted", NULL);
}
