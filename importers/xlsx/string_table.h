/* The shared strings of a spreadsheet, by number. They lie in memory if they fit, or else in files.
 */
#pragma once

#include "base/temp_file.h"
#include "base/text.h"

typedef struct {
    gsize max_bytes; /* in memory */
    GString *text;   /* end to end, after those in the file; a new string is appended here */
    GArray *ends;    /* of guint64, in the same way; the very first is 0 */
    TempFile text_file;
    TempFile ends_file;
} StringTable;

/* A counted box, as of g_rc_box_new. */
StringTable *string_table_new(const Budget *budget);
void string_table_unref(StringTable *table);

/* In bytes, wherever they lie. */
gsize string_table_size(const StringTable *table);

/* Ends the string that was appended to `text`. The last one is followed by string_table_seal. */
bool string_table_end_string(StringTable *table, GError **error);
bool string_table_seal(StringTable *table, GError **error);

guint64 string_table_count(const StringTable *table);
bool string_table_append_to(GString *out, const StringTable *table, guint64 index, GError **error);
