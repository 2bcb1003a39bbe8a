#include "histogram.h"

#include "values/decimal.h"

/* Each way of cutting the line gives its edges as decimals, from one at or below the least value
 * to one above the greatest, and fails if that makes too many bins. */

static bool cut_evenly(GPtrArray *edges, const char *start, const char *step, const char *least,
                       const char *most)
{
    g_ptr_array_set_size(edges, 0);
    char *edge = g_strdup(start);
    for (;;) {
        if (decimal_compare(edge, least) <= 0)
            g_ptr_array_set_size(edges, 0);
        g_ptr_array_add(edges, edge);
        if (edges->len > MAX_BINS + 1 || decimal_compare(edge, most) > 0)
            return edges->len <= MAX_BINS + 1;
        edge = decimal_mix(edge, 1, step, 1, 0);
    }
}

static void cut_numbers(GPtrArray *edges, const SortedValues *line, const char *least,
                        const char *most)
{
    static const int factors[] = {1, 2, 5};
    g_autofree char *range_text = decimal_mix(most, 1, least, -1, 0);
    Number range = decimal_number(range_text);
    int finest = -line->reading->scale;
    for (int power = range.digit_count ? MAX(finest, number_magnitude(&range) - 2) : finest;;
         power++) {
        g_autofree char *start = decimal_round(least, power + 1, ROUND_FLOOR);
        for (gsize i = 0; i < G_N_ELEMENTS(factors); i++) {
            g_autofree char *step = decimal_from_integer(factors[i], power);
            if (cut_evenly(edges, start, step, least, most))
                return;
        }
    }
}

static bool cut_months(GPtrArray *edges, int step, gint64 least, gint64 most)
{
    GDate first = temporal_to_date(least);
    int month = (g_date_get_year(&first) * 12 + (int)g_date_get_month(&first) - 1) / step * step;
    g_ptr_array_set_size(edges, 0);
    for (gint64 edge = 0; edge <= most && edges->len <= MAX_BINS + 1; month += step) {
        edge = month < 12 ? 0 : temporal_from_date(month / 12, month % 12 + 1, 1);
        g_ptr_array_add(edges, decimal_from_integer(edge, 0));
    }
    return edges->len <= MAX_BINS + 1;
}

static void cut_temporals(GPtrArray *edges, const SortedValues *line, const char *least,
                          const char *most)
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
    gint64 first = line->points[0].key;
    gint64 last = line->points[line->count - 1].key;
    for (gsize i = 0; i < G_N_ELEMENTS(seconds); i++) {
        gint64 ticks = seconds[i] * TICKS_PER_SECOND;
        if (last / ticks - first / ticks >= MAX_BINS ||
            (line->reading->type == TYPE_DATE && seconds[i] < DAY))
            continue;
        g_autofree char *start = decimal_from_integer(first / ticks * ticks, 0);
        g_autofree char *step = decimal_from_integer(ticks, 0);
        cut_evenly(edges, start, step, least, most);
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(months); i++)
        if (cut_months(edges, months[i], first, last))
            return;
}

void histogram_fill(GArray *bins, const SortedValues *line)
{
    g_autofree char *least = sorted_values_value(line, 0);
    g_autofree char *most = sorted_values_value(line, line->count - 1);
    g_autoptr(GPtrArray) edges = g_ptr_array_new_with_free_func(g_free);
    if (type_is_number(line->reading->type))
        cut_numbers(edges, line, least, most);
    else
        cut_temporals(edges, line, least, most);

    gsize start = 0;
    for (guint i = 1; i < edges->len; i++) {
        gsize end = sorted_values_rank(line, edges->pdata[i], false);
        Bin bin = {sorted_values_spell(line, edges->pdata[i - 1]),
                   sorted_values_spell(line, edges->pdata[i]),
                   sorted_values_rows(line, start, end)};
        g_array_append_val(bins, bin);
        start = end;
    }
}
