/* Each profile has its patterns at the finest level that covered it, so the two may differ in
 * level. Their examples are shaped again at one that both can reach, and never finer than runs: how
 * many digits a value has is a matter of its size. */
#include "form_drift.h"

#include "base/cell.h"
#include "column_drift.h"
#include "divergence.h"
#include "profile/shape.h"

/* The distance that a new category in one row of a hundred makes, were it measured without noise.
 */
#define DISTANCE_PER_STRANGER 10.0

enum {
    SHOWN_WIDTH = 30
};

/* SHAPE_LEVELS for patterns that are no shapes. */
static ShapeLevel level_of(const ColumnPortrait *column)
{
    if (!column->first_regex || column->type == TYPE_UUID)
        return SHAPE_LEVELS;
    const char *example = g_array_index(column->patterns, Item, 0).text;
    g_autoptr(GString) padded =
        g_string_set_size(g_string_new(example), strlen(example) + CELL_PADDING);
    g_autofree Shaper *shaper = g_new0(Shaper, 1);
    shaper->letter_kinds =
        strstr(column->first_regex, "\\p{") ? 1U << G_UNICODE_LOWERCASE_LETTER : 0;
    ShapeLevel level = SHAPE_EXACT;
    for (; level < SHAPE_LEVELS; level++) {
        g_autoptr(GString) shape = g_string_sized_new(2 * padded->len);
        shaper_set_level(shaper, level);
        shaper_append_shape(shape, (Text){padded->str, strlen(example)}, 0, shaper);
        g_autofree char *regex = shaper_regex(shaper, text_of_string(shape));
        if (g_str_equal(regex, column->first_regex))
            break;
    }
    return level;
}

/* `examples` gets one for each shape. */
static GArray *reshape(const ColumnPortrait *column, ShapeLevel level, GHashTable *examples)
{
    GArray *shapes = items_new();
    g_autofree Shaper *shaper = g_new0(Shaper, 1);
    shaper_set_level(shaper, level);
    for (guint i = 0; i < column->patterns->len; i++) {
        Item pattern = g_array_index(column->patterns, Item, i);
        gsize length = strlen(pattern.text);
        g_autoptr(GString) padded =
            g_string_set_size(g_string_new(pattern.text), length + CELL_PADDING);
        g_autoptr(GString) shape = g_string_sized_new(2 * padded->len);
        shaper_append_shape(shape, (Text){padded->str, length}, 0, shaper);
        items_add(shapes, g_string_truncate(shape, shape->len)->str, pattern.count);
        if (!g_hash_table_contains(examples, shape->str))
            g_hash_table_insert(examples, g_strdup(shape->str), pattern.text);
    }
    return shapes;
}

static Mix mix_of_shapes(const ColumnPortrait *column, const GArray *shapes, bool has_same_level)
{
    double rest = column_filled(column);
    for (guint i = 0; i < shapes->len; i++)
        rest -= g_array_index(shapes, Item, i).count;
    double rarest = g_array_index(shapes, Item, shapes->len - 1).count;
    return (Mix){shapes, column_filled(column), has_same_level ? MIN(rest, rarest) : rest, rest, 0};
}

/* What tells most of a contrast: the items that came, those that went, or the one that moved. */
typedef struct {
    const char *item;
    double before, after;
    double effect, surprise;
} Headline;

static Headline headline_of(const Contrast *contrast, double bar)
{
    const Strangers *came = &contrast->came;
    const Strangers *went = &contrast->went;
    const Headline choices[] = {
        {came->commonest->text, 0, came->share, came->excess * DISTANCE_PER_STRANGER,
         came->surprise},
        {went->commonest->text, went->share, 0, went->excess * DISTANCE_PER_STRANGER,
         went->surprise},
        {contrast->mover, contrast->mover_before, contrast->mover_after, contrast->distance,
         contrast->surprise},
    };
    Headline best = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        int lead = (choices[i].surprise >= bar) - (best.surprise >= bar);
        if (choices[i].item &&
            (!best.item || lead > 0 || (!lead && choices[i].effect > best.effect)))
            best = choices[i];
    }
    return best;
}

/* Returns whether the change is significant, like the next. */
static bool compare_patterns(Judge *judge, const ColumnPortrait *before,
                             const ColumnPortrait *after)
{
    ShapeLevel levels[2] = {level_of(before), level_of(after)};
    ShapeLevel level = MAX(MAX(levels[0], levels[1]), SHAPE_RUNS);
    if (level == SHAPE_LEVELS)
        return false;
    g_autoptr(GHashTable) examples = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) old = reshape(before, level, examples);
    g_autoptr(GArray) new = reshape(after, level, examples);
    Contrast contrast = contrast_mixes(mix_of_shapes(before, old, levels[0] == levels[1]),
                                       mix_of_shapes(after, new, levels[0] == levels[1]));
    Headline headline = headline_of(&contrast, judge->bar);
    if (!headline.item)
        return false;
    g_autofree char *example =
        format_value(text_of(g_hash_table_lookup(examples, headline.item)), SHOWN_WIDTH);
    Change *change = judge_measure(judge, CHANGE_PATTERNS, headline.effect, headline.surprise,
                                   change_number(headline.before), change_number(headline.after),
                                   "values written like %s went from %s to %s", example,
                                   PERCENT_TEXT(headline.before), PERCENT_TEXT(headline.after));
    change->chart = contrast.chart;
    return change->is_significant;
}

/* Returns their mean. */
static double draw_lengths(double *bars, const ColumnPortrait *column, double shortest,
                           double longest)
{
    double mean = 0;
    for (guint i = 0; i < column->lengths->len; i++) {
        Item item = g_array_index(column->lengths, Item, i);
        double length = g_ascii_strtod(item.text, NULL);
        int bar = (int)((length - shortest) * MIN(1, CHART_BARS / (longest - shortest + 1)));
        bars[CLAMP(bar, 0, CHART_BARS - 1)] += item.count / column_filled(column);
        mean += length * item.count / column_filled(column);
    }
    return mean;
}

static double share_of_length(const ColumnPortrait *column, double length)
{
    for (guint i = 0; i < column->lengths->len; i++) {
        Item item = g_array_index(column->lengths, Item, i);
        if (g_ascii_strtod(item.text, NULL) == length)
            return item.count / column_filled(column);
    }
    return 0;
}

/* What was longer piles up at the new end. */
static bool seems_cut_off(const ColumnPortrait *before, const ColumnPortrait *after)
{
    return after->max_length < before->max_length &&
           share_of_length(after, after->max_length) >
               1.5 * share_of_length(before, after->max_length) + 0.01;
}

static bool compare_lengths(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after)
{
    Contrast contrast = contrast_mixes((Mix){before->lengths, .total = column_filled(before)},
                                       (Mix){after->lengths, .total = column_filled(after)});
    Headline headline = headline_of(&contrast, judge->bar);
    if (!headline.item)
        return false;
    double shortest = MIN(before->min_length, after->min_length);
    double longest = MAX(before->max_length, after->max_length);
    ChangeChart chart = {.count = (guint)fmax(fmin(longest - shortest + 1, CHART_BARS), 1)};
    double old = draw_lengths(chart.before, before, shortest, longest);
    double new = draw_lengths(chart.after, after, shortest, longest);
    Change *change = judge_measure(
        judge, CHANGE_LENGTHS, headline.effect, headline.surprise, change_number(old),
        change_number(new),
        "lengths were %s to %s with a mean of %.1f, and are %s to %s with a mean of %.1f%s",
        WHOLE_TEXT(before->min_length), WHOLE_TEXT(before->max_length), old,
        WHOLE_TEXT(after->min_length), WHOLE_TEXT(after->max_length), new,
        seems_cut_off(before, after) ? ", as if cut off" : "");
    change->chart = chart;
    return change->is_significant;
}

/* A number inside an id gains a digit now and then. */
static bool has_longer_numbers(const ColumnPortrait *before, const ColumnPortrait *after)
{
    return before->distinct == column_filled(before) && strstr(before->first_regex, "\\d") &&
           level_of(before) == SHAPE_EXACT && after->min_length >= before->min_length &&
           after->max_length >= before->max_length && after->max_length <= before->max_length + 2;
}

static bool have_like_lengths(const ColumnPortrait *a, const ColumnPortrait *b)
{
    return a->lengths->len && b->lengths->len && !(a->trims_lengths && b->has_spaces) &&
           !(b->trims_lengths && a->has_spaces) &&
           (a->is_imported == b->is_imported || !(a->has_surrogates || b->has_surrogates));
}

void drift_of_form(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after)
{
    bool is_text = before->type == after->type && type_has_case(before->type);
    if ((before->is_imported || after->is_imported) && !have_like_lengths(before, after))
        return;
    bool is_cut = is_text && seems_cut_off(before, after);
    if ((is_cut && compare_lengths(judge, before, after)) ||
        compare_patterns(judge, before, after) || !is_text)
        return;
    drift_of_share(judge, CHANGE_CASE, "values in capitals", before->capitals,
                   column_filled(before), after->capitals, column_filled(after));
    drift_of_share(judge, CHANGE_CASE, "values in lower case", before->lowercase,
                   column_filled(before), after->lowercase, column_filled(after));
    if (!is_cut && !(before->first_regex && has_longer_numbers(before, after)))
        compare_lengths(judge, before, after);
}
