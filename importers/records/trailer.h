/* Finds what follows a table among a file's last records. */
#pragma once

#include "record.h"

/* Sets `aside` on the last `footer_lines` that are not blank, and on what SQL Server's tools end
 * their output with. Fails if the records do not reach back that far. */
bool trailer_mark(GPtrArray *records, int footer_lines, GError **error);

/* Whether a short text, trimmed, matches the pattern in any case. */
bool line_matches(const char *pattern, Text text);

/* Whether a trailer's line claims a count of rows, and if so whether it is not `row_count`. */
bool trailer_disputes(Text line, guint64 row_count, guint64 *claimed);

/* Whether the line is one that tools end their output with. */
bool is_known_trailer(Text line);

/* Whether the line is like "(3 rows affected)", or one of SQL Server's errors. */
bool is_server_message(Text line);
