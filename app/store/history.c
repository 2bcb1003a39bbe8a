#include "history.h"

#include "base/name.h"
#include "diff/drift/series.h"
#include "profile/statistics.h"
#include "store/load/profiling.h"
#include "values/temporal.h"

/* What a figure must miss its habit by to be unusual. */
#define MIN_SHARE 0.01
#define MIN_PART 0.05

/* By its name, every load of the workbench would be looked at. */
#define OF_DATASET "snapshot_id IN (SELECT id FROM assay_snapshot WHERE dataset_id = ?)"

static const char BRIEF_FIGURES[] =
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
    GHashTable *places; /* of loads, by id; from 1 */
    GHashTable *known;  /* Series, by the keys of their column and figure */
} Gathering;

static Series *series_for(Gathering *gathering, const char *column_key, const char *column,
                          const char *figure, bool is_metric)
{
    g_autofree char *key = g_strjoin("\n", is_metric ? "metric" : "", figure, column_key, NULL);
    Series *series = g_hash_table_lookup(gathering->known, key);
    if (series)
        return series;
    guint count = gathering->history->loads->count;
    series = g_new(Series, 1);
    *series = (Series){g_strdup(column),
                       g_strdup(figure),
                       g_str_has_suffix(figure, "_share"),
                       is_metric,
                       .values = g_new(double, count),
                       .spellings = g_new0(char *, count),
                       .is_unusual = g_new0(bool, count)};
    for (guint i = 0; i < count; i++)
        series->values[i] = NAN;
    g_hash_table_insert(gathering->known, g_steal_pointer(&key), series);
    g_ptr_array_add(gathering->history->series, series);
    return series;
}

static void set_value(Series *series, guint load, sqlite3_value *value)
{
    Temporal temporal;
    int type = sqlite3_value_type(value);
    g_autofree char *spelling = type == SQLITE_FLOAT ? NULL : g_strdup(value_text(value).bytes);
    if (type != SQLITE_TEXT || sqlite3_value_numeric_type(value) != SQLITE_TEXT) {
        series->values[load] = sqlite3_value_double(value);
    } else if (temporal_parse(value_text(value), ORDER_DMY, &temporal)) {
        series->values[load] = (double)temporal.ticks / TICKS_PER_DAY;
        series->has_temporals = true;
    } else {
        return;
    }
    g_free(series->spellings[load]);
    series->spellings[load] = g_steal_pointer(&spelling);
}

/* Each row is a snapshot's id, a column's name, and then its figures; or a metric's name and value.
 */
static void gather(Gathering *gathering, Rows *taken, const char *wanted_key, bool are_metrics)
{
    g_autoptr(Rows) rows = taken;
    for (guint i = 0; i < rows->count; i++) {
        sqlite3_value **values =
            (sqlite3_value **)rows->values->pdata + (gsize)i * rows->column_count;
        const char *column = (const char *)sqlite3_value_text(values[1]);
        g_autofree char *key = column ? name_key(column) : NULL;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(
            gathering->places, GSIZE_TO_POINTER(sqlite3_value_int64(values[0]))));
        for (guint n = 2 + are_metrics;
             place && n < rows->column_count && (!wanted_key || g_strcmp0(key, wanted_key) == 0);
             n++)
            if (sqlite3_value_type(values[n]) != SQLITE_NULL)
                set_value(series_for(gathering, key, column,
                                     are_metrics ? value_text(values[2]).bytes : rows->names[n],
                                     are_metrics),
                          place - 1, values[n]);
    }
}

static void mark_unusual(Series *series, guint count)
{
    double sum = 0;
    double known = 0;
    for (guint i = 0; i < count; i++) {
        sum += isnan(series->values[i]) ? 0 : fabs(series->values[i]);
        known += !isnan(series->values[i]);
    }
    /* For a date, the least is a little over a weekend. */
    double least = series->has_temporals ? 3 : MIN_PART * sum / MAX(known, 1);
    series_mark_unusual(series->values, count, series->is_share ? MIN_SHARE : least,
                        series->is_unusual);
}

bool history_provide_profiles(const Session *session, const Snapshot *snapshot, GError **error)
{
    g_autoptr(Rows) loads = sql_rows(
        &session->workbench->sql,
        "SELECT id FROM assay_snapshot WHERE dataset_id = ? AND profiled_at ISNULL ORDER BY version",
        SQL_VALUES(sql_int(snapshot->dataset_id)));
    for (guint i = 0; i < loads->count; i++) {
        g_autoptr(Snapshot) load =
            snapshot_by_id(&session->workbench->sql, row_count((Row){loads, i}, "id"));
        if (load && !measure_if_missing(session, load, error))
            return false;
    }
    return true;
}

History *history_load(const Session *session, const Snapshot *snapshot, const char *column,
                      bool is_whole, GError **error)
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
    for (guint i = 0; i < history->loads->count; i++)
        g_hash_table_insert(places,
                            GSIZE_TO_POINTER(row_count((Row){history->loads, i}, "snapshot_id")),
                            GUINT_TO_POINTER(i + 1));
    Gathering gathering = {history, places, known};
    g_autofree char *key = column ? name_key(column) : NULL;
    gather(
        &gathering,
        sql_rows(
            sql,
            "SELECT snapshot_id, NULL, iif(is_sample, NULL, row_count) AS row_count, column_count, duplicate_rows, rejected_count"
            " FROM assay_snapshots WHERE " OF_DATASET,
            dataset),
        key, false);
    g_autofree char *statistics = is_whole ? select_all_statistics() : g_strdup(BRIEF_FIGURES);
    g_autofree char *query = g_strconcat(
        "SELECT snapshot_id, column_name, ", statistics,
        " FROM assay_columns WHERE " OF_DATASET " ORDER BY version DESC, position", NULL);
    gather(&gathering, sql_rows(sql, query, dataset), key, false);
    gather(&gathering,
           sql_rows(
               sql,
               "SELECT snapshot_id, column_name, name, value FROM assay_metrics WHERE " OF_DATASET,
               dataset),
           key, true);
    if (column && !history->series->len && snapshot_find_column(sql, snapshot, column, error) < 0)
        return NULL;
    for (guint i = 0; i < history->series->len; i++)
        mark_unusual(history->series->pdata[i], history->loads->count);
    return sql_check(sql, error) ? g_steal_pointer(&history) : NULL;
}

void history_free(History *history)
{
    for (guint i = 0; i < history->series->len; i++) {
        Series *series = history->series->pdata[i];
        for (guint load = 0; load < history->loads->count; load++)
            g_free(series->spellings[load]);
        g_free(series->spellings);
        g_free(series->column);
        g_free(series->figure);
        g_free(series->values);
        g_free(series->is_unusual);
        g_free(series);
    }
    g_ptr_array_unref(history->series);
    rows_free(history->loads);
    g_free(history);
}
