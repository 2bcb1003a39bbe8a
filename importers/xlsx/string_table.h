/* The shared strings of a spreadsheet, by number. They are kept in memory if they fit the budget,
 * and in temporary files otherwise. */
#pragma once

#include "base/temp_file.h"
#include "base/text.h"

typedef struct {
    gsize max_bytes; /* in memory */
    GString
        *text; /* the strings that are not in the file, end to end; a new string is appended here */
    GArray *ends; /* of guint64: where each of them ends; the very first entry is 0 */
    TempFile text_file;
    TempFile ends_file;
} StringTable;

/* The table is a g_rc_box, so g_rc_box_acquire takes a reference. */
StringTable *string_table_new(const Budget *budget);
void string_table_unref(StringTable *table);

/* The size in bytes, in memory and in files together. */
gsize string_table_size(const StringTable *table);

/* Ends the string that was appended to `text`. After the last one, call string_table_seal. */
bool string_table_end_string(StringTable *table, GError **error);
bool string_table_seal(StringTable *table, GError **error);

guint64 string_table_count(const StringTable *table);
bool string_table_append_to(GString *out, const StringTable *table, guint64 index, GError **error);
