#include "statistics.h"

#include "histogram.h"
#include "values/decimal.h"

#include <math.h>

enum {
    SUMMING_BLOCK = 1024, /* doubles are summed in blocks, which keeps rounding from piling up */
    LOWER_QUARTILE = 25,
    UPPER_QUARTILE = 75,
    VALUES_AT_AN_END = 10,
};

/* Percentile p lies p/100 of the way from the first row to the last. */
static void find_percentiles(const SortedValues *line, char *percentiles[PERCENTILE_COUNT])
{
    gsize index = 0;
    guint64 rows_through_index = line->points[0].count;
    for (guint64 p = 0; p < PERCENTILE_COUNT; p++) {
        guint64 row = (line->rows - 1) * p / 100;
        gint64 hundredths = (gint64)((line->rows - 1) * p % 100);
        while (rows_through_index <= row)
            rows_through_index += line->points[++index].count;
        percentiles[p] = sorted_values_value(line, index);
        if (hundredths && rows_through_index == row + 1) {
            g_autofree char *below = percentiles[p];
            g_autofree char *above = sorted_values_value(line, index + 1);
            percentiles[p] = decimal_mix(below, 100 - hundredths, above, hundredths, -2);
        }
    }
}

/* Tukey's fences stand 1.5 interquartile ranges outside the quartiles. */
static Span within_fences(const SortedValues *line, char *const percentiles[PERCENTILE_COUNT])
{
    const char *q1 = percentiles[LOWER_QUARTILE];
    const char *q3 = percentiles[UPPER_QUARTILE];
    g_autofree char *low = decimal_mix(q1, 25, q3, -15, -1);
    g_autofree char *high = decimal_mix(q3, 25, q1, -15, -1);
    return (Span){sorted_values_rank(line, low, false), sorted_values_rank(line, high, true)};
}

Span statistics_find_usual(const SortedValues *line)
{
    g_auto(GStrv) percentiles = g_new0(char *, PERCENTILE_COUNT + 1);
    find_percentiles(line, percentiles);
    return within_fences(line, percentiles);
}

static void list_end(TextList *list, const SortedValues *line, bool is_top)
{
    g_autoptr(GString) value = g_string_new(NULL);
    const SortEntry *end = is_top ? &line->points[line->count - 1] : line->points;
    gssize inward = is_top ? -1 : 1;
    for (gssize step = 0; step < (gssize)line->count && list->count < VALUES_AT_AN_END;) {
        SortEntry first = end[inward * step];
        guint32 rows = 0;
        while (step < (gssize)line->count &&
               sorted_values_same_value(line->reading, first, end[inward * step]))
            rows += end[inward * step++].count;
        parsed_column_append_canonical(g_string_truncate(value, 0), line->reading,
                                       DICTIONARY_TEXT(line->reading->spec.dictionary, first.code));
        text_list_add(list, text_of_string(value), (Text){0}, rows);
    }
}

/* Distances from the mean are taken between integers, so that no large offset can cancel. */
static void measure_moments(const SortedValues *line, Statistics *statistics)
{
    __int128 key_sum = 0;
    for (gsize i = 0; i < line->count; i++)
        key_sum += (__int128)line->points[i].key * line->points[i].count;
    double rows = (double)line->rows;
    gint64 whole_mean = (gint64)(key_sum / line->rows);
    double mean_fraction = (double)(gint64)(key_sum % line->rows) / rows;
    double squares = 0;
    double cubes = 0;
    double fourths = 0;
    for (gsize start = 0; start < line->count; start += SUMMING_BLOCK) {
        double block[3] = {0};
        for (gsize i = start; i < MIN(start + SUMMING_BLOCK, line->count); i++) {
            double distance = (double)(line->points[i].key - whole_mean) - mean_fraction;
            double square = distance * distance * line->points[i].count;
            block[0] += square;
            block[1] += square * distance;
            block[2] += square * distance * distance;
        }
        squares += block[0];
        cubes += block[1];
        fourths += block[2];
    }
    double variance = squares / rows;
    long double keys_per_unit = powl(10, line->scale);
    statistics->stddev = (double)(sqrt(variance) / keys_per_unit);
    if (line->rows > 1)
        statistics->stddev_sample = (double)(sqrt(squares / (rows - 1)) / keys_per_unit);
    if (variance > 0) {
        statistics->skewness = cubes / rows / (variance * sqrt(variance));
        statistics->kurtosis = fourths / rows / (variance * variance) - 3;
    }
}

static void measure_numbers(const SortedValues *line, Statistics *statistics)
{
    statistics->sum = g_strdup(line->sum);
    /* The program keeps the C locale's decimal point. The extra bits spare a second rounding. */
    statistics->mean = (double)(strtold(statistics->sum, NULL) / line->rows);
    measure_moments(line, statistics);

    gsize negatives = sorted_values_rank(line, "0", false);
    statistics->negative_count = sorted_values_rows(line, 0, negatives);
    statistics->zero_count =
        sorted_values_rows(line, negatives, sorted_values_rank(line, "0", true));
    statistics->precision = MAX(1, line->reading->magnitude + line->reading->scale);
}

Statistics *statistics_measure(const SortedValues *line)
{
    Statistics *statistics = statistics_new(line->reading->points.budget);
    char **percentiles = statistics->percentiles;
    find_percentiles(line, percentiles);
    Span usual = within_fences(line, percentiles);
    statistics->outlier_count =
        sorted_values_rows(line, 0, usual.start) + sorted_values_rows(line, usual.end, line->count);
    statistics->scale = line->reading->scale;
    histogram_fill(statistics->histogram, line);
    list_end(&statistics->lowest, line, false);
    list_end(&statistics->highest, line, true);
    if (type_is_number(line->reading->type))
        measure_numbers(line, statistics);
    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        g_autofree char *decimal = percentiles[p];
        percentiles[p] = sorted_values_spell(line, decimal);
    }
    return statistics;
}
