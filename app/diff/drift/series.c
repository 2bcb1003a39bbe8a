#include "series.h"

#include <math.h>

enum {
    NUMBERS_PER_ACCIDENT = 6,
    MIN_VALUES = 5,
    NEIGHBOURS = 7, /* on either side */
};

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts them. */
static double median_of(double *numbers, guint count)
{
    qsort(numbers, count, sizeof *numbers, compare_doubles);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

Habit habit_of(const double *numbers, guint count)
{
    g_autofree double *misses = g_memdup2(numbers, sizeof *numbers * count);
    double usual = median_of(misses, count);
    for (guint i = 0; i < count; i++)
        misses[i] = fabs(misses[i] - usual);
    qsort(misses, count, sizeof *misses, compare_doubles);
    guint kept = count - count / NUMBERS_PER_ACCIDENT;
    double squares = 0;
    for (guint i = 0; i < kept; i++)
        squares += misses[i] * misses[i];
    return (Habit){usual, MAX(1.5 * misses[kept - 1], 4 * sqrt(squares / kept)),
                   4 * misses[(count - 1) / 2]};
}

/* Against the nearest others, after Theil and Sen's line through them is taken away. */
static bool is_off(const double *values, guint count, guint index, double least)
{
    double places[2 * NEIGHBOURS];
    double others[2 * NEIGHBOURS];
    guint found = 0;
    for (guint step = 1; step < count && found < G_N_ELEMENTS(others); step++)
        for (int place = (int)(index - step); place <= (int)(index + step); place += 2 * (int)step)
            if (place >= 0 && place < (int)count && !isnan(values[place]) &&
                found < G_N_ELEMENTS(others)) {
                places[found] = place - (int)index;
                others[found++] = values[place];
            }
    if (found + 1 < MIN_VALUES)
        return false;
    double slopes[2 * NEIGHBOURS * NEIGHBOURS];
    guint slope_count = 0;
    for (guint i = 0; i < found; i++)
        for (guint j = 0; j < i; j++)
            slopes[slope_count++] = (others[i] - others[j]) / (places[i] - places[j]);
    double slope = median_of(slopes, slope_count);
    for (guint i = 0; i < found; i++)
        others[i] -= slope * places[i];
    Habit habit = habit_of(others, found);
    return fabs(values[index] - habit.usual) > MAX(1.5 * habit.leeway, least);
}

void series_mark_unusual(const double *values, guint count, double least, bool *is_unusual)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (guint i = 0; i < count; i++) {
        lowest = fmin(lowest, values[i]);
        highest = fmax(highest, values[i]);
    }
    for (guint i = 0; i < count; i++)
        is_unusual[i] =
            highest - lowest > least && !isnan(values[i]) && is_off(values, count, i, least);
}
