#include "column_drift.h"

#include "divergence.h"
#include "form_drift.h"
#include "growth.h"
#include "normalize.h"

#define CLOSED_SET_SURPRISE 6.9 /* one in a thousand */
#define NORMAL_SPREAD 0.8
#define SPREAD_NOISE 10
#define ROUNDING 1e-7 /* SSIS sums squares, and so loses digits of a deviation */

enum {
    MAX_AMBIGUOUS_DATES = 144,
    SHOWN_WIDTH = 30,
};

Change *drift_of_share(Judge *judge, ChangeKind kind, const char *noun, double before,
                       double before_rows, double after, double after_rows)
{
    double old = before / before_rows;
    double new = after / after_rows;
    if (isnan(old + new) || old == new)
        return NULL;
    Change *change = judge_measure(
        judge, kind, new - old, surprise_of_shares(before, before_rows, after, after_rows),
        change_number(old), change_number(new), "%s %s from %s (%s) to %s (%s)", noun,
        new > old ? "rose" : "fell", PERCENT_TEXT(old), WHOLE_TEXT(before), PERCENT_TEXT(new),
        WHOLE_TEXT(after));
    change->subject = g_strdup(noun);
    change->chart = (ChangeChart){1, {old}, {new}};
    return change;
}

static bool is_of_one_family(ValueType a, ValueType b)
{
    return a == b || (type_is_number(a) && type_is_number(b)) ||
           ((a == TYPE_DATE || a == TYPE_DATETIME) && (b == TYPE_DATE || b == TYPE_DATETIME));
}

/* Codes of five digits are text in a load where one begins with a zero, and integers in another.
 * Dates are text in one where each could be read in two ways. */
static bool is_same_in_doubt(const ColumnPortrait *a, const ColumnPortrait *b)
{
    const ColumnPortrait *text = a->type == TYPE_TEXT ? a : b;
    const ColumnPortrait *typed = a->type == TYPE_TEXT ? b : a;
    if (!a->first_regex || g_strcmp0(a->first_regex, b->first_regex) != 0 ||
        text->type != TYPE_TEXT ||
        g_array_index(text->patterns, Item, 0).count != column_filled(text))
        return false;
    if (typed->type == TYPE_INTEGER)
        return a->min_length == b->min_length;
    return type_is_temporal(typed->type) && text->most && strspn(text->most, "0123456789") <= 2 &&
           g_ascii_strtod(text->most, NULL) < 13 &&
           (typed->type != TYPE_DATE || text->distinct <= MAX_AMBIGUOUS_DATES);
}

static void compare_types(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after)
{
    /* One value with decimals is enough to widen a type, and a column near the limit for misfits
     * falls on either side of it. */
    bool is_borderline =
        MAX(before->misfits / column_filled(before), after->misfits / column_filled(after)) > 0.02;
    bool matters = !is_of_one_family(before->type, after->type) && before->type != TYPE_EMPTY &&
                   after->type != TYPE_EMPTY && !is_borderline &&
                   !is_same_in_doubt(before, after) &&
                   (MIN(column_filled(before), column_filled(after)) >= MIN_FOR_A_KEY ||
                    !(before->nulls + after->nulls));
    changes_add(judge->changes, CHANGE_TYPE, judge->column, matters,
                change_text(TYPE_NAMES[before->type]), change_text(TYPE_NAMES[after->type]),
                "the type went from %s to %s", TYPE_NAMES[before->type], TYPE_NAMES[after->type]);
}

/* SSIS may not have been asked for them. */
static bool have_counts(const ColumnPortrait *a, const ColumnPortrait *b)
{
    return !isnan(a->distinct + b->distinct + column_filled(a) + column_filled(b));
}

static void compare_repeats(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after)
{
    double rows[2] = {column_filled(before), column_filled(after)};
    double repeats[2] = {rows[0] - before->distinct, rows[1] - after->distinct};
    if ((repeats[0] > 0) == (repeats[1] > 0) || !have_counts(before, after) ||
        MIN(rows[0], rows[1]) < 2 || before->is_sample || after->is_sample)
        return;
    /* By chance, repeats grow with the square of the rows. */
    double surprise = repeats[1] * log1p(pow(rows[0] / rows[1], 2));
    bool matters = repeats[1] && (is_unique_by_design(before) ||
                                  (surprise >= judge->bar && repeats[1] >= rows[1] / 200));
    changes_add(judge->changes, repeats[1] ? CHANGE_KEY_LOST : CHANGE_KEY_GAINED, judge->column,
                matters, change_number(before->distinct / rows[0]),
                change_number(after->distinct / rows[1]),
                "is %s unique: its repeats went from %s to %s", repeats[1] ? "no longer" : "now",
                WHOLE_TEXT(repeats[0]), WHOLE_TEXT(repeats[1]));
}

/* More rows bring more values: at least none, and at most as many as the values seen once foretell.
 */
static void compare_distinct(Judge *judge, const ColumnPortrait *before,
                             const ColumnPortrait *after)
{
    bool has_grown = column_filled(after) >= column_filled(before);
    const ColumnPortrait *small = has_grown ? before : after;
    const ColumnPortrait *large = has_grown ? after : before;
    if (before->distinct == after->distinct || !have_counts(before, after) ||
        !(column_filled(small) > 0))
        return;
    double most =
        small->distinct + (small->once + 1) * (column_filled(large) / column_filled(small) - 1);
    double expected = CLAMP(large->distinct, small->distinct, most);
    double miss = large->distinct - expected;
    double effect = fabs(miss) / MIN(expected, large->distinct);
    judge_measure(judge, CHANGE_DISTINCT, (miss > 0) == has_grown ? effect : -effect,
                  miss * miss / (2 * (large->distinct + expected)), change_number(before->distinct),
                  change_number(after->distinct),
                  "distinct values went from %s to %s, or from %s to %s of the rows",
                  WHOLE_TEXT(before->distinct), WHOLE_TEXT(after->distinct),
                  PERCENT_TEXT(before->distinct / before->rows),
                  PERCENT_TEXT(after->distinct / after->rows));
}

/* A date is its midnight. */
static bool is_same_end(const char *a, const char *b)
{
    Text ends[2] = {text_of(a), text_of(b)};
    text_take_last(&ends[0], " 00:00:00");
    text_take_last(&ends[1], " 00:00:00");
    return text_equal(ends[0], ends[1]);
}

static void state_range(Judge *judge, ChangeKind kind, const ColumnPortrait *before,
                        const ColumnPortrait *after)
{
    if (!before->least || !after->least ||
        (is_same_end(before->least, after->least) && is_same_end(before->most, after->most)))
        return;
    g_autofree char *old = g_strconcat(before->least, " to ", before->most, NULL);
    g_autofree char *new = g_strconcat(after->least, " to ", after->most, NULL);
    g_autofree char *old_shown = format_value(text_of(old), 2 * SHOWN_WIDTH);
    g_autofree char *new_shown = format_value(text_of(new), 2 * SHOWN_WIDTH);
    /* Of dates, SSIS tells nothing but the range. */
    bool is_apart = after->percentiles[0] > before->percentiles[PERCENTILE_COUNT - 1] ||
                    before->percentiles[0] > after->percentiles[PERCENTILE_COUNT - 1];
    bool matters = kind == CHANGE_RANGE && is_apart && type_is_temporal(before->type) &&
                   (before->is_imported || after->is_imported) &&
                   MIN(before->rows, after->rows) >= MIN_FOR_A_KEY;
    changes_add(judge->changes, kind, judge->column, matters, change_text(old), change_text(new),
                "the range %s: it was %s, and is %s", kind == CHANGE_ADVANCE ? "advanced" : "moved",
                old_shown, new_shown);
}

/* Returns whether the change is significant. */
static bool compare_distributions(Judge *judge, const ColumnPortrait *before,
                                  const ColumnPortrait *after)
{
    Shift shift = shift_between(before, after);
    if (!shift.distance)
        return false;
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "the median went from %s to %s", before->median, after->median);
    if (g_str_equal(before->median, after->median))
        g_string_printf(message, "the median stayed at %s", after->median);
    if (!isnan(before->mean + after->mean))
        g_string_append_printf(message, ", the mean from %s to %s, and the deviation from %s to %s",
                               REAL_TEXT(before->mean), REAL_TEXT(after->mean),
                               REAL_TEXT(before->stddev), REAL_TEXT(after->stddev));
    else
        g_string_append_printf(message, ", and the range from %s – %s to %s – %s", before->least,
                               before->most, after->least, after->most);
    bool has_means = !isnan(before->mean + after->mean);
    Change *change = judge_measure(
        judge, CHANGE_DISTRIBUTION, shift.distance, shift.surprise,
        has_means ? change_number(before->mean) : change_text(before->median),
        has_means ? change_number(after->mean) : change_text(after->median), "%s", message->str);
    change->chart = shift.chart;
    return change->is_significant;
}

/* Without percentiles, a distribution has moved at least as far as its mean, and a normal one by
 * 0.8 of the change in its deviation. */
static bool compare_temporals(Judge *judge, const ColumnPortrait *before,
                              const ColumnPortrait *after)
{
    double rise = after->mean - before->mean;
    double spread = after->stddev - before->stddev;
    double scale = before->stddev ? before->stddev : MAX(after->stddev, fabs(before->mean));
    double distance = MAX(fabs(rise), NORMAL_SPREAD * fabs(spread));
    if (isnan(rise + spread) || distance <= ROUNDING * (fabs(before->mean) + before->stddev))
        return false;
    double noise = pow(before->stddev, 2) / fmin(column_filled(before), before->rows) +
                   pow(after->stddev, 2) / fmin(column_filled(after), after->rows);
    /* A deviation varies more than a mean does, the more so with heavy tails. */
    double surprise = MAX(rise * rise, spread * spread / SPREAD_NOISE) / (2 * noise);
    return judge_measure(judge, CHANGE_DISTRIBUTION,
                         copysign(distance / (scale ? scale : distance), rise), surprise,
                         change_number(before->mean), change_number(after->mean),
                         "the mean went from %s to %s, and the deviation from %s to %s",
                         REAL_TEXT(before->mean), REAL_TEXT(after->mean), REAL_TEXT(before->stddev),
                         REAL_TEXT(after->stddev))
        ->is_significant;
}

static Mix mix_of_values(const ColumnPortrait *column)
{
    const GArray *values = column->values;
    bool is_whole = values->len >= column->distinct;
    double max_unlisted =
        values->len ? g_array_index(values, Item, values->len - 1).count : column->rows;
    return (Mix){values, column_filled(column), is_whole ? 0 : max_unlisted, 0, column->once};
}

static bool state_strangers(Judge *judge, ChangeKind kind, const Strangers *strangers, double total,
                            const ChangeChart *chart)
{
    if (!strangers->count)
        return false;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(strangers->count, G_N_ELEMENTS(strangers->commonest)); i++) {
        g_autofree char *value = format_value(text_of(strangers->commonest[i].text), SHOWN_WIDTH);
        g_string_append_printf(list, "%s%s (%s)", i ? ", " : "", value,
                               PERCENT_TEXT(strangers->commonest[i].count / total));
    }
    bool is_new = kind == CHANGE_NEW_VALUES;
    /* Where no value is rare, there are hardly any chances for one to turn up. */
    double surprise = strangers->is_among_common && strangers->surprise >= CLOSED_SET_SURPRISE
                          ? INFINITY
                          : strangers->surprise;
    Change *change = judge_measure(
        judge, kind, strangers->excess, surprise, change_number(is_new ? 0 : strangers->share),
        change_number(is_new ? strangers->share : 0),
        "%s value%s %s, from %s of the rows to %s: %s%s", COUNT_TEXT(strangers->count),
        plural(strangers->count), is_new ? "came" : "went",
        PERCENT_TEXT(is_new ? 0 : strangers->share), PERCENT_TEXT(is_new ? strangers->share : 0),
        list->str, strangers->count > G_N_ELEMENTS(strangers->commonest) ? ", …" : "");
    change->chart = *chart;
    return change->is_significant;
}

/* Each such spelling may be too rare to tell by itself. */
static bool compare_case_variants(Judge *judge, const ColumnPortrait *before,
                                  const ColumnPortrait *after)
{
    Mix sides[2] = {mix_of_values(before), mix_of_values(after)};
    if (sides[0].max_unlisted || sides[1].max_unlisted)
        return false;
    double counts[2];
    count_case_variants(sides[0], sides[1], counts);
    const Change *change = drift_of_share(judge, CHANGE_CASE, "values in an unusual case",
                                          counts[0], sides[0].total, counts[1], sides[1].total);
    return change && change->is_significant;
}

/* Returns whether any change is significant. */
static bool compare_values(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after)
{
    Contrast contrast = contrast_mixes(mix_of_values(before), mix_of_values(after));
    bool has_come = state_strangers(judge, CHANGE_NEW_VALUES, &contrast.came, column_filled(after),
                                    &contrast.chart);
    bool has_gone = state_strangers(judge, CHANGE_GONE_VALUES, &contrast.went,
                                    column_filled(before), &contrast.chart);
    if (!contrast.mover ||
        (column_has_percentiles(before) && !before->is_imported && !after->is_imported))
        return has_come || has_gone;
    if (!has_come && !has_gone && compare_case_variants(judge, before, after))
        return true;
    g_autofree char *mover = format_value(text_of(contrast.mover), SHOWN_WIDTH);
    Change *change = judge_measure(
        judge, CHANGE_CATEGORIES, contrast.distance, has_come || has_gone ? 0 : contrast.surprise,
        change_number(contrast.mover_before), change_number(contrast.mover_after),
        "the mix of values changed, most of all %s, from %s to %s", mover,
        PERCENT_TEXT(contrast.mover_before), PERCENT_TEXT(contrast.mover_after));
    change->chart = contrast.chart;
    return has_come || has_gone || change->is_significant;
}

/* Once a change of the values is found, their spellings and their count would only tell of it
 * again. */
static void compare_columns(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after,
                            bool has_values)
{
    judge->column = after->name;
    if (before->type != after->type)
        compare_types(judge, before, after);
    drift_of_share(judge, CHANGE_NULLS, "nulls", before->nulls, before->rows, after->nulls,
                   after->rows);
    bool is_alike = is_of_one_family(before->type, after->type);
    if (is_alike)
        drift_of_share(judge, CHANGE_MISFITS, "misfits", before->misfits, column_filled(before),
                       after->misfits, column_filled(after));
    compare_repeats(judge, before, after);

    bool is_advancing = is_alike && has_advanced(before, after);
    if (is_alike && (is_advancing || column_has_percentiles(before)))
        state_range(judge, is_advancing ? CHANGE_ADVANCE : CHANGE_RANGE, before, after);
    if (is_alike && !is_advancing) {
        bool has_import = before->is_imported || after->is_imported;
        if (column_has_percentiles(before) && column_has_percentiles(after) &&
            (has_import ? compare_temporals : compare_distributions)(judge, before, after))
            return;
        if (!before->negatives || !after->negatives)
            drift_of_share(judge, CHANGE_NEGATIVES, "negative values", before->negatives,
                           column_filled(before), after->negatives, column_filled(after));
        if (has_values && !type_is_temporal(before->type) && have_counts(before, after) &&
            compare_values(judge, before, after))
            return;
        compare_distinct(judge, before, after);
    }
    drift_of_form(judge, before, after);
}

void drift_of_column(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after,
                     bool has_values)
{
    if (!before->is_imported && !after->is_imported) {
        compare_columns(judge, before, after, has_values);
        return;
    }
    g_auto(Harmony) harmony;
    harmony_init(&harmony, before, after);
    compare_columns(judge, &harmony.columns[0], &harmony.columns[1], has_values);
}
