#include "numbers.h"

enum {
    EIGHTHS = 8,
    WIDEST_CHART = NUMBER_TEXT_SIZE / 4,
};

/* Scales a count from 0..max to 0..steps. Only 0 gives 0. */
static guint64 scale_up(guint64 count, guint64 max, guint64 steps)
{
    return count ? CLAMP((count * steps + max / 2) / MAX(max, 1), 1, steps) : 0;
}

const char *format_bar(char *buffer, guint64 count, guint64 max, int width)
{
    static const char *const ends[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    guint64 eighths = scale_up(count, max, (guint64)CLAMP(width, 1, WIDEST_CHART) * EIGHTHS);
    char *at = buffer;
    for (; eighths >= EIGHTHS; eighths -= EIGHTHS)
        at = g_stpcpy(at, "█");
    g_stpcpy(at, ends[eighths]);
    return buffer;
}

const char *format_columns(char *buffer, const double *heights, guint count, double max)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    char *at = buffer;
    for (guint i = 0; i < MIN(count, WIDEST_CHART); i++)
        at = g_stpcpy(
            at,
            blocks[heights[i] > 0 ? (int)fmin(fmax(round(heights[i] / max * EIGHTHS), 1), EIGHTHS)
                                  : 0]);
    return buffer;
}
