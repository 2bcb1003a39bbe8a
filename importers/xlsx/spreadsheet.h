/* What the sheets of an .xlsx file share: their names, the strings and the number formats. */
#pragma once

#include "package.h"
#include "serial.h"

typedef struct {
    char *path;
    GPtrArray *sheet_names; /* ended by NULL */
    GPtrArray *sheet_parts;
    bool counts_from_1904;
    char *strings_part; /* NULL if there is none, or once it is loaded, like the next */
    char *styles_part;
    GString *strings;    /* end to end */
    GArray *string_ends; /* of gsize */
    GArray *styles;      /* of NumberStyle */
} Spreadsheet;

/* Whether a zip with these members is a spreadsheet. */
bool spreadsheet_is_among(const char *const *members);

/* Reads no more than the list of sheets. */
Spreadsheet *spreadsheet_open(const char *path, GError **error);
Spreadsheet *spreadsheet_ref(Spreadsheet *spreadsheet);
void spreadsheet_unref(Spreadsheet *spreadsheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spreadsheet, spreadsheet_unref)

/* Reads the strings and the formats, unless that is done. */
bool spreadsheet_load(Spreadsheet *spreadsheet, GError **error);

/* Fails if there is no such string. */
bool spreadsheet_string(const Spreadsheet *spreadsheet, guint64 index, Text *text);
