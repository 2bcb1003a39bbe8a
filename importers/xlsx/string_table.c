#include "string_table.h"

#include "base/error.h"

StringTable *string_table_new(const Budget *budget)
{
    StringTable *table = g_rc_box_new(StringTable);
    GArray *ends = g_array_set_size(g_array_new(false, true, sizeof(guint64)), 1);
    *table = (StringTable){budget_for_reader(budget),
                           g_string_new(NULL),
                           ends,
                           {.budget = budget},
                           {.budget = budget}};
    return table;
}

static void clear(void *data)
{
    StringTable *table = data;
    g_string_free(table->text, true);
    g_array_unref(table->ends);
    temp_file_clear(&table->text_file);
    temp_file_clear(&table->ends_file);
}

void string_table_unref(StringTable *table)
{
    g_rc_box_release_full(table, clear);
}

static gsize size_in_memory(const StringTable *table)
{
    return table->text->len + sizeof(guint64) * table->ends->len;
}

gsize string_table_size(const StringTable *table)
{
    return size_in_memory(table) + table->text_file.size + table->ends_file.size;
}

static bool spill(StringTable *table, GError **error)
{
    if (temp_file_append(&table->text_file, table->text->str, table->text->len))
        temp_file_append(&table->ends_file, table->ends->data, sizeof(guint64) * table->ends->len);
    g_string_truncate(table->text, 0);
    g_array_set_size(table->ends, 0);
    return cancel_check(table->text_file.budget->cancel, error);
}

bool string_table_end_string(StringTable *table, GError **error)
{
    guint64 end = table->text_file.size + table->text->len;
    g_array_append_val(table->ends, end);
    return size_in_memory(table) <= table->max_bytes || spill(table, error);
}

bool string_table_seal(StringTable *table, GError **error)
{
    return !table->ends_file.size || spill(table, error);
}

guint64 string_table_count(const StringTable *table)
{
    return table->ends->len + table->ends_file.size / sizeof(guint64) - 1;
}

bool string_table_append_to(GString *out, const StringTable *table, guint64 index, GError **error)
{
    if (!table->ends_file.size) {
        const guint64 *ends = &g_array_index(table->ends, guint64, index);
        g_string_append_len(out, table->text->str + ends[0], (gssize)(ends[1] - ends[0]));
        return true;
    }
    guint64 ends[2];
    gsize start = out->len;
    if (temp_file_read(&table->ends_file, sizeof *ends * index, ends, sizeof ends)) {
        g_string_set_size(out, start + (ends[1] - ends[0]));
        temp_file_read(&table->text_file, ends[0], out->str + start, out->len - start);
    }
    return cancel_check(table->text_file.budget->cancel, error);
}
