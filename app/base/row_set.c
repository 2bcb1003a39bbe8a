#include "row_set.h"

static gsize word_count(const RowSet *set)
{
    return row_set_size(set->row_count) / sizeof *set->words;
}

RowSet *row_set_new(gsize row_count)
{
    RowSet *set = g_malloc0(sizeof *set + row_set_size(row_count));
    set->row_count = row_count;
    return set;
}

gsize row_set_count(const RowSet *set)
{
    gsize count = 0;
    for (gsize i = 0; i < word_count(set); i++)
        count += (gsize)__builtin_popcountll(set->words[i]);
    return count;
}

void row_set_apply(RowSet *first, SetOperation operation, const RowSet *second)
{
    g_assert(first->row_count == second->row_count);
    for (gsize i = 0; i < word_count(first); i++) {
        guint64 other = operation == SET_SUBTRACT ? ~second->words[i] : second->words[i];
        first->words[i] =
            operation == SET_UNION ? first->words[i] | other : first->words[i] & other;
    }
}

RowSet *row_set_copy(const RowSet *set)
{
    return g_memdup2(set, sizeof *set + row_set_size(set->row_count));
}

guint32 *row_set_list(const RowSet *set)
{
    guint32 *rows = g_new(guint32, row_set_count(set) + 1);
    gsize count = 0;
    FOR_EACH_ROW (row, set)
        rows[count++] = (guint32)row;
    return rows;
}

RowSet *row_set_new_full(gsize row_count)
{
    RowSet *set = row_set_new(row_count);
    memset(set->words, 0xFF, row_count / 64 * sizeof *set->words);
    for (gsize row = row_count / 64 * 64; row < row_count; row++)
        row_set_put(set, row, true);
    return set;
}
