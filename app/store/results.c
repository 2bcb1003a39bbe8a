#include "results.h"

#include "base/escape.h"
#include "profile/statistics.h"
#include "typed_view.h"
#include "values/decimal.h"
#include "values/personal_column.h"

#define MIN_KEY_STRENGTH 0.95

void results_store_types(Sql *sql, const Snapshot *snapshot, const Profile *profile)
{
    g_autoptr(Rows) columns = snapshot_columns(sql, snapshot);
    if (columns->count != profile->column_count) {
        sql_note(sql, SQLITE_CORRUPT);
        return;
    }
    g_auto(GStrv) names = rows_strings(columns, "name");
    TableSubject subject = table_subject(snapshot->dataset, (const char *const *)names);
    for (guint i = 0; i < columns->count; i++) {
        const CastPlan *typing = &profile->columns[i].typing;
        PersonalKind personal =
            personal_judge(&profile->columns[i].personal, subject, names[i], typing->type);
        sql_run(
            sql,
            "UPDATE assay_column SET type = ?, convention = nullif(?, ''), unit = iif(?3, char(?3), NULL),"
            " equality = ?, narrower_type = nullif(?, 'empty'), personal = ? WHERE id = ?",
            SQL_VALUES(sql_text(TYPE_NAMES[typing->type]),
                       sql_text(VALUE_FORMAT_NAMES[typing->convention]), sql_int(typing->unit),
                       sql_text(EQUALITY_NAMES[typing->comparison]),
                       sql_text(TYPE_NAMES[profile->columns[i].narrower_type]),
                       sql_text(PERSONAL_NAMES[personal]),
                       sql_int(row_count((Row){columns, i}, "id"))));
    }
    if (snapshot->rows_table)
        typed_view_define(sql, snapshot, columns, profile);
    typed_view_refresh(sql, snapshot->dataset);
}

/* A number is stored as a double, unless that would lose digits of its whole part. */
static SqlValue percentile_value(const ColumnProfile *column, const GString *text)
{
    if (!text || !type_is_number(column->typing.type))
        return sql_string(text);
    Number number = decimal_number(text->str);
    if (number_magnitude(&number) <= NUMBER_DOUBLE_DIGITS || column->typing.type == TYPE_FLOAT)
        return sql_real(g_ascii_strtod(text->str, NULL));
    return !number.exponent && number_fits_int64(&number) ? sql_int(number_scaled(&number, 0))
                                                          : sql_string(text);
}

/* Returns the statement that store_statistics runs. */
static char *write_insert(void)
{
    GString *statement = g_string_new("INSERT INTO assay_profile (column_id, percentiles");
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++)
        g_string_append(g_string_append(statement, ", "), statistic->name);
    g_string_append(statement, ") VALUES (?, ?");
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++)
        g_string_append(statement, ", ?");
    return g_string_free(g_string_append_c(statement, ')'), false);
}

/* Counts are bound as doubles. Their columns are declared INTEGER, so SQLite stores integers. */
static void store_statistics(Sql *sql, const char *insert, guint64 id, const ColumnProfile *column)
{
    g_autoptr(GArray) values = g_array_new(true, false, sizeof(SqlValue));
    g_array_append_vals(values, SQL_VALUES(sql_int(id), sql_string(column->percentile_json)), 2);
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++) {
        SqlValue value;
        if (statistic->kind == STATISTIC_PERCENTILE)
            value = percentile_value(column, STATISTIC_TEXT_OF(column, statistic));
        else if (statistic_is_text(statistic))
            value = sql_string(STATISTIC_TEXT_OF(column, statistic));
        else
            value = sql_real(STATISTIC_NUMBER_OF(column, statistic));
        g_array_append_val(values, value);
    }
    sql_run(sql, insert, (const SqlValue *)values->data);
}

static void store_frequencies(Sql *sql, guint64 id, const char *kind, const TextList *list)
{
    if (!list->count)
        return;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(SqlValue));
    guint64 rank = 0;
    for (TextItem item = {0}; text_list_step(list, &item);) {
        const SqlValue row[] = {sql_int(id), sql_text(kind), sql_int(++rank), sql_int(item.number),
                                sql_bytes(item.text)};
        g_array_append_vals(values, row, G_N_ELEMENTS(row));
    }
    sql_insert(sql, "assay_frequency", values, list->count);
}

/* In the order of the table's key, so that each row goes at the end. */
static void store_lists(Sql *sql, guint64 id, const ColumnProfile *column)
{
    store_frequencies(sql, id, "highest", &column->highest);
    store_frequencies(sql, id, "lowest", &column->lowest);
    store_frequencies(sql, id, "misfit", &column->misfits);
    store_frequencies(sql, id, "placeholder", &column->placeholders);
    store_frequencies(sql, id, "value", &column->values);
    for (guint i = 0; i < column->lengths->len; i++) {
        const LengthCount *item = &g_array_index(column->lengths, LengthCount, i);
        sql_run(sql, "INSERT INTO assay_length VALUES (?, ?, ?)",
                SQL_VALUES(sql_int(id), sql_int(item->length), sql_int(item->count)));
    }
    for (guint i = 0; i < column->patterns->len; i++) {
        const Pattern *item = &g_array_index(column->patterns, Pattern, i);
        sql_run(sql, "INSERT INTO assay_pattern VALUES (?, ?, ?, ?, ?)",
                SQL_VALUES(sql_int(id), sql_int(i + 1), sql_text(item->regex), sql_int(item->count),
                           sql_string(item->example)));
    }
    for (guint i = 0; i < column->histogram->len; i++) {
        const Bin *bin = &g_array_index(column->histogram, Bin, i);
        sql_run(sql, "INSERT INTO assay_bin VALUES (?, ?, ?, ?, ?)",
                SQL_VALUES(sql_int(id), sql_int(i + 1), sql_text(bin->low), sql_text(bin->high),
                           sql_int(bin->count)));
    }
}

static void store_key(Sql *sql, const Snapshot *snapshot, const char *name, double strength)
{
    g_autofree char *columns = json_from_strings((const char *const[]){name, NULL});
    sql_run(sql, "INSERT INTO assay_key (snapshot_id, columns, strength) VALUES (?, ?, ?)",
            SQL_VALUES(sql_int(snapshot->id), sql_text(columns), sql_real(strength)));
}

void results_store_profile(Sql *sql, const Snapshot *snapshot, const Profile *profile)
{
    const SqlValue *of_snapshot = SQL_VALUES(sql_int(snapshot->id));
    if (snapshot->is_profiled) {
        sql_run(
            sql,
            "DELETE FROM assay_profile WHERE column_id IN (SELECT id FROM assay_column WHERE snapshot_id = ?)",
            of_snapshot);
        sql_run(sql, "DELETE FROM assay_finding WHERE snapshot_id = ? AND file = 'built-in'",
                of_snapshot);
        sql_run(sql, "DELETE FROM assay_key WHERE snapshot_id = ? AND rank IS NULL", of_snapshot);
    }
    bool has_keys =
        sql_run(sql, "SELECT count(*) FROM assay_search WHERE snapshot_id = ? AND kind = 'keys'",
                of_snapshot);
    g_autoptr(Rows) columns = snapshot_columns(sql, snapshot);
    g_autofree char *insert = write_insert();
    for (guint i = 0; i < MIN(columns->count, profile->column_count); i++) {
        const ColumnProfile *column = &profile->columns[i];
        guint64 id = row_count((Row){columns, i}, "id");
        store_statistics(sql, insert, id, column);
        store_lists(sql, id, column);
        if (column->key_strength >= MIN_KEY_STRENGTH && !has_keys && !snapshot->is_sample)
            store_key(sql, snapshot, row_string((Row){columns, i}, "name"), column->key_strength);
    }
    sql_run(
        sql,
        "UPDATE assay_snapshot SET duplicate_rows = ?, profiled_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = ?",
        SQL_VALUES(sql_number(profile->duplicate_rows), sql_int(snapshot->id)));
}
