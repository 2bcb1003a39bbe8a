#include "portraits.h"

#include "base/name.h"
#include "discoveries.h"
#include "values/temporal.h"

typedef struct {
    Sql *sql;
    const SqlValue *id;
    PortraitCut cut;
    Portrait *portrait;
} Sitting;

static double number_in(Row row, const char *column)
{
    return row_has(row, column) ? row_real(row, column) : NAN;
}

static bool is_kept(const Sitting *sitting, const char *column)
{
    return !column ||
           (name_index_find(sitting->cut.names, column) >= 0) == sitting->cut.keeps_named;
}

static GArray *load_items(Sql *sql, const char *query, Row column)
{
    g_autoptr(Rows) rows =
        sql_rows(sql, query, SQL_VALUES(sql_int(row_count(column, "column_id"))));
    GArray *items = items_new();
    for (guint i = 0; i < rows->count; i++)
        items_add(items, value_text(rows->values->pdata[2 * i]).bytes,
                  sqlite3_value_double(rows->values->pdata[2 * i + 1]));
    return items;
}

/* NAN for text that is no value of the type. */
static double place_on_line(ValueType type, const char *text)
{
    Temporal temporal;
    if (text && type_is_number(type))
        return g_ascii_strtod(text, NULL);
    return text && type_is_temporal(type) &&
                   temporal_parse(text_trim(text_of(text)), ORDER_DMY, &temporal)
               ? (double)temporal.ticks / TICKS_PER_DAY
               : NAN;
}

static void read_percentiles(ColumnPortrait *column, Text array)
{
    g_auto(GStrv) texts = g_strsplit(array.length ? array.bytes + 1 : "", ",", 0);
    bool is_whole = g_strv_length(texts) == PERCENTILE_COUNT;
    for (int i = 0; i < PERCENTILE_COUNT; i++)
        column->percentiles[i] =
            place_on_line(column->type, is_whole ? g_strdelimit(texts[i], "\"]", ' ') : NULL);
}

/* Stands in for what SSIS does not tell, so that it claims no change that might not be one. */
static void complete_import(ColumnPortrait *column, Sql *sql, Row row)
{
    double least = place_on_line(column->type, column->least);
    double span = place_on_line(column->type, column->most) - least;
    for (int i = 0; i < PERCENTILE_COUNT; i++)
        column->percentiles[i] = least + span * i / (PERCENTILE_COUNT - 1);
    column->once = column->distinct;
    for (guint i = 0; i < column->values->len; i++)
        column->once -= g_array_index(column->values, Item, i).count > 1;
    /* Where it was not asked for the nulls, a whole list or the declaration may tell. */
    const GArray *whole =
        column->values->len >= column->distinct ? column->values : column->lengths;
    double listed = 0;
    for (guint i = 0; i < whole->len; i++)
        listed += g_array_index(whole, Item, i).count;
    if (isnan(column->nulls))
        column->nulls = listed ? column->rows - listed : (row_count(row, "is_nullable") ? NAN : 0);
    column->is_imported = true;
    column->trims_lengths = sql_run(
        sql,
        "SELECT min(trims_start OR trims_end) FROM assay_answer WHERE snapshot_id = ? AND position = ?",
        SQL_VALUES(sql_int(row_count(row, "snapshot_id")), sql_int(row_count(row, "position"))));
    column->has_spaces = !column->trims_lengths;
}

static char *spell_median(Row row)
{
    return sqlite3_value_type(row_value(row, "median")) == SQLITE_FLOAT
               ? g_strdup_printf("%.8g", row_real(row, "median"))
               : g_strdup(row_text(row, "median").bytes);
}

static ColumnPortrait load_column(Sql *sql, Row row)
{
    bool has_range = row_has(row, "min_value") && row_has(row, "max_value");
    ColumnPortrait column = {
        .name = g_strdup(row_string(row, "name")),
        .label = label_of_column(row_string(row, "name")),
        .type = (ValueType)MAX(text_find(row_text(row, "type"), TYPE_NAMES), 0),
        .is_declared = row_has(row, "declared_type"),
        .has_spaces = row_count(row, "padded_count") || row_count(row, "blank_count"),
        .nulls = number_in(row, "null_count"),
        .misfits = number_in(row, "misfit_count"),
        .distinct = number_in(row, "distinct_count"),
        .once = number_in(row, "once_count"),
        .negatives = number_in(row, "negative_count"),
        .capitals = number_in(row, "capitals_count"),
        .lowercase = number_in(row, "lowercase_count"),
        .min_length = number_in(row, "min_length"),
        .max_length = number_in(row, "max_length"),
        .mean = number_in(row, "mean"),
        .stddev = number_in(row, "stddev"),
        .least = has_range ? g_strdup(row_string(row, "min_value")) : NULL,
        .median = spell_median(row),
        .most = has_range ? g_strdup(row_string(row, "max_value")) : NULL,
        .lengths =
            load_items(sql, "SELECT length, count FROM assay_length WHERE column_id = ?", row),
        .patterns = load_items(
            sql, "SELECT example, count FROM assay_pattern WHERE column_id = ? AND example NOTNULL",
            row),
        .values = load_items(
            sql,
            "SELECT value, count FROM assay_frequency WHERE column_id = ? AND kind = 'value' ORDER BY rank",
            row),
    };
    column.first_regex = column.patterns->len ? g_strdup(row_string(row, "first_regex")) : NULL;
    column.has_surrogates = number_in(row, "max_utf16_length") > column.max_length;
    for (guint i = 0; i < column.values->len; i++)
        column.has_surrogates |=
            strpbrk(g_array_index(column.values, Item, i).text, "\xF0\xF1\xF2\xF3\xF4") != NULL;
    read_percentiles(&column, row_text(row, "percentiles"));
    return column;
}

/* Without a search, a key is known by its name: "id", or its table's own. */
static bool is_primary_key(const ColumnPortrait *column, Row row, const Label *table)
{
    const Label *label = &column->label;
    return row_count(row, "is_declared") ||
           (label->is_like_id && (!*label->stem || label_affinity(label, table) > 0.5));
}

static void load_columns(const Sitting *sitting)
{
    g_autoptr(Rows) rows = sql_rows(
        sitting->sql,
        "SELECT *, (SELECT regex FROM assay_pattern WHERE column_id = c.id AND rank = 1) AS first_regex,"
        " json_array(name) IN (SELECT columns FROM assay_declared_key WHERE snapshot_id = ?1 AND kind <> 'foreign') AS is_declared"
        " FROM assay_column c JOIN assay_profile ON column_id = c.id WHERE snapshot_id = ?1 ORDER BY position",
        sitting->id);
    Label table = label_of_table(sitting->portrait->dataset);
    for (guint i = 0; i < rows->count; i++) {
        if (!is_kept(sitting, row_string((Row){rows, i}, "name")))
            continue;
        ColumnPortrait column = load_column(sitting->sql, (Row){rows, i});
        column.rows = sitting->portrait->rows;
        if (sitting->portrait->is_imported)
            complete_import(&column, sitting->sql, (Row){rows, i});
        column.is_primary_key = is_primary_key(&column, (Row){rows, i}, &table);
        g_array_append_val(sitting->portrait->columns, column);
    }
    label_clear(&table);
}

static void load_notes(const Sitting *sitting, GArray *notes, const char *query)
{
    g_autoptr(Rows) rows = sql_rows(sitting->sql, query, sitting->id);
    for (guint i = 0; i < rows->count; i++) {
        Row row = {rows, i};
        if (!is_kept(sitting, row_string(row, "column_name")))
            continue;
        Note note = {g_strdup(row_string(row, "column_name")), g_strdup(row_string(row, "name")),
                     number_in(row, "number"), g_strdup(row_string(row, "text")),
                     text_equal(row_text(row, "file"), text_of("built-in"))};
        g_array_append_val(notes, note);
    }
}

static char *describe_parent(Sql *sql, Row row)
{
    g_auto(GStrv) columns = sql_json_strings(sql, row_string(row, "parent_columns"));
    g_autofree char *list = g_strjoinv(", ", columns);
    return g_strdup_printf("%s (%s)", row_string(row, "parent_dataset"), list);
}

static void load_relations(const Sitting *sitting)
{
    Portrait *portrait = sitting->portrait;
    g_autoptr(Rows) searches = sql_rows(
        sitting->sql, "SELECT * FROM assay_search WHERE snapshot_id = ? ORDER BY run", sitting->id);
    for (guint i = 0; i < searches->count; i++) {
        Row search = {searches, i};
        portrait->reaches[MAX(text_find(row_text(search, "kind"), DISCOVERY_KIND_NAMES), 0)] =
            (Reach){!portrait->is_imported,
                    row_has(search, "max_columns") ? row_real(search, "max_columns") : INFINITY,
                    row_real(search, "strength")};
    }
    if (!searches->count)
        return;
    /* A search may have covered thousands of tables, and only these can be asked about. */
    g_autoptr(Rows) parents = sql_rows(
        sitting->sql,
        "SELECT name FROM assay_dataset d"
        " WHERE name IN (SELECT parent_dataset FROM assay_inclusion WHERE snapshot_id IN (?1, ?2))"
        " AND EXISTS (SELECT 1 FROM assay_snapshot s CROSS JOIN assay_search ON snapshot_id = s.id"
        " WHERE dataset_id = d.id AND kind = 'inclusions' AND run IN"
        " (SELECT run FROM assay_search WHERE snapshot_id = ?1 AND kind = 'inclusions'))",
        SQL_VALUES(sitting->id[0], sql_int(sitting->cut.other_id)));
    portrait->parents = rows_strings(parents, "name");
    g_autoptr(Rows) rows =
        sql_rows(sitting->sql, "SELECT * FROM assay_discovery WHERE snapshot_id = ?", sitting->id);
    for (guint i = 0; i < rows->count; i++) {
        Row row = {rows, i};
        Relation relation = {
            .kind = MAX(text_find(row_text(row, "kind"), DISCOVERY_KIND_NAMES), 0),
            .columns = sql_json_strings(sitting->sql, row_string(row, "columns")),
            .target = row_has(row, "parent_dataset") ? describe_parent(sitting->sql, row)
                                                     : g_strdup(row_text(row, "dependent").bytes),
            .parent = g_strdup(row_string(row, "parent_dataset")),
            .rows = row_real(row, "checked_count"),
            .breaches = row_real(row, "breach_count"),
            .is_notable = row_count(row, "is_notable"),
            .is_primary = row_has(row, "remark"),
        };
        g_array_append_val(portrait->relations, relation);
    }
}

Portrait *portrait_load(Sql *sql, const Snapshot *snapshot, PortraitCut cut)
{
    Portrait *portrait = portrait_new(snapshot->dataset);
    Sitting sitting = {sql, SQL_VALUES(sql_int(snapshot->id)), cut, portrait};
    g_autoptr(Rows) found = sql_rows(
        sql,
        "SELECT nullif(row_count, -1) AS row_count, duplicate_rows, is_redacted,"
        " iif(imported_from ISNULL, rejected_count, NULL) AS rejected_count FROM assay_snapshot WHERE id = ?",
        sitting.id);
    if (!found->count)
        return portrait;
    portrait->rows = number_in((Row){found, 0}, "row_count");
    portrait->is_imported = snapshot->is_imported;
    /* Of an empty table, SSIS names only the columns that cannot be null. */
    portrait->may_lack_columns =
        snapshot->is_imported &&
        !(portrait->rows > 0 &&
          sql_run(
              sql,
              "SELECT 1 FROM assay_request WHERE snapshot_id = ? AND kind = 'nulls' AND columns = '[null]'",
              sitting.id));
    portrait->is_sample = snapshot->is_sample;
    portrait->duplicates = number_in((Row){found, 0}, "duplicate_rows");
    portrait->rejected = number_in((Row){found, 0}, "rejected_count");
    portrait->has_values = !row_count((Row){found, 0}, "is_redacted");
    load_columns(&sitting);
    for (guint i = 0; i < portrait->columns->len; i++)
        g_array_index(portrait->columns, ColumnPortrait, i).is_sample = snapshot->is_sample;
    load_notes(
        &sitting, portrait->metrics,
        "SELECT column_name, name, file, iif(typeof(value) = 'text', NULL, value) AS number,"
        " iif(typeof(value) = 'real', printf('%.8g', value), value) AS text FROM assay_metrics WHERE snapshot_id = ?");
    if (cut.is_brief)
        return portrait;
    load_notes(
        &sitting, portrait->findings,
        "SELECT column_name, rule AS name, file, iif(passed, 0, 1 + (severity = 'error')) AS number, message AS text"
        " FROM assay_finding WHERE snapshot_id = ? AND was_run AND kind <> 'no_drift'");
    load_relations(&sitting);
    return portrait;
}
