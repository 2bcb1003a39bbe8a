#include "growth.h"

#define NEARLY_UNIQUE 0.99
#define MIN_STAMP 1.9e7         /* of a date like 20270131, or of seconds since 1970 */
#define LONGEST_STAMP_STEP 0.02 /* as a share of it */

enum {
    LAST = PERCENTILE_COUNT - 1,
    MAX_CODES = 50,     /* no more values than this are categories, even if they are ids */
    LONGEST_STEP = 400, /* in days, from one load to the next */
    LONGEST_STEP_FROM_SSIS = 4000, /* whose results may be years old */
    DAYS_IN_A_WEEK = 7,
    DAYS_IN_A_YEAR = 366,
};

/* So many draws from so narrow a range would not all differ by chance. */
bool is_unique_by_design(const ColumnPortrait *column)
{
    double rows = column_filled(column);
    return column->distinct >= NEARLY_UNIQUE * rows && rows >= MIN_FOR_A_KEY &&
           (column->type == TYPE_UUID || column->is_primary_key ||
            (column->type == TYPE_INTEGER &&
             rows * rows / (2 * column_span(column)) > 10 + 10 * (rows - column->distinct)));
}

static bool is_named_for_time(const Label *label)
{
    static const char *const endings[] = {
        "year",  "quarter", "month", "week",      "weekday", "day",   "date", "dt", "period",
        "batch", "run",     "load",  "timestamp", "ts",      "epoch", "at",   NULL};
    return label->words[0] &&
           text_find(text_of(label->words[g_strv_length(label->words) - 1]), endings) >= 0;
}

/* Like INV-1041, or the name of the day's file. */
static bool text_has_advanced(const ColumnPortrait *before, const ColumnPortrait *after)
{
    return before->most && after->least && strcmp(after->least, before->most) > 0 &&
           g_strcmp0(before->first_regex, after->first_regex) == 0 &&
           strpbrk(after->least, "0123456789") &&
           (before->label.is_like_id || is_named_for_time(&before->label) ||
            before->distinct == 1 || before->distinct == column_filled(before));
}

/* A few days or months start over, and one month has more days than another. */
static bool calendar_has_turned(const ColumnPortrait *before, const ColumnPortrait *after)
{
    const double *old = before->percentiles;
    const double *new = after->percentiles;
    if (!is_named_for_time(&before->label) || new[0] < 0 ||
        MAX(old[LAST], new[LAST]) > DAYS_IN_A_YEAR)
        return false;
    if (MAX(before->distinct, after->distinct) <= DAYS_IN_A_WEEK &&
        (new[0] < old[0] || new[LAST] > old[LAST]))
        return true;
    return new[0] == old[0] && new[LAST] != old[LAST] && MIN(old[LAST], new[LAST]) >= 28 &&
           MAX(old[LAST], new[LAST]) <= 31;
}

/* Dates over many years that shrink to a few days were overwritten. */
static bool temporal_has_advanced(const ColumnPortrait *before, const ColumnPortrait *after,
                                  bool is_apart)
{
    double step = after->percentiles[LAST] - before->percentiles[LAST];
    double usual_span = before->percentiles[LAST - 5] - before->percentiles[5];
    return step <= MAX(before->is_imported ? LONGEST_STEP_FROM_SSIS : LONGEST_STEP,
                       is_apart ? 10 * column_span(before) : 0) &&
           (usual_span <= LONGEST_STEP || column_span(after) >= usual_span / 20);
}

static bool integer_has_advanced(const ColumnPortrait *before, const ColumnPortrait *after,
                                 bool is_apart)
{
    double step = after->percentiles[LAST] - before->percentiles[LAST];
    double least = before->percentiles[0];
    if (least >= MIN_STAMP && step + column_span(before) <= LONGEST_STAMP_STEP * least)
        return true;
    bool is_timed = is_named_for_time(&before->label);
    bool keeps_density = column_span(after) + 1 <=
                         4 * (column_span(before) + 1) * MAX(1, after->rows / before->rows);
    return (is_timed || before->label.is_like_id || is_unique_by_design(before)) && keeps_density &&
           (is_apart || before->distinct > MAX_CODES ||
            (is_timed && step <= 1 + column_span(before) / 5));
}

bool has_advanced(const ColumnPortrait *before, const ColumnPortrait *after)
{
    if (before->type == TYPE_TEXT)
        return text_has_advanced(before, after);
    if (!column_has_percentiles(before) || !column_has_percentiles(after))
        return false;
    bool are_integers = before->type == TYPE_INTEGER && after->type == TYPE_INTEGER;
    if (are_integers && calendar_has_turned(before, after))
        return true;
    const double *old = before->percentiles;
    const double *new = after->percentiles;
    if (new[LAST] <= old[LAST] || new[1] < old[1] - column_span(before) / 20)
        return false;
    bool is_apart = new[0] >= old[LAST];
    if (before->type == TYPE_DATE || before->type == TYPE_DATETIME)
        return temporal_has_advanced(before, after, is_apart);
    return are_integers && integer_has_advanced(before, after, is_apart);
}
