#include "imported_column.h"

#include "divergence.h"
#include "profile/parsed_column.h"

/* If SSIS was not asked for the nulls, a complete list or the declaration may still tell. */
static double estimate_nulls(const ColumnProfile *column)
{
    double listed = 0;
    if ((double)column->values.count >= column->distinct_count)
        for (TextItem item = {0}; text_list_step(&column->values, &item);)
            listed += (double)item.number;
    else
        for (guint i = 0; i < column->lengths->len; i++)
            listed += (double)g_array_index(column->lengths, LengthCount, i).count;
    if (listed)
        return column->table->row_count - listed;
    return column->is_nullable ? NAN : 0;
}

/* The percentiles become a straight line through the range. Every value that is not known to
 * repeat is taken to occur once. */
static void estimate_missing(ColumnProfile *column)
{
    bool has_range = column->min_value && column->max_value;
    double min =
        has_range ? profile_value_as_number(column, text_of_string(column->min_value)) : NAN;
    double max =
        has_range ? profile_value_as_number(column, text_of_string(column->max_value)) : NAN;
    for (int p = 0; p < PERCENTILE_COUNT; p++)
        column->percentiles[p] = min + (max - min) * p / (PERCENTILE_COUNT - 1);
    column->once_count = column->distinct_count;
    for (TextItem item = {0}; text_list_step(&column->values, &item);)
        column->once_count -= item.number > 1;
    if (isnan(column->null_count))
        column->null_count = estimate_nulls(column);
}

/* A server's varchar may hold numbers, and a file writes a bit as 0 or 1. In those cases the
 * imported column is compared in the type that was inferred for the other. */
static ValueType common_type(const ColumnProfile *column, const ColumnProfile *other)
{
    ValueType own = column->typing.type;
    ValueType inferred = other->typing.type;
    if (!column->table->is_imported || other->table->is_imported || other->declared_type ||
        inferred == TYPE_EMPTY)
        return own;
    return own == TYPE_TEXT || (own == TYPE_BOOLEAN && inferred == TYPE_INTEGER) ? inferred : own;
}

/* Returns a key that equal values share. What SSIS counted as one value, by the column's collation,
 * may be several values in the other snapshot. */
static char *equality_key(const ColumnProfile *column, ValueType type, Text value)
{
    GString *key = g_string_new(NULL);
    ParsedColumn parsed = {{.widest = type, .format = VALUE_FORMAT_POINT, .is_pinned = true},
                           .type = type};
    if (column->typing.type == TYPE_BOOLEAN && type == TYPE_INTEGER)
        g_string_append(key, text_equal(value, text_of("true")) ? "1" : "0");
    else if (column->typing.type != type)
        parsed_column_append_canonical(key, &parsed, value);
    if (!key->len)
        comparison_append_form(key, COMPARE_LIKE_A_SERVER, value);
    return g_string_free(key, false);
}

static int compare_by_count(const void *first, const void *second)
{
    const Frequency *a = first;
    const Frequency *b = second;
    return (a->count < b->count) - (a->count > b->count);
}

/* Gives the column a new list of values, in which equal ones are merged. `texts` maps each equality
 * key to the first text that had it, in either column. */
static void merge_equal_values(ColumnProfile *column, ValueType type, GHashTable *texts)
{
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(Frequency));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* in `merged`, from 1 */
    for (TextItem item = {0}; text_list_step(&column->values, &item);) {
        g_autofree char *key = equality_key(column, type, item.text);
        if (!g_hash_table_contains(texts, key))
            g_hash_table_insert(texts, g_strdup(key), g_memdup2(&item.text, sizeof item.text));
        Text *text = g_hash_table_lookup(texts, key);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, text));
        if (place) {
            g_array_index(merged, Frequency, place - 1).count += (double)item.number;
            column->distinct_count--;
        } else {
            g_array_append_vals(merged, &(Frequency){*text, (double)item.number}, 1);
            g_hash_table_insert(places, text, GUINT_TO_POINTER(merged->len));
        }
    }
    g_array_sort(merged, compare_by_count);
    column->values = (TextList){.bytes.budget = column->values.bytes.budget};
    for (guint i = 0; i < merged->len; i++) {
        Frequency item = g_array_index(merged, Frequency, i);
        text_list_add(&column->values, item.value, (Text){0}, profile_count(item.count));
    }
    column->typing.type = type;
}

void imported_columns_normalize(ColumnProfile *before, ColumnProfile *after)
{
    ValueType types[2] = {common_type(before, after), common_type(after, before)};
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int side = 0; side < 2; side++) {
        ColumnProfile *column = side ? after : before;
        if (column->table->is_imported)
            estimate_missing(column);
        merge_equal_values(column, types[side], texts);
    }
}

/* Whether some value may have leading or trailing spaces that count in its length. */
static bool counts_outer_spaces(const ColumnProfile *column)
{
    if (column->table->is_imported)
        return !column->trims_lengths;
    return column->padded_count > 0 || column->blank_count > 0;
}

/* Whether some character is known to take two UTF-16 units, which SSIS counts as two characters.
 * Such a character takes four bytes in UTF-8. */
static bool has_surrogate_pairs(const ColumnProfile *column)
{
    for (TextItem item = {0}; text_list_step(&column->values, &item);)
        for (gsize i = 0; i < item.text.length; i++)
            if ((guchar)item.text.bytes[i] >= 0xF0)
                return true;
    return column->max_utf16_length > column->max_length;
}

bool imported_columns_have_comparable_lengths(const ColumnProfile *a, const ColumnProfile *b)
{
    if (!a->lengths->len || !b->lengths->len)
        return false;
    if ((a->trims_lengths && counts_outer_spaces(b)) ||
        (b->trims_lengths && counts_outer_spaces(a)))
        return false;
    return a->table->is_imported == b->table->is_imported ||
           !(has_surrogate_pairs(a) || has_surrogate_pairs(b));
}
