#include "selection.h"

#include "profile/distribution.h"
#include "value_test.h"
#include "values/abridge.h"

static EncodedColumn **encoded_columns_of(const LoadedTable *table, const ColumnList *columns)
{
    EncodedColumn **encoded_columns = g_new(EncodedColumn *, columns->count + 1);
    for (guint i = 0; i < columns->count; i++)
        encoded_columns[i] = table->encoded_columns[columns->columns[i]];
    return encoded_columns;
}

Groups *loaded_table_groups(const LoadedTable *table, const ColumnList *columns)
{
    g_autofree EncodedColumn **encoded_columns = encoded_columns_of(table, columns);
    return groups_new(encoded_columns, columns->count, table->snapshot->row_count,
                      table->session->budget);
}

RowSet *select_filled(const LoadedTable *table, const ColumnList *columns)
{
    RowSet *filled = row_set_new_full(table->snapshot->row_count);
    for (guint i = 0; i < columns->count; i++) {
        g_autofree RowSet *nulls = sift_nulls(table->encoded_columns[columns->columns[i]]);
        row_set_apply(filled, SET_ONLY_FIRST, nulls);
    }
    return filled;
}

RowSet *select_orphans(const LoadedTable *table, const ColumnList *columns,
                       const LoadedTable *parent, const ColumnList *parent_columns,
                       double *coverage)
{
    g_autofree EncodedColumn **ours = encoded_columns_of(table, columns);
    g_autofree EncodedColumn **theirs = encoded_columns_of(parent, parent_columns);
    Groups *sides[2];
    groups_join(sides, (EncodedColumn *const *const[]){ours, theirs}, columns->count);
    g_autoptr(Groups) children = sides[0];
    g_autoptr(Groups) parents = sides[1];
    RowSet *orphans = select_filled(table, columns);
    g_autofree RowSet *parent_rows = select_filled(parent, parent_columns);
    AUTO_ARRAY guint32 *parent_counts = groups_count(parents, parent_rows);
    AUTO_ARRAY guint32 *counts = groups_count(children, orphans);
    gsize keys = 0;
    gsize referred = 0;
    for (gsize group = 0; group < parents->limit; group++) {
        keys += parent_counts[group] > 0;
        referred += parent_counts[group] && counts[group];
    }
    if (coverage)
        *coverage = (double)referred / (double)MAX(keys, 1);
    g_autofree RowSet *matched = groups_select(children, orphans, parent_counts);
    row_set_apply(orphans, SET_ONLY_FIRST, matched);
    return orphans;
}

RowSet *select_repeated(const Groups *groups)
{
    g_autofree RowSet *all = row_set_new_full(groups->row_count);
    g_autofree RowSet *repeats = groups_repeats(groups, all);
    AUTO_ARRAY guint32 *counts = groups_count(groups, repeats);
    return groups_select(groups, all, counts);
}

RowSet *select_dissenters(const LoadedTable *table, const ColumnList *determinant, guint dependent)
{
    g_autofree EncodedColumn **both = encoded_columns_of(table, determinant);
    both[determinant->count] = table->encoded_columns[dependent];
    g_autoptr(Groups) groups = loaded_table_groups(table, determinant);
    g_autoptr(Groups) parts =
        groups_new(both, determinant->count + 1, groups->row_count, table->session->budget);
    g_autofree RowSet *all = row_set_new_full(groups->row_count);
    return groups_dissenters(groups, all, parts);
}

/* The rows of the spellings that pass, misfits among them. Takes the test. */
static RowSet *select_spellings(const LoadedTable *table, guint column, ValueTest *taken,
                                GError **error)
{
    g_autoptr(ValueTest) test = taken;
    const EncodedColumn *encoded = table->encoded_columns[column];
    g_autofree RowSet *others =
        test ? value_test_sift(test, encoded, true, table->session, error) : NULL;
    if (!others)
        return NULL;
    g_autofree ColumnList *columns = column_list_new(&column, 1);
    RowSet *rows = select_filled(table, columns);
    row_set_apply(rows, SET_ONLY_FIRST, others);
    return rows;
}

RowSet *select_length(const LoadedTable *table, guint column, guint64 length)
{
    g_autofree char *bound = g_strdup_printf("%" G_GUINT64_FORMAT, length);
    const Text bounds[] = {text_of(bound), text_of(bound)};
    return select_spellings(table, column,
                            value_test_new(TEST_LENGTH, TYPE_TEXT, false, bounds, 2, NULL), NULL);
}

RowSet *select_matching(const LoadedTable *table, guint column, Text regex, GError **error)
{
    return select_spellings(
        table, column, value_test_new(TEST_MATCHES, TYPE_TEXT, COMPARE_VALUE, &regex, 1, error),
        error);
}

RowSet *select_value(const LoadedTable *table, guint column, Text value)
{
    const EncodedColumn *encoded = table->encoded_columns[column];
    g_autoptr(ValueTest) test = value_test_new(TEST_AMONG, encoded_column_type(encoded),
                                               encoded->column_type.comparison, &value, 1, NULL);
    AUTO_ARRAY guint8 *is_chosen = encoded_column_new_array(encoded, sizeof *is_chosen);
    g_auto(ValueScratch) room = {0};
    guint32 spelled = NULL_CODE;
    g_autoptr(GString) brief = g_string_new(NULL);
    bool is_listed = false;
    for (guint32 code = 1; code < encoded->dictionary.size; code++) {
        Text spelling = dictionary_text(&encoded->dictionary, code, &room.spelling);
        if (text_equal(spelling, value) ||
            (spelling.length > MAX_QUOTED_BYTES &&
             text_equal(text_abridge(encoded_column_listed(encoded, code, &room), brief), value)))
            spelled = code;
        is_chosen[code] = table->comparison != COMPARE_TEXT &&
                          encoded_column_has_value(encoded, code) &&
                          value_test_try(test, encoded_column_value(encoded, code, &room), NULL);
        is_listed |= is_chosen[code];
    }
    /* A spelling that was read as null stands for itself alone. */
    guint32 class = canonical_code(&encoded->classes, spelled);
    for (guint32 code = 1; !is_listed && spelled && code < encoded->dictionary.size; code++)
        is_chosen[code] =
            class ? canonical_code(&encoded->classes, code) == class : code == spelled;
    return sift_codes(encoded, is_chosen);
}

RowSet *select_outliers(const LoadedTable *table, guint column)
{
    const EncodedColumn *encoded = table->encoded_columns[column];
    g_autoptr(ParsedColumn) reading = parsed_column_new(encoded->reading->spec, G_MAXUINT64);
    SortedValues line = sorted_values_arrange(reading);
    g_free(line.sum);
    AUTO_ARRAY guint8 *is_outlier = encoded_column_new_array(encoded, sizeof *is_outlier);
    SortedRange usual = line.count ? distribution_without_outliers(&line) : (SortedRange){0};
    for (gsize i = 0; i < line.count; i++)
        is_outlier[line.points[i].code] = i < usual.start || i >= usual.end;
    return sift_codes(encoded, is_outlier);
}
