/* Values that are held by the same columns share one set. Each set is an earlier set with one more
 * column, so the sets form a tree whose root is the empty set. A column's rows are counted by set,
 * and those counts are then passed up the tree. So a value that hundreds of tables hold costs no
 * more than any other. */
#include "value_index.h"

#include "table/equality.h"

typedef struct {
    guint32 parent;   /* this set without its newest column */
    guint32 column;   /* that newest column */
    guint32 extended; /* this set with the column that is being added, if that set exists yet */
} HolderSet;

struct ValueIndex {
    Comparison comparison;
    Dictionary values;   /* of their forms */
    Buffer set_of_value; /* of guint32 */
    GArray *sets;        /* of HolderSet; the first is the empty one */
    guint column_count;
};

ValueIndex *value_index_new(Comparison comparison, Budget *budget)
{
    ValueIndex *index = g_new(ValueIndex, 1);
    *index = (ValueIndex){comparison, .set_of_value.budget = budget,
                          .sets = g_array_set_size(g_array_new(false, true, sizeof(HolderSet)), 1)};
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

static HolderSet *set_at(const ValueIndex *index, gsize number)
{
    return &g_array_index(index->sets, HolderSet, number);
}

static ColumnForms forms_of(const ValueIndex *index, const EncodedColumn *column, GString *scratch)
{
    Equality equality = equality_between(&column->column_type, &column->column_type);
    equality.comparison = index->comparison;
    return (ColumnForms){column, equality, 0, scratch};
}

void value_index_add(ValueIndex *index, const EncodedColumn *column)
{
    const Dictionary *dictionary = &column->dictionary;
    g_autoptr(GString) scratch = g_string_new(NULL);
    ColumnForms forms = forms_of(index, column, scratch);
    AUTO_ARRAY guint32 *translation = encoded_column_new_array(column, sizeof *translation);
    index->values.expected_cells = index->values.size + dictionary->size;
    for (gsize code = 1; code < dictionary->size;)
        code += dictionary_add_normalized(&index->values, dictionary, code, column_forms_append,
                                          &forms, translation + code);

    guint32 number = index->column_count++;
    guint32 first_new_set = index->sets->len;
    guint32 *set_of = buffer_reserve(&index->set_of_value, sizeof *set_of * index->values.size);
    FOR_EACH_INDEX (code, 1, dictionary->size, encoded_column_budget(column)) {
        guint32 value = translation[code];
        if (value == NULL_CODE || set_of[value] >= first_new_set)
            continue;
        if (set_at(index, set_of[value])->extended < first_new_set) {
            set_at(index, set_of[value])->extended = index->sets->len;
            g_array_append_vals(index->sets, &(HolderSet){set_of[value], number, 0}, 1);
        }
        set_of[value] = set_at(index, set_of[value])->extended;
    }
}

void value_index_seal(ValueIndex *index)
{
    dictionary_prepare_finding(&index->values);
    buffer_reserve(&index->set_of_value, sizeof(guint32)); /* for NULL_CODE in an empty index */
}

guint32 *value_index_translate(const ValueIndex *index, const EncodedColumn *column)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    ColumnForms forms = forms_of(index, column, scratch);
    guint32 *translation = encoded_column_new_array(column, sizeof *translation);
    for (gsize code = 1; code < column->dictionary.size;)
        code += dictionary_find_normalized(&index->values, &column->dictionary, code,
                                           column_forms_append, &forms, translation + code);
    return translation;
}

static void add_overlap(ValueOverlap *sum, ValueOverlap added)
{
    sum->rows += added.rows;
    sum->values += added.values;
}

GArray *value_index_overlaps(const ValueIndex *index, const EncodedColumn *column,
                             const guint32 *translation)
{
    const guint32 *set_of = index->set_of_value.data;
    g_autofree ValueOverlap *by_set = g_new0(ValueOverlap, index->sets->len);
    g_autofree RowSet *touched = row_set_new(index->sets->len); /* a bit for each set */
    FOR_EACH_INDEX (code, 1, column->dictionary.size, encoded_column_budget(column)) {
        guint32 number = set_of[translation[code]];
        row_set_put(touched, number, true);
        by_set[number].rows += dictionary_count(&column->dictionary, code);
        by_set[number].values += canonical_code(&column->canonical, (guint32)code) == code;
    }
    /* A set comes after its parent, and the sets with the same newest column are neighbours. */
    GArray *overlaps = g_array_new(false, false, sizeof(ValueOverlap));
    ValueOverlap *last = NULL;
    for (gsize number = index->sets->len; (number = row_set_previous(touched, number));) {
        const HolderSet *set = set_at(index, number);
        if (!by_set[number].rows)
            continue;
        if (!last || last->indexed_column != set->column) {
            g_array_append_vals(overlaps, &(ValueOverlap){.indexed_column = set->column}, 1);
            last = &g_array_index(overlaps, ValueOverlap, overlaps->len - 1);
        }
        add_overlap(last, by_set[number]);
        add_overlap(&by_set[set->parent], by_set[number]);
        row_set_put(touched, set->parent, true);
    }
    return overlaps;
}

static bool column_holds(const ValueIndex *index, guint indexed_column, guint32 value)
{
    guint32 set = ((const guint32 *)index->set_of_value.data)[value];
    while (set && set_at(index, set)->column > indexed_column)
        set = set_at(index, set)->parent;
    return set && set_at(index, set)->column == indexed_column;
}

RowSet *value_index_orphans(const ValueIndex *index, const EncodedColumn *column,
                            const guint32 *translation, guint indexed_column)
{
    AUTO_ARRAY guint8 *is_orphan = encoded_column_new_array(column, sizeof *is_orphan);
    FOR_EACH_INDEX (code, 1, column->dictionary.size, encoded_column_budget(column))
        is_orphan[code] = !encoded_column_is_null(column, (guint32)code) &&
                          !column_holds(index, indexed_column, translation[code]);
    return encoded_column_marked_rows(column, is_orphan);
}
