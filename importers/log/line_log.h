/* Gathers the lines of a log into records. */
#pragma once

#include "importers/text/window.h"
#include "line_layout.h"

/* Reads from the window's position to the end. `header` is a line that may come again, where logs
 * were joined; it may be empty. */
bool log_read_lines(EventLog *log, TextWindow *window, const LineLayout *layout, const char *header,
                    GError **error);
