#include "outlines.h"

#include "values/abridge.h"
#include "values/temporal.h"

enum {
    ROWS_FOR_PERCENTILES = 100 /* with fewer, a percentile proves too little about counts of rows */
};

static double place_of(Row column, const char *figure, ValueType type)
{
    Temporal temporal;
    if (!row_has(column, figure) || row_count(column, "misfit_count") ||
        row_count(column, "infinite_count"))
        return NAN;
    if (type_is_number(type))
        return g_ascii_strtod(row_string(column, figure), NULL);
    return type_is_temporal(type) && temporal_parse(row_text(column, figure), ORDER_DMY, &temporal)
               ? (double)temporal.ticks
               : NAN;
}

static void read_column(ColumnFacts *column, Row row)
{
    ValueType type = (ValueType)MAX(text_find(row_text(row, "type"), TYPE_NAMES), 0);
    guint64 filled = row_count(row, "row_count") - row_count(row, "null_count");
    bool has_exact_ends = type == TYPE_TEXT && row_count(row, "max_length") <= MAX_QUOTED_BYTES / 4;
    *column = (ColumnFacts){
        .name = g_strdup(row_string(row, "column_name")),
        .label = label_of_column(row_string(row, "column_name")),
        .type = type,
        .is_code = text_equal(row_text(row, "convention"), text_of("code")),
        .filled_count = filled,
        .distinct_count = row_count(row, "distinct_count"),
        .commonest_count = MAX(row_count(row, "top_count"), row_count(row, "null_count")),
        .min_length = row_count(row, "min_length"),
        .max_length = row_count(row, "max_length"),
        .least = place_of(row, "min_value", type),
        .most = place_of(row, "max_value", type),
        .min_usual = filled < ROWS_FOR_PERCENTILES ? NAN : place_of(row, "low", type),
        .max_usual = filled < ROWS_FOR_PERCENTILES ? NAN : place_of(row, "high", type),
        .first_text = has_exact_ends ? text_copy(row_text(row, "min_value")) : NULL,
        .last_text = has_exact_ends ? text_copy(row_text(row, "max_value")) : NULL,
    };
}

static void read_declared_keys(Sql *sql, const Snapshot *snapshot, TableFacts *facts)
{
    g_autoptr(Rows) keys = sql_rows(sql, "SELECT * FROM assay_declared_key WHERE snapshot_id = ?",
                                    SQL_VALUES(sql_int(snapshot->id)));
    for (guint i = 0; i < keys->count; i++) {
        Row key = {keys, i};
        g_auto(GStrv) names = sql_json_strings(sql, row_string(key, "columns"));
        g_autofree ColumnList *columns =
            table_facts_find_columns(facts, (const char *const *)names);
        if (columns && row_has(key, "parent_dataset")) {
            DeclaredReference reference = {
                g_steal_pointer(&columns), g_strdup(row_string(key, "parent_dataset")),
                sql_json_strings(sql, row_string(key, "parent_columns"))};
            g_array_append_val(facts->references, reference);
        } else if (!facts->declared_key && text_equal(row_text(key, "kind"), text_of("primary"))) {
            facts->declared_key = g_steal_pointer(&columns);
        }
    }
}

TableFacts *table_facts_load(Sql *sql, const Snapshot *snapshot, Comparison comparison,
                             double strength)
{
    /* With -> a percentile keeps its digits, and SQLite's rounding stays out of it. */
    guint64 percent = (guint64)MIN(ceil(100 * (1 - strength)) + 1, 100);
    g_autoptr(Rows) columns = sql_rows(
        sql,
        "SELECT *, trim(percentiles -> ?2, '\"') AS low, trim(percentiles -> (100 - ?2), '\"') AS high,"
        " (SELECT count FROM assay_frequency WHERE column_id = p.column_id AND kind = 'value' AND rank = 1) AS top_count"
        " FROM assay_column_in_snapshot JOIN assay_profile p USING (column_id) WHERE snapshot_id = ?1 ORDER BY position",
        SQL_VALUES(sql_int(snapshot->id), sql_int(percent)));
    TableFacts *facts = table_facts_new(snapshot->dataset, columns->count);
    facts->row_count = snapshot->row_count;
    facts->comparison = comparison;
    for (guint i = 0; i < columns->count; i++)
        read_column(&facts->columns[i], (Row){columns, i});
    read_declared_keys(sql, snapshot, facts);
    return facts;
}
