#include "selection.h"

#include "profile/distribution.h"
#include "value_test.h"
#include "values/abridge.h"
#include "violations.h"

RowSet *select_filled(const LoadedTable *table, const ColumnList *columns)
{
    RowSet *filled = row_set_new_full(table->row_count);
    for (guint i = 0; i < columns->count; i++) {
        g_autofree RowSet *nulls = encoded_column_null_rows(table_column(table, columns, i));
        row_set_apply(filled, SET_SUBTRACT, nulls);
    }
    return filled;
}

RowSet *select_orphans(const LoadedTable *table, const ColumnList *columns,
                       const LoadedTable *parent, const ColumnList *parent_columns,
                       double *coverage)
{
    Groups *sides[2];
    groups_join(sides, table, columns, parent, parent_columns);
    g_autoptr(Groups) children = sides[0];
    g_autoptr(Groups) parents = sides[1];
    RowSet *orphans = select_filled(table, columns);
    g_autofree RowSet *parent_rows = select_filled(parent, parent_columns);
    AUTO_ARRAY guint32 *parent_counts = groups_count(parents, parent_rows);
    AUTO_ARRAY guint32 *counts = groups_count(children, orphans);
    gsize keys = 0;
    gsize matched_keys = 0;
    FOR_EACH_INDEX (group, 0, parents->limit, table->budget) {
        keys += parent_counts[group] > 0;
        matched_keys += parent_counts[group] && counts[group];
    }
    if (coverage)
        *coverage = (double)matched_keys / (double)MAX(keys, 1);
    g_autofree RowSet *matched = groups_select(children, orphans, parent_counts);
    row_set_apply(orphans, SET_SUBTRACT, matched);
    return orphans;
}

RowSet *select_repeated(const Groups *groups)
{
    g_autofree RowSet *all = row_set_new_full(groups->row_count);
    g_autofree RowSet *repeats = groups_repeats(groups, all);
    AUTO_ARRAY guint32 *counts = groups_count(groups, repeats);
    return groups_select(groups, all, counts);
}

RowSet *select_violations(const LoadedTable *table, const ColumnList *determinant, guint dependent)
{
    g_autoptr(Groups) groups = groups_by_columns(table, determinant);
    g_autofree ColumnList *alone = column_list_new(&dependent, 1);
    g_autoptr(Groups) dependents = groups_by_columns(table, alone);
    g_autofree RowSet *all = row_set_new_full(table->row_count);
    return violations_select(groups, all, dependents);
}

/* Returns the rows whose raw text passes a test, invalid values included. Frees the test, which is
 * NULL after an error. */
static RowSet *select_passing(const LoadedTable *table, guint column, ValueTest *taken,
                              GError **error)
{
    g_autoptr(ValueTest) test = taken;
    const EncodedColumn *encoded = table->encoded_columns[column];
    g_autofree RowSet *failing =
        test ? value_test_failing_rows(test, table, encoded, true, error) : NULL;
    if (!failing)
        return NULL;
    g_autofree ColumnList *columns = column_list_new(&column, 1);
    RowSet *rows = select_filled(table, columns);
    row_set_apply(rows, SET_SUBTRACT, failing);
    return rows;
}

RowSet *select_length(const LoadedTable *table, guint column, guint64 length)
{
    g_autofree char *bound = g_strdup_printf("%" G_GUINT64_FORMAT, length);
    const Text bounds[] = {text_of(bound), text_of(bound)};
    return select_passing(table, column,
                          value_test_new(TEST_LENGTH, TYPE_TEXT, COMPARE_VALUE, bounds, 2, NULL),
                          NULL);
}

RowSet *select_matching(const LoadedTable *table, guint column, Text regex, GError **error)
{
    return select_passing(table, column,
                          value_test_new(TEST_MATCHES, TYPE_TEXT, COMPARE_VALUE, &regex, 1, error),
                          error);
}

RowSet *select_value(const LoadedTable *table, guint column, Text value)
{
    const EncodedColumn *encoded = table->encoded_columns[column];
    g_autoptr(ValueTest) test = value_test_new(TEST_AMONG, encoded_column_type(encoded),
                                               encoded->column_type.comparison, &value, 1, NULL);
    AUTO_ARRAY guint8 *is_chosen = encoded_column_new_array(encoded, sizeof *is_chosen);
    g_auto(ValueScratch) scratch = {0};
    guint32 raw_code = NULL_CODE;
    g_autoptr(GString) abridged = g_string_new(NULL);
    bool is_listed = false;
    for (guint32 code = 1; code < encoded->dictionary.size; code++) {
        Text raw = dictionary_text(&encoded->dictionary, code, &scratch.raw);
        if (text_equal(raw, value) ||
            (raw.length > MAX_QUOTED_BYTES &&
             text_equal(text_abridge(encoded_column_listed(encoded, code, &scratch), abridged),
                        value)))
            raw_code = code;
        is_chosen[code] = table->comparison != COMPARE_TEXT &&
                          encoded_column_has_value(encoded, code) &&
                          value_test_try(test, encoded_column_value(encoded, code, &scratch), NULL);
        is_listed |= is_chosen[code];
    }
    /* If no value matched, take the value that the raw text stands for. A raw text that was read as
     * null matches only itself. */
    guint32 raw_value = canonical_code(&encoded->canonical, raw_code);
    for (guint32 code = 1; !is_listed && raw_code && code < encoded->dictionary.size; code++)
        is_chosen[code] =
            raw_value ? canonical_code(&encoded->canonical, code) == raw_value : code == raw_code;
    return encoded_column_marked_rows(encoded, is_chosen);
}

RowSet *select_outliers(const LoadedTable *table, guint column)
{
    const EncodedColumn *encoded = table->encoded_columns[column];
    g_autoptr(ParsedColumn) parsed = parsed_column_new(encoded->parsed->spec, G_MAXUINT64);
    SortedValues sorted = sorted_values_sort(parsed);
    AUTO_ARRAY guint8 *is_outlier = encoded_column_new_array(encoded, sizeof *is_outlier);
    SortedRange usual = sorted.count ? distribution_without_outliers(&sorted) : (SortedRange){0};
    FOR_EACH_INDEX (i, 0, sorted.count, table->budget)
        is_outlier[sorted.values[i].code] = i < usual.start || i >= usual.end;
    return encoded_column_marked_rows(encoded, is_outlier);
}
