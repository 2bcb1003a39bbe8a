/* Values share their sets. A set is an earlier set with one column more, so the sets form a tree
 * whose root is the empty one. A column's rows are counted by set, and those counts are then handed
 * up the tree: a value that hundreds of tables hold costs no more than any other. */
#include "value_index.h"

#include "base/row_set.h"

typedef struct {
    guint32 rest; /* the set without its newest member */
    guint32 member;
    guint32 larger; /* this set with the column that is being added, if that exists yet */
} Set;

struct ValueIndex {
    Comparison comparison;
    Dictionary values;
    Buffer set_of_value; /* of guint32 */
    GArray *sets;
    guint member_count;
};

ValueIndex *value_index_new(Comparison comparison, Budget *budget)
{
    ValueIndex *index = g_new(ValueIndex, 1);
    *index = (ValueIndex){comparison, .set_of_value.budget = budget,
                          .sets = g_array_set_size(g_array_new(false, true, sizeof(Set)), 1)};
    dictionary_init(&index->values, budget);
    return index;
}

void value_index_free(ValueIndex *index)
{
    dictionary_clear(&index->values);
    buffer_clear(&index->set_of_value);
    g_array_unref(index->sets);
    g_free(index);
}

void value_index_add(ValueIndex *index, const EncodedColumn *column)
{
    guint32 member = index->member_count++;
    guint32 first_new_set = index->sets->len;
    CanonicalCodes translation = {0};
    encoded_column_translate(column, &index->values, index->comparison, &translation);
    guint32 *set_of = buffer_reserve(&index->set_of_value, sizeof *set_of * index->values.size);
    for (guint32 code = 1; code < column->dictionary.size; code++) {
        guint32 value = canonical_code(&translation, code);
        if (value == NULL_CODE || set_of[value] >= first_new_set)
            continue;
        if (g_array_index(index->sets, Set, set_of[value]).larger < first_new_set) {
            g_array_index(index->sets, Set, set_of[value]).larger = index->sets->len;
            g_array_append_vals(index->sets, &(Set){set_of[value], member, 0}, 1);
        }
        set_of[value] = g_array_index(index->sets, Set, set_of[value]).larger;
    }
    buffer_clear(&translation.map);
}

void value_index_seal(ValueIndex *index)
{
    dictionary_prepare_finding(&index->values);
    buffer_reserve(&index->set_of_value, sizeof(guint32));
}

void value_index_translate(const ValueIndex *index, const EncodedColumn *column,
                           CanonicalCodes *translation)
{
    encoded_column_look_up(column, &index->values, index->comparison, translation);
}

bool value_index_holds(const ValueIndex *index, guint member, guint32 code)
{
    const Set *sets = (const Set *)index->sets->data;
    guint32 set = ((const guint32 *)index->set_of_value.data)[code];
    while (set && sets[set].member > member)
        set = sets[set].rest;
    return set && sets[set].member == member;
}

GArray *value_index_overlaps(const ValueIndex *index, const EncodedColumn *column,
                             const CanonicalCodes *translation)
{
    const guint32 *set_of = index->set_of_value.data;
    g_autofree Overlap *by_set = g_new0(Overlap, index->sets->len);
    g_autofree RowSet *touched = row_set_new(index->sets->len);
    for (guint32 code = 1; code < column->dictionary.size; code++) {
        guint32 number = set_of[canonical_code(translation, code)];
        Overlap *overlap = &by_set[number];
        row_set_put(touched, number, true);
        overlap->rows += dictionary_count(&column->dictionary, code);
        overlap->values += canonical_code(&column->classes, code) == code;
    }
    /* A set comes after its rest, and the sets of one member stand together. */
    GArray *overlaps = g_array_new(false, false, sizeof(Overlap));
    for (gsize number = index->sets->len; (number = row_set_previous(touched, number));) {
        const Set *set = &g_array_index(index->sets, Set, number);
        if (!by_set[number].rows)
            continue;
        row_set_put(touched, set->rest, true);
        if (!overlaps->len ||
            g_array_index(overlaps, Overlap, overlaps->len - 1).member != set->member)
            g_array_append_vals(overlaps, &(Overlap){.member = set->member}, 1);
        Overlap *targets[] = {&g_array_index(overlaps, Overlap, overlaps->len - 1),
                              &by_set[set->rest]};
        for (gsize i = 0; i < G_N_ELEMENTS(targets); i++) {
            targets[i]->rows += by_set[number].rows;
            targets[i]->values += by_set[number].values;
        }
    }
    return overlaps;
}
