/* One figure over a dataset's loads. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What some numbers are usually like. One within `leeway` of `usual` is like them. */
typedef struct {
    double usual;
    double leeway;
    double core; /* a narrower leeway, which even half of them being accidents would not widen */
} Habit;

/* Of at least one number. One in six may be an accident, and widens nothing. */
Habit habit_of(const double *numbers, guint count);

/* Marks the values that lie off the series' level or trend, by more than `least` and more than its
 * habit. NAN stands for a load without the figure. It takes five values to mark any. */
void series_mark_unusual(const double *values, guint count, double least, bool *is_unusual);
