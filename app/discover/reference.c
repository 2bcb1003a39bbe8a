/* Small integers fit any column of ids, so that an inclusion alone says little. A foreign key shows
 * itself by its name, or by values that would hardly be found there by chance. */
#include "reference.h"

#include <math.h>

static bool is_named_after(const ColumnFacts *column, const TableFacts *parent,
                           const ColumnFacts *key)
{
    return label_names(&column->label, &key->label) || label_names(&column->label, &parent->label);
}

/* A comparison with NAN is false, which leaves room. */
static bool leaves_room(const ColumnFacts *column, const ColumnFacts *key, bool is_loose,
                        double strength)
{
    if ((double)column->distinct_count - (double)key->distinct_count >
        (1 - strength) * (double)column->filled_count + 1)
        return false;
    if (column->first_text && key->first_text)
        return is_loose ||
               (column->min_length <= key->max_length && column->max_length >= key->min_length &&
                (text_compare(text_of_string(column->first_text), text_of_string(key->last_text)) <=
                     0 &&
                 text_compare(text_of_string(column->last_text), text_of_string(key->first_text)) >=
                     0));
    return !(column->min_usual < key->least || column->max_usual > key->most ||
             column->least > key->most || column->most < key->least);
}

Prospect reference_prospect(const TableFacts *child, guint column, const TableFacts *parent,
                            guint parent_column, double strength)
{
    const ColumnFacts *ours = &child->columns[column];
    const ColumnFacts *theirs = &parent->columns[parent_column];
    bool is_alike = type_family(ours->type) == type_family(theirs->type);
    if (!ours->filled_count || !theirs->filled_count ||
        !(is_alike || ours->type == TYPE_TEXT || theirs->type == TYPE_TEXT))
        return PAIR_IS_HOPELESS;
    if (is_named_after(ours, parent, theirs))
        return PAIR_IS_NAMED;
    /* Some of a list of codes may all be plain numbers. */
    is_alike |= (ours->is_code && theirs->type == TYPE_INTEGER) ||
                (theirs->is_code && ours->type == TYPE_INTEGER);
    bool is_loose = comparison_between(child->comparison, parent->comparison) & COMPARE_LOOSELY;
    return is_alike && leaves_room(ours, theirs, is_loose, strength) ? PAIR_IS_POSSIBLE
                                                                     : PAIR_IS_HOPELESS;
}

static double name_affinity(const Inclusion *inclusion, guint place)
{
    const Label *ours = &inclusion->child->columns[inclusion->columns->columns[place]].label;
    const Label *theirs =
        &inclusion->parent->columns[inclusion->parent_columns->columns[place]].label;
    double affinity =
        MAX(label_affinity(ours, theirs), label_affinity(ours, &inclusion->parent->label));
    return ours->is_role && inclusion->child == inclusion->parent ? MAX(affinity, 0.8) : affinity;
}

/* From 0 to 1, how unlikely it is that unrelated values would be found in the key. */
static double rarity(const ColumnFacts *column, const ColumnFacts *key, double found)
{
    if (key->type == TYPE_TEXT || key->type == TYPE_UUID || key->type == TYPE_BINARY)
        return found > 1.5 && column->max_length > 1 ? 1 : 0.5;
    if (key->type == TYPE_DATE)
        return 0.9;
    if (key->type != TYPE_INTEGER || column->type != TYPE_INTEGER ||
        isnan(key->most + column->most))
        return 0;
    if ((double)key->distinct_count * 5 < fabs(key->most) && found > 2.5)
        return 1;
    /* Among dense ids, what tells is many values that reach both ends of the range. */
    double gaps = fabs(key->most - column->most) + fabs(column->least - key->least);
    return CLAMP(log10(MIN(found, (key->most - key->least + 1) / (gaps + 1))) / 2, 0, 1);
}

/* Two tables with the same key: which is the one that the other refers to? */
static bool is_upside_down(const Inclusion *inclusion, const ColumnFacts *column)
{
    const TableFacts *child = inclusion->child;
    const TableFacts *parent = inclusion->parent;
    double lead = label_affinity(&column->label, &child->label) -
                  label_affinity(&column->label, &parent->label);
    if (lead)
        return lead > 0;
    return child->row_count != parent->row_count ? child->row_count > parent->row_count
                                                 : strcmp(child->name, parent->name) < 0;
}

static double score_single(const Inclusion *inclusion, bool is_primary)
{
    const ColumnFacts *column = &inclusion->child->columns[inclusion->columns->columns[0]];
    const ColumnFacts *key = &inclusion->parent->columns[inclusion->parent_columns->columns[0]];
    const ColumnList *own_key = inclusion->child->primary_key;
    bool is_own_key = own_key && column_lists_equal(own_key, inclusion->columns);
    bool is_unique = (double)column->distinct_count >= 0.95 * (double)inclusion->child->row_count;
    double affinity = name_affinity(inclusion, 0);
    double rare = rarity(column, key, inclusion->coverage * (double)key->distinct_count);
    double score = 0.6 * affinity + 0.5 * rare + 0.2 * inclusion->coverage +
                   0.1 * column->label.is_like_id +
                   0.1 * label_affinity(&column->label, &inclusion->parent->label);
    if (is_primary)
        score += 0.05;
    else
        score -= key->label.is_like_id
                     ? 0.3
                     : (is_unique ? 1.5 : 3.6 - 3 * inclusion_strength(inclusion));
    if (affinity < CLEAR_AFFINITY) {
        score -= 0.4 * (column->label.is_measure && !column->label.is_like_id &&
                        type_is_number(column->type));
        score -= 0.6 * ((is_own_key || (is_unique && !column->label.is_like_id)) &&
                        type_is_number(column->type));
    }
    /* Two counters of one table run side by side. */
    bool is_fellow = inclusion->child == inclusion->parent &&
                     (is_own_key || (is_unique && !affinity && type_is_number(column->type)));
    return is_fellow || (is_own_key && is_upside_down(inclusion, column)) ? MIN(score, 0) : score;
}

static double score_composite(const Inclusion *inclusion, bool is_primary)
{
    double sum = 0;
    for (guint i = 0; i < inclusion->columns->count; i++)
        sum += name_affinity(inclusion, i);
    const ColumnList *own_key = inclusion->child->primary_key;
    bool is_upside_down = own_key && column_lists_equal_as_sets(own_key, inclusion->columns) &&
                          inclusion->child->row_count > inclusion->parent->row_count;
    double affinity = sum / inclusion->columns->count;
    return 0.6 * affinity * affinity + 0.2 * inclusion->coverage +
           (is_primary && !is_upside_down ? 0.1 : -0.4);
}

double reference_score(const Inclusion *inclusion)
{
    const ColumnList *primary = inclusion->parent->primary_key;
    bool is_primary = primary && column_lists_equal_as_sets(primary, inclusion->parent_columns);
    double score = inclusion->columns->count == 1 ? score_single(inclusion, is_primary)
                                                  : score_composite(inclusion, is_primary);
    /* Ids may be nearly all orphans. Other columns that are merely named alike had better agree. */
    const Label *label = &inclusion->child->columns[inclusion->columns->columns[0]].label;
    if (!label->is_like_id && inclusion_strength(inclusion) < 0.5)
        score /= 4;
    return score - 0.3 * (1 - inclusion_strength(inclusion));
}
