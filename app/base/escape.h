/* Text as other formats spell it, so that it stays text there. */
#pragma once

#include "text.h"

/* A JSON string, with no control character left raw. */
void json_append_string(GString *out, Text text);

/* The next item of an array that has been begun with "[": null, if the text has no bytes. */
void json_append_item(GString *array, Text text);

/* A JSON array of a NULL-ended list. */
char *json_from_strings(const char *const *strings);

/* Text that assay would read back as null is quoted too. With `guards_formulas`, text that a
 * spreadsheet would run gets a leading apostrophe. */
void csv_append_field(GString *line, Text text, bool guards_formulas);

/* For the inside of a line or of a table's cell. */
void markdown_append_text(GString *line, Text text);
