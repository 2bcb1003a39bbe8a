#include "change.h"

#include "base/name.h"

const char *const CHANGE_NAMES[] = {
    "row_count",
    "duplicate_rows",
    "rejected_lines",
    "nulls",
    "misfits",
    "negatives",
    "distinct",
    "distribution",
    "categories",
    "new_values",
    "gone_values",
    "lengths",
    "patterns",
    "case",
    "metric",
    "column_added",
    "column_removed",
    "column_renamed",
    "column_moved",
    "columns_swapped",
    "type",
    "range",
    "advance",
    "key_lost",
    "key_gained",
    "dependency_lost",
    "dependency_gained",
    "inclusion_lost",
    "inclusion_gained",
    "finding_new",
    "finding_cured",
    "dataset_missing",
    "rows_added",
    "rows_removed",
    "rows_changed",
    "cells_changed",
    NULL,
};

#define UNMEASURED_SCORE 50.0 /* of a significant change that is not measured */
#define MAX_SCORE 1000.0

const DriftLimits DEFAULT_DRIFT_LIMITS = {{
    [CHANGE_ROW_COUNT] = 0.25,
    [CHANGE_DUPLICATE_ROWS] = 0.01,
    [CHANGE_REJECTED_LINES] = 0.005,
    [CHANGE_NULLS] = 0.02,
    [CHANGE_MISFITS] = 0.005,
    [CHANGE_NEGATIVES] = 0.01,
    [CHANGE_DISTINCT] = 0.2,
    [CHANGE_DISTRIBUTION] = 0.1,
    [CHANGE_CATEGORIES] = 0.1,
    [CHANGE_NEW_VALUES] = 0.01,
    [CHANGE_GONE_VALUES] = 0.01,
    [CHANGE_LENGTHS] = 0.1,
    [CHANGE_PATTERNS] = 0.1,
    [CHANGE_CASE] = 0.02,
    [CHANGE_METRIC] = 0.1,
}};

static void change_free(void *item)
{
    Change *change = item;
    g_free(change->column);
    g_free(change->subject);
    g_free(change->before.text);
    g_free(change->after.text);
    g_free(change->message);
    g_free(change);
}

GPtrArray *changes_new(void)
{
    return g_ptr_array_new_with_free_func(change_free);
}

static int compare_changes(const void *first, const void *second)
{
    const Change *a = *(const Change *const *)first;
    const Change *b = *(const Change *const *)second;
    if (a->is_significant != b->is_significant)
        return a->is_significant ? -1 : 1;
    return (a->score < b->score) - (a->score > b->score);
}

void changes_sort(GPtrArray *changes)
{
    g_ptr_array_sort(changes, compare_changes);
}

guint changes_count_significant(const GPtrArray *changes)
{
    guint count = 0;
    for (guint i = 0; i < changes->len; i++)
        count += ((const Change *)changes->pdata[i])->is_significant;
    return count;
}

static bool parse_threshold(DriftLimits *limits, const char *text, GError **error)
{
    g_autofree char *name = g_strstrip(g_strndup(text, strcspn(text, "=")));
    const char *names[CHANGE_MEASURED_KINDS + 1] = {0};
    memcpy(names, CHANGE_NAMES, sizeof *names * CHANGE_MEASURED_KINDS);
    int kind = text_find(text_of(name), names);
    if (kind < 0) {
        g_autofree char *advice = name_advice(name, names);
        return fail(error, "there is no threshold named %s.%s", name, advice);
    }
    const char *amount = strchr(text, '=') ? strchr(text, '=') + 1 : "";
    char *end = NULL;
    double value = g_ascii_strtod(amount, &end);
    Text unit = text_trim(text_of(end));
    limits->thresholds[kind] = text_take(&unit, "%") ? value / 100 : value;
    bool is_fraction_of_rows = (kind >= CHANGE_DUPLICATE_ROWS && kind <= CHANGE_NEGATIVES) ||
                               kind == CHANGE_NEW_VALUES || kind == CHANGE_GONE_VALUES ||
                               kind == CHANGE_CASE;
    if (is_fraction_of_rows && limits->thresholds[kind] > 1)
        return fail(
            error,
            "the threshold of %s is a percentage of the rows, so it is at most 100%%; write 5%% or 0.05.",
            name);
    return (value > 0 && !unit.length) ||
           fail(error, "the threshold of %s must be above 0, like %s=0.2 or %s=5%%.", name, name,
                name);
}

bool drift_limits_set(DriftLimits *limits, const char *const *thresholds, GError **error)
{
    for (; thresholds && *thresholds; thresholds++)
        if (!parse_threshold(limits, *thresholds, error))
            return false;
    return true;
}

/* Takes the values and the message. */
static Change *append_change(GPtrArray *changes, ChangeKind kind, const char *column,
                             ChangeValue before, ChangeValue after, char *message)
{
    Change *change = g_new(Change, 1);
    *change =
        (Change){kind, g_strdup(column), .before = before, .after = after, .message = message};
    g_ptr_array_add(changes, change);
    return change;
}

Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *column, bool is_significant,
                    ChangeValue before, ChangeValue after, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Change *change =
        append_change(changes, kind, column, before, after, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    change->is_significant = is_significant;
    change->score = is_significant ? UNMEASURED_SCORE : 0;
    return change;
}

Change *change_measure(Drift *drift, ChangeKind kind, ChangeSize size, double before, double after,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Change *change = append_change(drift->changes, kind, drift->column, change_number(before),
                                   change_number(after), g_strdup_vprintf(format, arguments));
    va_end(arguments);
    change->effect = size.effect;
    change->score = MIN(fabs(size.effect) / drift->limits->thresholds[kind], MAX_SCORE);
    change->is_beyond_noise = size.neg_log_p >= drift->noise_limit;
    /* Rounding may put an effect that equals its threshold just below it. */
    change->is_significant = change->is_beyond_noise && change->score > 1 - 1e-9;
    return change;
}

const char *change_format_percent(char *buffer, double fraction)
{
    const guint64 whole = G_GUINT64_CONSTANT(1) << 40;
    return format_as_percentage(buffer, profile_count(CLAMP(fraction, 0, 1) * (double)whole),
                                whole);
}
