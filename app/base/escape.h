/* Escapes text for JSON and Markdown, so that it is read back as the same text. */
#pragma once

#include "text.h"

/* Appends a JSON string. Every control character is escaped. */
void json_append_string(GString *out, Text text);

/* Appends the next item to an array that starts with "[". Text with NULL bytes becomes null. */
void json_append_item(GString *array, Text text);

/* Returns a JSON array of a NULL-terminated list. */
char *json_from_strings(const char *const *strings);

/* Appends text that may stand within a line, or in the cell of a table. */
void markdown_append_text(GString *line, Text text);
