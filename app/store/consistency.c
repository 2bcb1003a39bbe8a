#include "consistency.h"

enum {
    MIN_ROW_BYTES = 4,
    FEW_ROWS = 1 << 20, /* too few for a false count to exhaust memory */
};

/* Results of SSIS may lack any figure. */
static const char COLUMNS[] =
    "SELECT position, name, unit, imported_from NOTNULL OR profiled_at ISNULL OR (type NOTNULL"
    " AND null_count BETWEEN 0 AND row_count AND distinct_count BETWEEN 0 AND row_count"
    " AND misfit_count BETWEEN 0 AND row_count) AS is_sound"
    " FROM assay_snapshot s JOIN assay_column c ON snapshot_id = s.id"
    " LEFT JOIN assay_profile ON column_id = c.id WHERE s.id = ? ORDER BY position";

static bool is_utf8(Text text)
{
    return text_find_invalid(text) == text_end(text);
}

static bool has_sound_columns(const Rows *columns)
{
    for (guint i = 0; i < columns->count; i++) {
        Row column = {columns, i};
        if (row_count(column, "position") != i + 1 || !row_count(column, "is_sound") ||
            !is_utf8(row_text(column, "name")) || !is_utf8(row_text(column, "unit")))
            return false;
    }
    return true;
}

static bool could_hold(Sql *sql, guint64 rows)
{
    return rows < FEW_ROWS || rows <= (guint64)sql_size(sql) / MIN_ROW_BYTES;
}

static bool is_sound(Sql *sql, guint64 snapshot_id)
{
    const SqlValue *id = SQL_VALUES(sql_int(snapshot_id));
    g_autoptr(Rows) columns = sql_rows(sql, COLUMNS, id);
    g_autoptr(Rows) found = sql_rows(
        sql,
        "SELECT row_count, rows_table, imported_from, profiled_at, typeof(row_count) = 'integer'"
        " AND row_count >= -(imported_from NOTNULL AND rows_table ISNULL)"
        " AND (rows_table ISNULL OR rows_table = 'assay_rows_' || id AND imported_from ISNULL) AS is_sound"
        " FROM assay_snapshot WHERE id = ?",
        id);
    Row load = {found, 0};
    return found->count && row_count(load, "is_sound") && has_sound_columns(columns) &&
           (columns->count || row_has(load, "imported_from") || !row_has(load, "profiled_at")) &&
           (!row_has(load, "rows_table") || could_hold(sql, row_count(load, "row_count")));
}

bool soundness_verify(Sql *sql, guint64 snapshot_id, const char *title)
{
    g_autofree char *name = g_strdup_printf("load %" G_GUINT64_FORMAT, snapshot_id);
    if (g_hash_table_contains(sql->verified, name))
        return true;
    if (!is_sound(sql, snapshot_id)) {
        sql_note_damage(sql, "what it holds about %s does not add up", title);
        return false;
    }
    g_hash_table_add(sql->verified, g_steal_pointer(&name));
    return true;
}
