#include "outline.h"

#include "base/escape.h"
#include "base/name.h"

ColumnList *column_list_with_capacity(guint room)
{
    return g_malloc0(sizeof(ColumnList) + sizeof(guint) * room);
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
        for (guint j = 0; j < b->count; j++)
            shared += a->columns[i] == b->columns[j];
    return shared == a->count && shared == b->count;
}

static void clear_reference(void *item)
{
    DeclaredReference *reference = item;
    g_free(reference->columns);
    g_free(reference->parent);
    g_strfreev(reference->parent_columns);
}

TableFacts *table_facts_new(const char *name, guint column_count)
{
    TableFacts *facts = g_new(TableFacts, 1);
    *facts = (TableFacts){
        .name = g_strdup(name),
        .label = label_of_table(name),
        .column_count = column_count,
        .columns = g_new0(ColumnFacts, column_count),
        .references = g_array_new(false, false, sizeof(DeclaredReference)),
        .keys = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(facts->references, clear_reference);
    return facts;
}

void table_facts_free(TableFacts *facts)
{
    for (guint i = 0; i < facts->column_count; i++) {
        ColumnFacts *column = &facts->columns[i];
        g_free(column->name);
        label_clear(&column->label);
        if (column->first_text) {
            g_string_free(column->first_text, true);
            g_string_free(column->last_text, true);
        }
    }
    g_free(facts->name);
    label_clear(&facts->label);
    g_free(facts->columns);
    g_free(facts->declared_key);
    g_array_unref(facts->references);
    g_ptr_array_unref(facts->keys);
    g_free(facts);
}

char *table_facts_names_as_json(const TableFacts *facts, const guint *columns, guint count)
{
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = facts->columns[columns[i]].name;
    return json_from_strings(names);
}

ColumnList *table_facts_find_columns(const TableFacts *facts, const char *const *names)
{
    g_autofree const char **own = g_new0(const char *, facts->column_count + 1);
    for (guint i = 0; i < facts->column_count; i++)
        own[i] = facts->columns[i].name;
    guint count = g_strv_length((GStrv)names);
    g_autofree guint *columns = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        int place = name_find(names[i], own);
        if (place < 0)
            return NULL;
        columns[i] = (guint)place;
    }
    return column_list_new(columns, count);
}
