#include "table.h"

#include "base/name.h"

ColumnList *column_list_with_capacity(guint capacity)
{
    return g_malloc0(sizeof(ColumnList) + sizeof(guint) * capacity);
}

ColumnList *column_list_new(const guint *columns, guint count)
{
    ColumnList *list = column_list_with_capacity(count);
    for (; list->count < count; list->count++)
        list->columns[list->count] = columns[list->count];
    return list;
}

bool column_list_has(const ColumnList *list, guint column)
{
    for (guint i = 0; i < list->count; i++)
        if (list->columns[i] == column)
            return true;
    return false;
}

bool column_lists_equal(const ColumnList *a, const ColumnList *b)
{
    return a->count == b->count &&
           memcmp(a->columns, b->columns, sizeof *a->columns * a->count) == 0;
}

bool column_lists_equal_as_sets(const ColumnList *a, const ColumnList *b)
{
    guint shared = 0;
    for (guint i = 0; i < a->count; i++)
        shared += column_list_has(b, a->columns[i]);
    return shared == a->count && shared == b->count;
}

ColumnList *table_find_columns(const LoadedTable *table, GStrv names)
{
    g_autofree ColumnList *list = column_list_with_capacity(g_strv_length(names));
    for (; names[list->count]; list->count++) {
        int column = name_find(names[list->count], (const char *const *)table->names);
        if (column < 0)
            return NULL;
        list->columns[list->count] = (guint)column;
    }
    return g_steal_pointer(&list);
}

Codes *table_codes(const LoadedTable *table)
{
    Codes *columns = g_new0(Codes, table->column_count);
    for (guint i = 0; i < table->column_count; i++)
        if (table->encoded_columns[i])
            columns[i] = *encoded_column_values(table->encoded_columns[i]);
    return columns;
}

bool table_pulse(const LoadedTable *table)
{
    table->progress->report(table->progress->context, (ProgressUpdate){0});
    return !cancel_is_requested(table->budget->cancel);
}
