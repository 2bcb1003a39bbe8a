/* Reads bcp's format files, plain or XML, and splits character data into the fields that they
 * describe. */
#pragma once

#include "window.h"

typedef struct {
    GString *terminator; /* empty for a field of fixed width */
    guint width;         /* in bytes of the data file */
    bool is_wide;        /* UTF-16 */
    int column;          /* where it goes, from 0; or -1 to drop it */
} FormatField;

typedef struct {
    GArray *fields; /* of FormatField */
    GStrv names;
    guint column_count;
    bool counts_bytes; /* set by the reader if the data is UTF-8, where widths count bytes */
} FormatFile;

/* A relative path starts in `folder`, which may be NULL. */
FormatFile *format_file_read(const char *folder, const char *path, GError **error);
void format_file_free(FormatFile *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FormatFile, format_file_free)

/* Takes the next record, or returns false if the window has to slide first. */
bool bcp_next(const FormatFile *format, TextWindow *window, Record *record);
