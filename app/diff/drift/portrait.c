#include "portrait.h"

#include "base/name.h"

static GArray *list_of(guint item_size, GDestroyNotify clear)
{
    GArray *list = g_array_new(false, true, item_size);
    g_array_set_clear_func(list, clear);
    return list;
}

static void clear_item(void *item)
{
    g_free(((Item *)item)->text);
}

GArray *items_new(void)
{
    return list_of(sizeof(Item), clear_item);
}

void items_add(GArray *items, const char *text, double count)
{
    g_array_append_vals(items, &(Item){g_strdup(text), count}, 1);
}

static void clear_column(void *item)
{
    ColumnPortrait *column = item;
    g_free(column->name);
    label_clear(&column->label);
    g_free(column->least);
    g_free(column->median);
    g_free(column->most);
    g_array_unref(column->values);
    g_array_unref(column->lengths);
    g_array_unref(column->patterns);
    g_free(column->first_regex);
}

static void clear_note(void *item)
{
    Note *note = item;
    g_free(note->column);
    g_free(note->name);
    g_free(note->text);
}

static void clear_relation(void *item)
{
    Relation *relation = item;
    g_strfreev(relation->columns);
    g_free(relation->target);
    g_free(relation->parent);
}

Portrait *portrait_new(const char *dataset)
{
    Portrait *portrait = g_new(Portrait, 1);
    *portrait = (Portrait){
        .dataset = g_strdup(dataset),
        .columns = list_of(sizeof(ColumnPortrait), clear_column),
        .metrics = list_of(sizeof(Note), clear_note),
        .findings = list_of(sizeof(Note), clear_note),
        .relations = list_of(sizeof(Relation), clear_relation),
    };
    return portrait;
}

void portrait_free(Portrait *portrait)
{
    g_free(portrait->dataset);
    g_array_unref(portrait->columns);
    g_array_unref(portrait->metrics);
    g_array_unref(portrait->findings);
    g_array_unref(portrait->relations);
    g_strfreev(portrait->parents);
    g_free(portrait);
}

GHashTable *portrait_index_columns(const Portrait *portrait)
{
    g_autofree const char **names = g_new0(const char *, portrait->columns->len + 1);
    for (guint i = 0; i < portrait->columns->len; i++)
        names[i] = portrait_column(portrait, i)->name;
    return name_index_new(names);
}
