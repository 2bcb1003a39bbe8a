#include "results.h"

#include "base/escape.h"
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

static void store_counts(Sql *sql, guint64 id, const ColumnProfile *column, double key_strength)
{
    const LengthCount *lengths = (const LengthCount *)column->lengths->data;
    guint length_count = column->lengths->len;
    bool has_case = type_has_case(column->typing.type);
    double characters = 0;
    double rows = 0;
    for (guint i = 0; i < length_count; i++) {
        characters += (double)lengths[i].length * (double)lengths[i].count;
        rows += (double)lengths[i].count;
    }
    sql_run(
        sql,
        "INSERT INTO assay_profile (column_id, null_count, distinct_count, once_count, misfit_count,"
        " empty_count, blank_count, padded_count, infinite_count, key_strength, min_length, max_length,"
        " mean_length, min_value, max_value, garbled_count, max_utf16_length,"
        " capitals_count, lowercase_count)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_VALUES(sql_int(id), sql_int(column->null_count), sql_int(column->distinct_count),
                   sql_int(column->once_count), sql_int(column->misfit_count),
                   sql_int(column->empty_count), sql_int(column->blank_count),
                   sql_int(column->padded_count),
                   type_is_number(column->typing.type) ? sql_int(column->infinite_count) : SQL_NULL,
                   sql_real(key_strength), length_count ? sql_int(lengths[0].length) : SQL_NULL,
                   length_count ? sql_int(lengths[length_count - 1].length) : SQL_NULL,
                   length_count ? sql_real(characters / rows) : SQL_NULL,
                   sql_string(column->min_value), sql_string(column->max_value),
                   sql_int(column->garbled_count),
                   length_count ? sql_int(column->max_utf16_length) : SQL_NULL,
                   has_case ? sql_int(column->capitals_count) : SQL_NULL,
                   has_case ? sql_int(column->lowercase_count) : SQL_NULL));
}

/* A double, unless that would not even hold the whole part. */
static SqlValue percentile(const ColumnProfile *column, int p)
{
    const char *text = column->statistics->percentiles[p];
    if (!type_is_number(column->typing.type))
        return sql_text(text);
    Number number = decimal_number(text);
    if (number_magnitude(&number) <= NUMBER_DOUBLE_DIGITS || column->typing.type == TYPE_FLOAT)
        return sql_real(g_ascii_strtod(text, NULL));
    return !number.exponent && number_fits_int64(&number) ? sql_int(number_scaled(&number, 0))
                                                          : sql_text(text);
}

static void store_statistics(Sql *sql, guint64 id, const ColumnProfile *column)
{
    const Statistics *statistics = column->statistics;
    bool is_number = type_is_number(column->typing.type);
    g_autoptr(GString) percentiles = g_string_new("[");
    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        if (is_number)
            g_string_append(percentiles, statistics->percentiles[p]);
        else
            json_append_string(percentiles, text_of(statistics->percentiles[p]));
        g_string_append_c(percentiles, p + 1 < PERCENTILE_COUNT ? ',' : ']');
    }
    sql_run(
        sql,
        "UPDATE assay_profile SET (outlier_count, scale, p1, p5, q1, median, q3, p95, p99, percentiles)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE column_id = ?",
        SQL_VALUES(sql_int(statistics->outlier_count), sql_int((guint64)statistics->scale),
                   percentile(column, 1), percentile(column, 5), percentile(column, 25),
                   percentile(column, 50), percentile(column, 75), percentile(column, 95),
                   percentile(column, 99), sql_string(percentiles), sql_int(id)));
    if (is_number)
        sql_run(
            sql,
            "UPDATE assay_profile SET (zero_count, negative_count, precision, sum, mean, stddev, stddev_sample,"
            " skewness, kurtosis) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE column_id = ?",
            SQL_VALUES(sql_int(statistics->zero_count), sql_int(statistics->negative_count),
                       sql_int((guint64)statistics->precision), sql_text(statistics->sum),
                       sql_real(statistics->mean), sql_real(statistics->stddev),
                       sql_real(statistics->stddev_sample), sql_real(statistics->skewness),
                       sql_real(statistics->kurtosis), sql_int(id)));
    for (guint i = 0; i < statistics->histogram->len; i++) {
        const Bin *bin = &g_array_index(statistics->histogram, Bin, i);
        sql_run(sql, "INSERT INTO assay_bin VALUES (?, ?, ?, ?, ?)",
                SQL_VALUES(sql_int(id), sql_int(i + 1), sql_text(bin->low), sql_text(bin->high),
                           sql_int(bin->count)));
    }
}

static void store_frequencies(Sql *sql, guint64 id, const char *kind, const TextList *list)
{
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
    if (column->statistics) {
        store_frequencies(sql, id, "highest", &column->statistics->highest);
        store_frequencies(sql, id, "lowest", &column->statistics->lowest);
    }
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
    for (guint i = 0; i < MIN(columns->count, profile->column_count); i++) {
        const ColumnProfile *column = &profile->columns[i];
        guint64 id = row_count((Row){columns, i}, "id");
        double key_strength = profile->row_count
                                  ? (double)profile_class_count(column) / (double)profile->row_count
                                  : NAN;
        store_counts(sql, id, column, key_strength);
        if (column->statistics)
            store_statistics(sql, id, column);
        store_lists(sql, id, column);
        if (key_strength >= MIN_KEY_STRENGTH && !has_keys && !snapshot->is_sample)
            store_key(sql, snapshot, row_string((Row){columns, i}, "name"), key_strength);
    }
    sql_run(
        sql,
        "UPDATE assay_snapshot SET duplicate_rows = ?, profiled_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = ?",
        SQL_VALUES(sql_int(profile->duplicate_rows), sql_int(snapshot->id)));
}
