/* Percentiles, fences and bin edges are exact: they are computed in decimal arithmetic, from the
 * few values that they involve. The moments visit every distinct value, and so use its integer key.
 */
#include "distribution.h"

#include "base/escape.h"
#include "values/decimal.h"

enum {
    SUMMING_BLOCK = 1024, /* summing in blocks limits the rounding error */
    LOWER_QUARTILE = 25,
    UPPER_QUARTILE = 75,
    EXTREME_VALUES = 10, /* that are listed at each end */
    MAX_BINS = 24,
};

/* Returns decimals. Percentile p lies p/100 of the way from the first row to the last. */
static GStrv find_percentiles(const SortedValues *sorted)
{
    GStrv percentiles = g_new0(char *, PERCENTILE_COUNT + 1);
    gsize index = 0;
    guint64 rows_through_index = sorted->values[0].count;
    for (guint64 p = 0; p < PERCENTILE_COUNT; p++) {
        guint64 row = (sorted->rows - 1) * p / 100;
        gint64 hundredths = (gint64)((sorted->rows - 1) * p % 100);
        while (rows_through_index <= row) {
            rows_through_index += sorted->values[++index].count;
            budget_trim_at(sorted->parsed->values.budget, index);
        }
        percentiles[p] = sorted_values_value(sorted, index);
        if (hundredths && rows_through_index == row + 1) {
            g_autofree char *below = percentiles[p];
            g_autofree char *above = sorted_values_value(sorted, index + 1);
            percentiles[p] = decimal_mix(below, 100 - hundredths, above, hundredths, -2);
        }
    }
    return percentiles;
}

/* Tukey's fences stand 1.5 interquartile ranges outside the quartiles. */
static SortedRange within_fences(const SortedValues *sorted,
                                 char *const percentiles[PERCENTILE_COUNT])
{
    const char *q1 = percentiles[LOWER_QUARTILE];
    const char *q3 = percentiles[UPPER_QUARTILE];
    g_autofree char *low = decimal_mix(q1, 25, q3, -15, -1);
    g_autofree char *high = decimal_mix(q3, 25, q1, -15, -1);
    return (SortedRange){sorted_values_rank(sorted, low, false),
                         sorted_values_rank(sorted, high, true)};
}

SortedRange distribution_without_outliers(const SortedValues *sorted)
{
    g_auto(GStrv) percentiles = find_percentiles(sorted);
    return within_fences(sorted, percentiles);
}

static void list_extremes(TextList *list, const SortedValues *sorted, bool is_top)
{
    g_autoptr(GString) value = g_string_new(NULL);
    const ParsedValue *end = is_top ? &sorted->values[sorted->count - 1] : sorted->values;
    gssize inward = is_top ? -1 : 1;
    for (gssize step = 0; step < (gssize)sorted->count && list->count < EXTREME_VALUES;) {
        ParsedValue first = end[inward * step];
        guint32 rows = 0;
        while (step < (gssize)sorted->count &&
               sorted_values_same_value(sorted->parsed, first, end[inward * step]))
            rows += end[inward * step++].count;
        parsed_column_append_canonical(
            g_string_truncate(value, 0), sorted->parsed,
            DICTIONARY_TEXT(sorted->parsed->spec.dictionary, first.code));
        text_list_add(list, text_of_string(value), (Text){0}, rows);
    }
}

/* Distances from the mean are computed between integers, so that large values which lie close
 * together lose no digits. */
static void measure_moments(ColumnProfile *column, const SortedValues *sorted)
{
    Budget *budget = sorted->parsed->values.budget;
    __int128 key_sum = 0;
    FOR_EACH_INDEX (i, 0, sorted->count, budget)
        key_sum += (__int128)sorted->values[i].key * sorted->values[i].count;
    double rows = (double)sorted->rows;
    gint64 whole_mean = (gint64)(key_sum / sorted->rows);
    double mean_fraction = (double)(gint64)(key_sum % sorted->rows) / rows;
    double squares = 0;
    double cubes = 0;
    double fourths = 0;
    for (gsize start = 0; start < sorted->count; start += SUMMING_BLOCK) {
        budget_trim(budget);
        double block[3] = {0};
        for (gsize i = start; i < MIN(start + SUMMING_BLOCK, sorted->count); i++) {
            double distance = (double)(sorted->values[i].key - whole_mean) - mean_fraction;
            double square = distance * distance * sorted->values[i].count;
            block[0] += square;
            block[1] += square * distance;
            block[2] += square * distance * distance;
        }
        squares += block[0];
        cubes += block[1];
        fourths += block[2];
    }
    double variance = squares / rows;
    long double keys_per_unit = powl(10, sorted->scale);
    column->stddev = (double)(sqrt(variance) / keys_per_unit);
    column->stddev_sample = column->skewness = column->kurtosis = NAN;
    if (sorted->rows > 1)
        column->stddev_sample = (double)(sqrt(squares / (rows - 1)) / keys_per_unit);
    if (variance > 0) {
        column->skewness = cubes / rows / (variance * sqrt(variance));
        column->kurtosis = fourths / rows / (variance * variance) - 3;
    }
}

static void measure_numbers(ColumnProfile *column, const SortedValues *sorted)
{
    column->sum = g_string_new(sorted->parsed->sum);
    /* The program keeps the C locale's decimal point. A long double avoids rounding twice. */
    column->mean = (double)(strtold(sorted->parsed->sum, NULL) / sorted->rows);
    measure_moments(column, sorted);

    gsize negatives = sorted_values_rank(sorted, "0", false);
    column->negative_count = (double)sorted_values_rows(sorted, 0, negatives);
    column->zero_count =
        (double)sorted_values_rows(sorted, negatives, sorted_values_rank(sorted, "0", true));
    column->precision = MAX(1, sorted->parsed->magnitude + sorted->parsed->scale);
}

/* The histogram has round edges: 1, 2 or 5 times a power of ten, or whole units of the calendar.
 * Each cut_ function gives the edges as decimals, from one at or below the minimum to one above the
 * maximum. Those that return a bool return false if there would be too many bins. */

static bool cut_evenly(GPtrArray *edges, const char *start, const char *step, const char *min,
                       const char *max)
{
    g_ptr_array_set_size(edges, 0);
    char *edge = g_strdup(start);
    for (;;) {
        if (decimal_compare(edge, min) <= 0)
            g_ptr_array_set_size(edges, 0);
        g_ptr_array_add(edges, edge);
        if (edges->len > MAX_BINS + 1 || decimal_compare(edge, max) > 0)
            return edges->len <= MAX_BINS + 1;
        edge = decimal_mix(edge, 1, step, 1, 0);
    }
}

static void cut_numbers(GPtrArray *edges, const SortedValues *sorted, const char *min,
                        const char *max)
{
    static const int factors[] = {1, 2, 5};
    g_autofree char *range_text = decimal_mix(max, 1, min, -1, 0);
    Number range = decimal_number(range_text);
    int finest = -sorted->parsed->scale;
    for (int power = range.digit_count ? MAX(finest, number_magnitude(&range) - 2) : finest;;
         power++) {
        g_autofree char *start = decimal_round(min, power + 1, ROUND_FLOOR);
        for (gsize i = 0; i < G_N_ELEMENTS(factors); i++) {
            g_autofree char *step = decimal_from_integer(factors[i], power);
            if (cut_evenly(edges, start, step, min, max))
                return;
        }
    }
}

static bool cut_months(GPtrArray *edges, int step, gint64 min, gint64 max)
{
    GDate first = temporal_to_date(min);
    int month = (g_date_get_year(&first) * 12 + (int)g_date_get_month(&first) - 1) / step * step;
    g_ptr_array_set_size(edges, 0);
    for (gint64 edge = 0; edge <= max && edges->len <= MAX_BINS + 1; month += step) {
        edge = month < 12 ? 0 : temporal_from_date(month / 12, month % 12 + 1, 1);
        g_ptr_array_add(edges, decimal_from_integer(edge, 0));
    }
    return edges->len <= MAX_BINS + 1;
}

static void cut_temporals(GPtrArray *edges, const SortedValues *sorted, const char *min,
                          const char *max)
{
    enum {
        MINUTE = 60,
        HOUR = 60 * MINUTE,
        DAY = 24 * HOUR,
        YEAR = 12
    };
    static const int seconds[] = {1,    5,        15,       MINUTE, 5 * MINUTE, 15 * MINUTE,
                                  HOUR, 3 * HOUR, 6 * HOUR, DAY,    2 * DAY,    7 * DAY};
    static const int months[] = {1,         3,         6,         YEAR,       2 * YEAR,  5 * YEAR,
                                 10 * YEAR, 20 * YEAR, 50 * YEAR, 100 * YEAR, 500 * YEAR};
    gint64 first = sorted->values[0].key;
    gint64 last = sorted->values[sorted->count - 1].key;
    for (gsize i = 0; i < G_N_ELEMENTS(seconds); i++) {
        gint64 ticks = seconds[i] * TICKS_PER_SECOND;
        if (last / ticks - first / ticks >= MAX_BINS ||
            (sorted->parsed->type == TYPE_DATE && seconds[i] < DAY))
            continue;
        g_autofree char *start = decimal_from_integer(first / ticks * ticks, 0);
        g_autofree char *step = decimal_from_integer(ticks, 0);
        cut_evenly(edges, start, step, min, max);
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(months); i++)
        if (cut_months(edges, months[i], first, last))
            return;
}

static void fill_histogram(GArray *bins, const SortedValues *sorted)
{
    g_autofree char *min = sorted_values_value(sorted, 0);
    g_autofree char *max = sorted_values_value(sorted, sorted->count - 1);
    g_autoptr(GPtrArray) edges = g_ptr_array_new_with_free_func(g_free);
    if (type_is_number(sorted->parsed->type))
        cut_numbers(edges, sorted, min, max);
    else
        cut_temporals(edges, sorted, min, max);

    gsize start = 0;
    for (guint i = 1; i < edges->len; i++) {
        gsize end = sorted_values_rank(sorted, edges->pdata[i], false);
        Bin bin = {sorted_values_format(sorted, edges->pdata[i - 1]),
                   sorted_values_format(sorted, edges->pdata[i]),
                   sorted_values_rows(sorted, start, end)};
        g_array_append_val(bins, bin);
        start = end;
    }
}

static void keep_percentiles(ColumnProfile *column, const SortedValues *sorted,
                             char *const decimals[PERCENTILE_COUNT])
{
    GString **fields[PERCENTILE_COUNT] = {
        [1] = &column->p1,
        [5] = &column->p5,
        [LOWER_QUARTILE] = &column->q1,
        [50] = &column->median,
        [UPPER_QUARTILE] = &column->q3,
        [95] = &column->p95,
        [99] = &column->p99,
    };
    GString *json = column->percentile_json = g_string_new("[");
    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        g_autofree char *text = sorted_values_format(sorted, decimals[p]);
        if (type_is_number(sorted->parsed->type))
            g_string_append(json, text);
        else
            json_append_string(json, text_of(text));
        g_string_append_c(json, p + 1 < PERCENTILE_COUNT ? ',' : ']');
        if (fields[p])
            *fields[p] = g_string_new(text);
    }
}

void distribution_measure(ColumnProfile *column, const SortedValues *sorted)
{
    g_auto(GStrv) percentiles = find_percentiles(sorted);
    keep_percentiles(column, sorted, percentiles);
    SortedRange usual = within_fences(sorted, percentiles);
    column->outlier_count = (double)(sorted_values_rows(sorted, 0, usual.start) +
                                     sorted_values_rows(sorted, usual.end, sorted->count));
    column->scale = sorted->parsed->scale;
    fill_histogram(column->histogram, sorted);
    list_extremes(&column->lowest, sorted, false);
    list_extremes(&column->highest, sorted, true);
    if (type_is_number(sorted->parsed->type))
        measure_numbers(column, sorted);
}
