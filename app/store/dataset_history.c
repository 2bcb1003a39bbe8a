#include "dataset_history.h"

#include "base/name.h"
#include "diff/drift/series.h"
#include "profile/profile.h"
#include "store/load/profiling.h"
#include "values/temporal.h"

/* To be unusual, a value must differ from the normal ones by at least this much. The first limit is
 * for fractions of the rows. The second is for other statistics, and is relative to their mean. */
#define MIN_FRACTION_CHANGE 0.01
#define MIN_RELATIVE_CHANGE 0.05

/* A condition on the dataset's name would make SQLite read every snapshot of the workbench. */
#define OF_DATASET "snapshot_id IN (SELECT id FROM assay_snapshot WHERE dataset_id = ?)"

static const char BRIEF_STATISTICS[] =
    "1.0 * null_count / row_count AS null_share, 1.0 * misfit_count / row_count AS misfit_share,"
    " distinct_count, mean, iif(sum ISNULL, NULL, stddev) AS stddev,"
    " iif(type = 'text', mean_length, NULL) AS mean_length,"
    " iif(type LIKE 'date%', max_value, NULL) AS max";

/* Returns SQL for every statistic that history follows. A count of rows becomes a fraction, so that
 * it does not move with the size of the table. Text has no minimum or maximum to draw. The first
 * four are named here to put them first. Selecting one again adds no second series. */
static char *select_all_statistics(void)
{
    GString *list = g_string_new(
        "1.0 * null_count / row_count AS null_share, 1.0 * misfit_count / row_count AS misfit_share,"
        " distinct_count, 1.0 * distinct_count / row_count AS distinct_share");
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++) {
        if (!(statistic->flags & STATISTIC_IN_HISTORY))
            continue;
        const char *name = statistic->name;
        Text stem = text_of(name);
        if (statistic->kind == STATISTIC_ROWS && text_take_last(&stem, "_count"))
            g_string_append_printf(list, ", 1.0 * %s / row_count AS %.*s_share", name,
                                   (int)stem.length, stem.bytes);
        else if (statistic->kind == STATISTIC_VALUE && text_take_last(&stem, "_value"))
            g_string_append_printf(list, ", iif(median ISNULL, NULL, %s) AS %.*s", name,
                                   (int)stem.length, stem.bytes);
        else
            g_string_append_printf(list, ", %s", name);
    }
    return g_string_free(list, false);
}

typedef struct {
    History *history;
    GHashTable *places; /* each snapshot's index plus 1, by its id */
    GHashTable *known;  /* HistorySeries, by the keys of their column and statistic */
} HistoryBuilder;

static HistorySeries *series_for(HistoryBuilder *builder, const char *column_key,
                                 const char *column, const char *statistic, bool is_metric)
{
    g_autofree char *key = g_strjoin("\n", is_metric ? "metric" : "", statistic, column_key, NULL);
    HistorySeries *series = g_hash_table_lookup(builder->known, key);
    if (series)
        return series;
    guint count = builder->history->snapshots->count;
    series = g_new(HistorySeries, 1);
    *series = (HistorySeries){column ? g_utf8_make_valid(column, -1) : NULL,
                              g_utf8_make_valid(statistic, -1),
                              g_str_has_suffix(statistic, "_share"),
                              is_metric,
                              .values = g_new(double, count),
                              .texts = g_new0(char *, count),
                              .is_unusual = g_new0(bool, count)};
    for (guint i = 0; i < count; i++)
        series->values[i] = NAN;
    g_hash_table_insert(builder->known, g_steal_pointer(&key), series);
    g_ptr_array_add(builder->history->series, series);
    return series;
}

static void set_value(HistorySeries *series, guint index, sqlite3_value *value)
{
    Temporal temporal;
    int type = sqlite3_value_type(value);
    g_autofree char *text = type == SQLITE_FLOAT ? NULL : g_strdup(value_text(value).bytes);
    if (type != SQLITE_TEXT || sqlite3_value_numeric_type(value) != SQLITE_TEXT) {
        series->values[index] = sqlite3_value_double(value);
    } else if (temporal_parse(value_text(value), ORDER_DMY, &temporal)) {
        series->values[index] = (double)temporal.ticks / TICKS_PER_DAY;
        series->has_temporals = true;
    } else {
        return;
    }
    g_free(series->texts[index]);
    series->texts[index] = g_steal_pointer(&text);
}

/* Each row has a snapshot's id and a column's name. After those come the column's statistics, or
 * the name and the value of one metric. Takes over the rows. */
static void add_rows(HistoryBuilder *builder, Rows *taken, const char *wanted_key, bool are_metrics)
{
    g_autoptr(Rows) rows = taken;
    for (guint i = 0; i < rows->count; i++) {
        sqlite3_value **values =
            (sqlite3_value **)rows->values->pdata + (gsize)i * rows->column_count;
        const char *column = (const char *)sqlite3_value_text(values[1]);
        g_autofree char *key = column ? name_key(column) : NULL;
        guint place = GPOINTER_TO_UINT(
            g_hash_table_lookup(builder->places, GSIZE_TO_POINTER(sqlite3_value_int64(values[0]))));
        for (guint n = 2 + are_metrics;
             place && n < rows->column_count && (!wanted_key || g_strcmp0(key, wanted_key) == 0);
             n++)
            if (sqlite3_value_type(values[n]) != SQLITE_NULL)
                set_value(series_for(builder, key, column,
                                     are_metrics ? value_text(values[2]).bytes : rows->names[n],
                                     are_metrics),
                          place - 1, values[n]);
    }
}

static void mark_unusual(HistorySeries *series, guint count)
{
    double sum = 0;
    double known = 0;
    for (guint i = 0; i < count; i++) {
        sum += isnan(series->values[i]) ? 0 : fabs(series->values[i]);
        known += !isnan(series->values[i]);
    }
    /* A date must differ by a little more than a weekend. */
    double least = series->has_temporals ? 3 : MIN_RELATIVE_CHANGE * sum / MAX(known, 1);
    series_mark_unusual(series->values, count, series->is_fraction ? MIN_FRACTION_CHANGE : least,
                        series->is_unusual);
}

bool history_provide_profiles(const Session *session, const Snapshot *snapshot, GError **error)
{
    g_autoptr(Rows) snapshots = sql_rows(
        &session->workbench->sql,
        "SELECT id FROM assay_snapshot WHERE dataset_id = ? AND profiled_at ISNULL ORDER BY version",
        SQL_VALUES(sql_int(snapshot->dataset_id)));
    for (guint i = 0; i < snapshots->count; i++) {
        g_autoptr(Snapshot) other =
            snapshot_by_id(&session->workbench->sql, row_integer((Row){snapshots, i}, "id"));
        if (other && !profiling_ensure(session, other, error))
            return false;
    }
    return true;
}

History *history_load(const Session *session, const Snapshot *snapshot, const char *column,
                      bool wants_all, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(History) history = g_new(History, 1);
    const SqlValue *dataset = SQL_VALUES(sql_int(snapshot->dataset_id));
    *history = (History){
        sql_rows(sql, "SELECT * FROM assay_snapshots WHERE " OF_DATASET " ORDER BY version",
                 dataset),
        g_ptr_array_new()};
    if (!history_provide_profiles(session, snapshot, error))
        return NULL;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->snapshots->count; i++)
        g_hash_table_insert(
            places, GSIZE_TO_POINTER(row_integer((Row){history->snapshots, i}, "snapshot_id")),
            GUINT_TO_POINTER(i + 1));
    HistoryBuilder builder = {history, places, known};
    g_autofree char *key = column ? name_key(column) : NULL;
    add_rows(
        &builder,
        sql_rows(
            sql,
            "SELECT snapshot_id, NULL, iif(is_sample, NULL, row_count) AS row_count, column_count, duplicate_rows, rejected_count"
            " FROM assay_snapshots WHERE " OF_DATASET,
            dataset),
        key, false);
    g_autofree char *statistics = wants_all ? select_all_statistics() : g_strdup(BRIEF_STATISTICS);
    g_autofree char *query = g_strconcat(
        "SELECT snapshot_id, column_name, ", statistics,
        " FROM assay_columns WHERE " OF_DATASET " ORDER BY version DESC, position", NULL);
    add_rows(&builder, sql_rows(sql, query, dataset), key, false);
    add_rows(
        &builder,
        sql_rows(
            sql,
            "SELECT snapshot_id, column_name, name, value FROM assay_metrics WHERE " OF_DATASET,
            dataset),
        key, true);
    if (column && !history->series->len && snapshot_find_column(sql, snapshot, column, error) < 0)
        return NULL;
    for (guint i = 0; i < history->series->len; i++)
        mark_unusual(history->series->pdata[i], history->snapshots->count);
    return sql_check(sql, error) ? g_steal_pointer(&history) : NULL;
}

void history_free(History *history)
{
    for (guint i = 0; i < history->series->len; i++) {
        HistorySeries *series = history->series->pdata[i];
        for (guint index = 0; index < history->snapshots->count; index++)
            g_free(series->texts[index]);
        g_free(series->texts);
        g_free(series->column);
        g_free(series->statistic);
        g_free(series->values);
        g_free(series->is_unusual);
        g_free(series);
    }
    g_ptr_array_unref(history->series);
    rows_free(history->snapshots);
    g_free(history);
}
