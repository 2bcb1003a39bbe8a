#include "history_check.h"

#include "base/name.h"
#include "drift.h"
#include "series.h"

/* The part of its threshold that a count must miss a steady history by. */
#define STEADY_ROW_COUNT 0.2
/* How much of a change an earlier one must reach, to be a precedent for it. */
#define NEARLY_AS_LARGE 0.7

/* Half the rows and twice as many are equally far from the same. */
static double size_of(const Change *change)
{
    return change->kind == CHANGE_ROW_COUNT ? log1p(MAX(change->effect, -0.999999))
                                            : change->effect;
}

static double size_among(const GPtrArray *changes, const Change *like)
{
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->kind == like->kind && g_strcmp0(change->subject, like->subject) == 0 &&
            (change->column && like->column ? names_match(change->column, like->column)
                                            : change->column == like->column))
            return size_of(change);
    }
    return 0;
}

/* One incident is no habit. It makes two steps, there and back, which a distance cannot tell apart.
 */
static bool has_precedents(const Change *change, const double *sizes, guint count)
{
    bool is_distance = change->kind == CHANGE_CATEGORIES || change->kind == CHANGE_LENGTHS ||
                       change->kind == CHANGE_PATTERNS;
    guint found = 0;
    for (guint i = 0; i < count; i++)
        found += sizes[i] / size_of(change) >= NEARLY_AS_LARGE;
    return found >= 2U + is_distance;
}

static void weigh(Change *change, const GPtrArray *steps, const DriftLimits *limits)
{
    double sizes[MAX_EARLIER_LOADS];
    for (guint i = 0; i < steps->len; i++)
        sizes[i] = size_among(steps->pdata[i], change);
    Habit habit = habit_of(sizes, steps->len);
    double miss = fabs(size_of(change) - habit.usual);
    double least = limits->thresholds[change->kind] * STEADY_ROW_COUNT;
    bool is_unusual =
        !has_precedents(change, sizes, steps->len) &&
        (change->is_significant ? miss > habit.core : miss > MAX(habit.leeway, least));
    if (is_unusual == change->is_significant)
        return;
    g_autofree char *message = change->message;
    change->message = g_strconcat(message, is_unusual ? ", which is unusual" : ", which is usual",
                                  " for this dataset", NULL);
    change->is_significant = is_unusual;
    change->score = is_unusual ? miss / least : change->score;
}

void precedent_weigh(GPtrArray *changes, const GPtrArray *history, const DriftLimits *limits)
{
    g_assert(history->len <= MAX_EARLIER_LOADS);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 1; i < history->len; i++)
        g_ptr_array_add(steps,
                        drift_between(history->pdata[i - 1], history->pdata[i], limits, NULL));
    for (guint i = 0; i < changes->len; i++) {
        Change *change = changes->pdata[i];
        if (change->kind < MEASURED_KINDS &&
            (change->is_significant ||
             (change->kind == CHANGE_ROW_COUNT && change->is_beyond_noise)))
            weigh(change, steps, limits);
    }
    changes_sort(changes);
}
