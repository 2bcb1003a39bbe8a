#include "numbers.h"

#include "values/number.h"

enum {
    EIGHTHS = 8,
    WIDEST_CHART = FIGURE_SIZE / 4,
};

const char *format_figure(char *buffer, sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_FLOAT
               ? format_real(buffer, sqlite3_value_double(value))
               : value_text(value).bytes;
}

/* Anything above zero shows. */
static guint64 scale_up(guint64 count, guint64 most, guint64 steps)
{
    return count ? CLAMP((count * steps + most / 2) / MAX(most, 1), 1, steps) : 0;
}

const char *format_bar(char *buffer, guint64 count, guint64 most, int width)
{
    static const char *const ends[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    guint64 eighths = scale_up(count, most, (guint64)CLAMP(width, 1, WIDEST_CHART) * EIGHTHS);
    char *at = buffer;
    for (; eighths >= EIGHTHS; eighths -= EIGHTHS)
        at = g_stpcpy(at, "█");
    g_stpcpy(at, ends[eighths]);
    return buffer;
}

const char *format_columns(char *buffer, const double *heights, guint count, double most)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    char *at = buffer;
    for (guint i = 0; i < MIN(count, WIDEST_CHART); i++)
        at = g_stpcpy(
            at,
            blocks[heights[i] > 0 ? (int)fmin(fmax(round(heights[i] / most * EIGHTHS), 1), EIGHTHS)
                                  : 0]);
    return buffer;
}

const char *format_sparkline(char *buffer, const Rows *rows, guint width)
{
    width = CLAMP(width, 1, WIDEST_CHART);
    guint joined = MAX(1, (rows->count + width - 1) / width);
    double counts[WIDEST_CHART] = {0};
    double most = 0;
    for (guint i = 0; i < rows->count; i++) {
        counts[i / joined] += row_real((Row){rows, i}, "count");
        most = MAX(most, counts[i / joined]);
    }
    return format_columns(buffer, counts, (rows->count + joined - 1) / joined, most);
}

char *format_value_of(Row column, Text value, int width)
{
    bool is_mostly_zeros = text_equal(row_text(column, "type"), text_of("float")) &&
                           value.length > DBL_DECIMAL_DIG + strlen("-0.000");
    if (!is_mostly_zeros || !number_parse(value, '.', &(Number){0}))
        return format_value(value, width);
    return g_strdup_printf("%.*g", DBL_DIG, g_ascii_strtod(value.bytes, NULL));
}
