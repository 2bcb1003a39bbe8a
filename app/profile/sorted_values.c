#include "sorted_values.h"

#include "values/decimal.h"

static char *canonical(const Number *number)
{
    GString *text = g_string_new(NULL);
    number_append_canonical(text, number);
    return g_string_free(text, false);
}

static int compare_exactly(const void *a, const void *b, void *reading)
{
    Number first = parsed_column_number(reading, ((const SortEntry *)a)->code, &(RawText){""});
    Number second = parsed_column_number(reading, ((const SortEntry *)b)->code, &(RawText){""});
    return number_compare(&first, &second);
}

/* Returns the sum. */
static char *assign_exact_keys(ParsedColumn *reading)
{
    SortEntry *points = reading->points.data;
    const gint8 *exponents = reading->exponents.data;
    __int128 total = 0;
    for (gsize i = 0; i < reading->point_count; i++) {
        if (point_is_infinite(points[i]))
            continue;
        if (G_UNLIKELY(points[i].key == KEY_OF_LONG_NUMBER))
            points[i].key = 0; /* such as 0e200: any other would make the reading coarse */
        else if (exponents && points[i].key)
            points[i].key *= POWERS_OF_TEN[reading->scale + exponents[i]];
        total += (__int128)points[i].key * points[i].count;
    }
    DecimalSum sum = {0};
    decimal_sum_add_integer(&sum, total, 0);
    return decimal_sum_finish(&sum, -reading->scale);
}

/* Gives each number a key that holds the first 18 digits of its distance from the least. That
 * keeps their order, though neighbours may tie. Returns the sum. */
static char *assign_coarse_keys(ParsedColumn *reading, int *scale)
{
    SortEntry *points = reading->points.data;
    Number least = {0};
    Number most = {0};
    RawText room, min_room, most_room;
    DecimalSum sum = {0};
    for (gsize i = 0, seen = 0; i < reading->point_count; i++) {
        if (point_is_infinite(points[i]))
            continue;
        Number number = parsed_column_unsorted_number(reading, i, &room);
        decimal_sum_add(&sum, &number, points[i].count);
        if (!seen || number_compare(&number, &least) < 0)
            least = parsed_column_unsorted_number(reading, i, &min_room);
        if (!seen++ || number_compare(&number, &most) > 0)
            most = parsed_column_unsorted_number(reading, i, &most_room);
    }
    DecimalSum difference = {0};
    decimal_sum_add(&difference, &most, 1);
    decimal_sum_add(&difference, &least, -1);
    g_autofree char *range_text = decimal_sum_finish(&difference, 0);
    Number range = decimal_number(range_text);
    *scale = MIN(reading->scale, NUMBER_INT64_DIGITS - number_magnitude(&range));

    /* Both sides wrap around alike, so the difference comes out right. */
    guint64 origin = number_scaled(&least, *scale);
    for (gsize i = 0; i < reading->point_count; i++)
        if (!point_is_infinite(points[i])) {
            Number number = parsed_column_unsorted_number(reading, i, &room);
            points[i].key = (gint64)(number_scaled(&number, *scale) - origin);
        }
    return decimal_sum_finish(&sum, 0);
}

static void order_ties(ParsedColumn *reading, SortEntry *points, gsize count)
{
    for (gsize start = 0, end = 0; start < count; start = end) {
        while (end < count && points[end].key == points[start].key)
            end++;
        if (end - start > 1)
            g_qsort_with_data(points + start, (int)(end - start), sizeof *points, compare_exactly,
                              reading);
    }
}

SortedValues sorted_values_arrange(ParsedColumn *reading)
{
    int scale = type_is_number(reading->type) ? reading->scale : 0;
    char *sum = NULL;
    if (type_is_number(reading->type))
        sum = parsed_column_is_coarse(reading) ? assign_coarse_keys(reading, &scale)
                                               : assign_exact_keys(reading);
    buffer_clear(&reading->exponents);
    SortEntry *points = reading->points.data;
    gsize count = reading->point_count;
    guint64 rows = reading->fit_rows;
    radix_sort(points, count, reading->points.budget);

    for (; count && point_is_infinite(*points); count--)
        rows -= (points++)->count;
    while (count && point_is_infinite(points[count - 1]))
        rows -= points[--count].count;
    if (parsed_column_is_coarse(reading))
        order_ties(reading, points, count);
    return (SortedValues){reading, points, count, rows, scale, sum};
}

bool sorted_values_same_value(const ParsedColumn *reading, SortEntry a, SortEntry b)
{
    return a.key == b.key && (!parsed_column_is_coarse(reading) || point_is_infinite(a) ||
                              compare_exactly(&a, &b, (void *)reading) == 0);
}

char *sorted_values_value(const SortedValues *line, gsize index)
{
    if (!type_is_number(line->reading->type))
        return g_strdup_printf("%" G_GINT64_FORMAT, line->points[index].key);
    Number number = parsed_column_number(line->reading, line->points[index].code, &(RawText){""});
    return canonical(&number);
}

char *sorted_values_spell(const SortedValues *line, const char *decimal)
{
    if (type_is_number(line->reading->type))
        return g_strdup(decimal);
    GString *text = g_string_new(NULL);
    temporal_append_canonical(text, g_ascii_strtoll(decimal, NULL, 10), line->reading->type,
                              line->reading->traits & TEMPORAL_HAS_ZONE);
    return g_string_free(text, false);
}

gsize sorted_values_rank(const SortedValues *line, const char *decimal, bool or_equal)
{
    gsize low = 0;
    gsize high = line->count;
    while (low < high) {
        gsize middle = low + (high - low) / 2;
        g_autofree char *value = sorted_values_value(line, middle);
        if (decimal_compare(value, decimal) < (int)or_equal)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

guint64 sorted_values_rows(const SortedValues *line, gsize start, gsize end)
{
    if (line->rows == line->count)
        return end - start;
    guint64 rows = 0;
    for (gsize i = start; i < end; i++)
        rows += line->points[i].count;
    return rows;
}
