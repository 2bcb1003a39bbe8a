/* Whole pages that come free are overwritten or cut off by the vacuum. But where rows of several
 * snapshots share a page, SQLite may have left stale copies of them in its gaps while balancing, so
 * the shared tables that hold data are written afresh. */
#include "removal.h"

#include "typed_view.h"

static void remove_rows(Sql *sql, const Snapshot *snapshot)
{
    if (!snapshot->rows_table)
        return;
    sql_script(sql, "DROP TABLE \"%w\"", snapshot->rows_table);
    typed_view_forget(sql, snapshot);
}

void removal_prune(Sql *sql, const Snapshot *snapshot)
{
    const SqlValue *of_snapshot = SQL_VALUES(sql_int(snapshot->id));
    sql_run(sql, "UPDATE assay_snapshot SET rows_table = NULL, typed_select = NULL WHERE id = ?",
            of_snapshot);
    sql_run(sql, "UPDATE assay_skipped_line SET text = NULL WHERE snapshot_id = ?", of_snapshot);
    typed_view_refresh(sql, snapshot->dataset);
    remove_rows(sql, snapshot);
    sql_script(sql, "PRAGMA incremental_vacuum");
}

void removal_drop(Sql *sql, const Snapshot *snapshot)
{
    sql_run(sql, "DELETE FROM assay_snapshot WHERE id = ?", SQL_VALUES(sql_int(snapshot->id)));
    sql_run(
        sql,
        "DELETE FROM assay_dataset WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM assay_snapshot WHERE dataset_id = ?1)",
        SQL_VALUES(sql_int(snapshot->dataset_id)));
    sql_script(sql, "PRAGMA incremental_vacuum");
    typed_view_refresh(sql, snapshot->dataset);
    remove_rows(sql, snapshot);
    sql_script(sql, "PRAGMA incremental_vacuum");
}

/* Children come after their parents. */
static void rewrite(Sql *sql, const char *const *tables, gsize count)
{
    for (gsize i = 0; i < count; i++)
        sql_script(sql, "CREATE TEMP TABLE %s_copy AS SELECT * FROM %s", tables[i], tables[i]);
    for (gsize i = count; i-- > 0;)
        sql_script(sql, "DELETE FROM %s", tables[i]);
    sql_script(sql, "PRAGMA incremental_vacuum");
    for (gsize i = 0; i < count; i++)
        sql_script(sql, "INSERT INTO %s SELECT * FROM %s_copy; DROP TABLE %s_copy", tables[i],
                   tables[i], tables[i]);
}

void removal_finish(Sql *sql, bool has_dropped)
{
    static const char *const tables[] = {"assay_skipped_line", "assay_profile", "assay_frequency",
                                         "assay_length",       "assay_pattern", "assay_bin"};
    rewrite(sql, tables, has_dropped ? G_N_ELEMENTS(tables) : 1);
}
