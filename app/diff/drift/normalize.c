#include "normalize.h"

#include "profile/parsed_column.h"

/* A server's varchar may hold numbers, and a file spells a bit as 0 or 1. */
static bool differs_by_declaration(const ColumnPortrait *column, const ColumnPortrait *other)
{
    return column->is_imported && !other->is_declared && !other->is_imported &&
           other->type != TYPE_EMPTY && column->type != other->type &&
           (column->type == TYPE_TEXT ||
            (column->type == TYPE_BOOLEAN && other->type == TYPE_INTEGER));
}

/* What SSIS took for one value by the column's collation may be several in the other load. */
static void append_form(GString *form, const ColumnPortrait *column, ValueType type,
                        const char *value)
{
    ParsedColumn reading = {{.widest = type, .convention = VALUE_FORMAT_POINT, .is_pinned = true},
                            .type = type};
    if (column->type == TYPE_BOOLEAN && type == TYPE_INTEGER)
        g_string_append(form, g_str_equal(value, "true") ? "1" : "0");
    else if (column->type != type)
        parsed_column_append_canonical(form, &reading, text_of(value));
    if (!form->len)
        comparison_append_form(form, COMPARE_LIKE_A_SERVER, text_of(value));
}

static int compare_counts(const void *a, const void *b)
{
    return (((const Item *)a)->count < ((const Item *)b)->count) -
           (((const Item *)a)->count > ((const Item *)b)->count);
}

/* `spellings` has the first that was met of each form. */
static void respell(ColumnPortrait *column, ValueType type, GHashTable *spellings)
{
    const GArray *values = column->values;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    column->values = items_new();
    for (guint i = 0; i < values->len; i++) {
        Item item = g_array_index(values, Item, i);
        g_autoptr(GString) form = g_string_new(NULL);
        append_form(form, column, type, item.text);
        if (!g_hash_table_contains(spellings, form->str))
            g_hash_table_insert(spellings, g_strdup(form->str), item.text);
        char *spelling = g_hash_table_lookup(spellings, form->str);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, spelling));
        if (place) {
            g_array_index(column->values, Item, place - 1).count += item.count;
            column->distinct--;
        } else {
            items_add(column->values, spelling, item.count);
            g_hash_table_insert(places, spelling, GUINT_TO_POINTER(column->values->len));
        }
    }
    g_array_sort(column->values, compare_counts);
    column->type = type;
}

void harmony_init(Harmony *harmony, const ColumnPortrait *before, const ColumnPortrait *after)
{
    *harmony = (Harmony){{*before, *after}};
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    respell(&harmony->columns[0],
            differs_by_declaration(before, after) ? after->type : before->type, spellings);
    respell(&harmony->columns[1],
            differs_by_declaration(after, before) ? before->type : after->type, spellings);
}

void harmony_clear(Harmony *harmony)
{
    g_array_unref(harmony->columns[0].values);
    g_array_unref(harmony->columns[1].values);
}
