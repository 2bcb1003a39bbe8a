#include "groups.h"

#include "discover/violations.h"
#include "values/decimal.h"

enum {
    SMALL_LIMIT = 1 << 12
};

static Groups *groups_allocate(gsize row_count, gsize limit, Budget *budget)
{
    Groups *groups = g_new(Groups, 1);
    *groups = (Groups){{.budget = budget}, row_count, limit};
    buffer_reserve_all(&groups->of_row, sizeof(guint32) * row_count);
    return groups;
}

/* While the combinations of codes are few, a row's codes are the digits of its group's number. */
static Groups *number_rows(const CodedTable *table, Budget *budget)
{
    double combinations = 1;
    for (guint i = 0; i < table->column_count; i++)
        combinations *= (double)table->columns[i].limit;
    Groups *groups = groups_allocate(table->row_count, 1, budget);
    guint32 *of_row = groups->of_row.data;
    if (table->column_count > 1 && combinations > (double)MAX(table->row_count, SMALL_LIMIT)) {
        groups->limit = partition_number_rows(table, of_row, budget);
        return groups;
    }
    for (guint i = 0; i < table->column_count; i++) {
        const Codes column = table->columns[i];
        for (gsize row = 0; row < table->row_count; row++)
            of_row[row] = of_row[row] * (guint32)column.limit + codes_get(&column, row);
        groups->limit *= column.limit;
    }
    return groups;
}

Groups *groups_new(EncodedColumn *const *columns, guint count, gsize row_count, Budget *budget)
{
    g_autofree Codes *values = g_new(Codes, count);
    for (guint i = 0; i < count; i++)
        values[i] = *encoded_column_values(columns[i]);
    return number_rows(&(CodedTable){values, count, row_count}, budget);
}

void groups_free(Groups *groups)
{
    buffer_clear(&groups->of_row);
    g_free(groups);
}

/* One column's rows and then the other's, in codes that they share. */
static Codes stack_columns(const EncodedColumn *first, const EncodedColumn *second)
{
    Budget *budget = first->dictionary.entries.budget;
    Comparison comparison =
        comparison_between(first->column_type.comparison, second->column_type.comparison);
    g_auto(DictionaryBuilder) common;
    dictionary_builder_init(&common, budget, BUILDER_USUAL_RIVALS);
    const EncodedColumn *sides[] = {first, second};
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        encoded_column_count_values(sides[i], &common, comparison);
    dictionary_builder_complete(&common);

    Codes stacked = {.bytes.budget = budget};
    gsize limit = common.dictionary.size;
    dictionary_clear(&common.dictionary);
    buffer_reserve(&stacked.bytes,
                   (first->codes.count + second->codes.count) * (gsize)codes_width_for(limit));
    for (gsize i = 0, taken = 0; i < G_N_ELEMENTS(sides); i++) {
        AUTO_ARRAY guint32 *map = encoded_column_new_array(sides[i], sizeof *map);
        for (gsize code = 1; code < sides[i]->dictionary.size; code++)
            map[code] = codes_get(&common.codes, taken++);
        codes_append_mapped(&stacked, &sides[i]->codes, map, limit);
    }
    return stacked;
}

void groups_join(Groups *sides[2], EncodedColumn *const *const columns[2], guint count)
{
    Budget *budget = columns[0][0]->dictionary.entries.budget;
    g_autofree Codes *stacked = g_new(Codes, count);
    for (guint i = 0; i < count; i++)
        stacked[i] = stack_columns(columns[0][i], columns[1][i]);
    sides[0] = number_rows(&(CodedTable){stacked, count, stacked[0].count}, budget);
    for (guint i = 0; i < count; i++)
        buffer_clear(&stacked[i].bytes);
    sides[0]->row_count = columns[0][0]->codes.count;
    sides[1] = groups_allocate(columns[1][0]->codes.count, sides[0]->limit, budget);
    memcpy(sides[1]->of_row.data, (guint32 *)sides[0]->of_row.data + sides[0]->row_count,
           sizeof(guint32) * sides[1]->row_count);
}

guint32 *groups_new_array(const Groups *groups)
{
    return array_new(groups->of_row.budget, sizeof(guint32) * (groups->limit + 1));
}

guint32 *groups_count(const Groups *groups, const RowSet *rows)
{
    guint32 *counts = groups_new_array(groups);
    FOR_EACH_ROW (row, rows)
        counts[groups_get(groups, row)]++;
    return counts;
}

RowSet *groups_select(const Groups *groups, const RowSet *scope, const guint32 *counts)
{
    RowSet *selected = row_set_new(groups->row_count);
    FOR_EACH_ROW (row, scope)
        row_set_put(selected, row, counts[groups_get(groups, row)]);
    return selected;
}

RowSet *groups_repeats(const Groups *groups, const RowSet *scope)
{
    RowSet *repeats = row_set_new(groups->row_count);
    g_autofree RowSet *seen = row_set_new(groups->limit);
    FOR_EACH_ROW (row, scope) {
        row_set_put(repeats, row, row_set_has(seen, groups_get(groups, row)));
        row_set_put(seen, groups_get(groups, row), true);
    }
    return repeats;
}

RowSet *groups_dissenters(const Groups *groups, const RowSet *scope, const Groups *parts)
{
    AUTO_ARRAY guint32 *sizes = groups_count(parts, scope);
    /* By group, one more than the number of its largest part. A tie goes to the first. */
    AUTO_ARRAY guint32 *largest = groups_new_array(groups);
    FOR_EACH_ROW (row, scope) {
        guint32 *best = &largest[groups_get(groups, row)];
        if (!*best || sizes[groups_get(parts, row)] > sizes[*best - 1])
            *best = groups_get(parts, row) + 1;
    }
    RowSet *dissenters = row_set_new(groups->row_count);
    FOR_EACH_ROW (row, scope)
        row_set_put(dissenters, row,
                    largest[groups_get(groups, row)] != groups_get(parts, row) + 1);
    return dissenters;
}

RowSet *groups_out_of_order(const Groups *groups, const RowSet *scope, const EncodedColumn *column,
                            bool is_strict)
{
    RowSet *disorder = row_set_new(groups->row_count);
    AUTO_ARRAY guint32 *last_codes = groups_new_array(groups);
    FOR_EACH_ROW (row, scope) {
        guint32 *last = &last_codes[groups_get(groups, row)];
        guint32 code = codes_get(encoded_column_values(column), row);
        int order = !*last ? 1 : (code == *last ? 0 : encoded_column_compare(column, code, *last));
        row_set_put(disorder, row, order < (int)is_strict);
        *last = code;
    }
    return disorder;
}

void groups_renumber(Groups *groups)
{
    AUTO_ARRAY guint32 *numbers = groups_new_array(groups); /* from 1 */
    guint32 *of_row = groups->of_row.data;
    groups->limit = 0;
    for (gsize row = 0; row < groups->row_count; row++) {
        guint32 *number = &numbers[of_row[row]];
        *number = *number ? *number : (guint32)++groups->limit;
        of_row[row] = *number - 1;
    }
}

guint32 *groups_list(const Groups *groups, const RowSet *scope, guint32 *rows)
{
    guint32 *next = groups_count(groups, scope);
    for (gsize group = 1; group <= groups->limit; group++)
        next[group] += next[group - 1];
    for (gsize row = groups->row_count; row-- > 0;)
        if (row_set_has(scope, row))
            rows[--next[groups_get(groups, row)]] = (guint32)row;
    return next;
}

static void add_value(DecimalSum *sum, const EncodedColumn *column, guint32 code, guint32 rows)
{
    if (!encoded_column_has_value(column, code))
        return;
    Number number = parsed_column_number(column->reading, code, &(RawText){""});
    if (!(number.traits & NUMBER_IS_INFINITE))
        decimal_sum_add(sum, &number, rows);
}

GPtrArray *groups_sum(const Groups *groups, const RowSet *scope, const EncodedColumn *column)
{
    AUTO_ARRAY guint32 *rows =
        array_new(groups->of_row.budget, sizeof *rows * row_set_count(scope));
    AUTO_ARRAY guint32 *starts = groups_list(groups, scope, rows);
    AUTO_ARRAY guint32 *counts = encoded_column_new_array(column, sizeof *counts);
    GPtrArray *sums = g_ptr_array_new_full((guint)groups->limit, g_free);
    for (gsize group = 0; group < groups->limit; group++) {
        /* The group's rows make way for its distinct codes, so that each is read once. */
        guint32 *codes = rows + starts[group];
        guint32 distinct = 0;
        for (guint32 i = starts[group]; i < starts[group + 1]; i++) {
            codes[distinct] = codes_get(&column->codes, rows[i]);
            distinct += counts[codes[distinct]]++ == 0;
        }
        DecimalSum sum = {0};
        for (guint32 i = 0; i < distinct; i++) {
            add_value(&sum, column, codes[i], counts[codes[i]]);
            counts[codes[i]] = 0;
        }
        g_ptr_array_add(sums, sum.places ? decimal_sum_finish(&sum, 0) : NULL);
    }
    return sums;
}

GArray *groups_commonest(const Groups *groups, const RowSet *scope, guint most)
{
    AUTO_ARRAY guint32 *counts = groups_count(groups, scope);
    Worst worst = worst_new(most);
    FOR_EACH_ROW (row, scope) {
        guint32 *count = &counts[groups_get(groups, row)];
        if (*count)
            worst_offer(&worst, (Violation){.row = (guint32)row, .count = *count});
        *count = 0;
    }
    return worst_settle(&worst);
}
