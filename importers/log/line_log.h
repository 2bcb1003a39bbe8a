/* Reads logs that are not true CSV. A message may run over many lines without any quotes, so the
 * start of a record is recognised by the shape of its first line. */
#pragma once

#include "event_log.h"
#include "importers/text/window.h"

typedef enum {
    LAYOUT_TEXT_LOG,
    LAYOUT_SYSSSISLOG, /* the fields of a text log, after an id */
    LAYOUT_OLD_VIEWER, /* of Windows XP and Server 2003 */
    LAYOUT_NEW_VIEWER,
} LayoutKind;

typedef struct {
    LayoutKind kind;
    char delimiter;
    guint heading_count; /* for the new viewer: the fields before the message */
} LineLayout;

typedef enum {
    LINE_CONTINUES,
    LINE_STARTS,
    LINE_IS_BROKEN, /* begins like a record, but is not one */
} LineRole;

/* If the line starts a record, this fills the fields. The message is the rest of the line. It and
 * the source may still be in quotes. */
LineRole line_layout_read(const LineLayout *layout, Text line, Text fields[FIELD_COUNT]);

/* Takes the next field without its quotes, spaces and delimiter. Fails if no delimiter follows. */
bool line_take_field(Text *line, char delimiter, Text *field);

/* Reads from the window's position to the end. `header` is a line that comes again where logs were
 * joined. It may be empty. */
bool log_read_lines(EventLog *log, TextWindow *window, const LineLayout *layout, const char *header,
                    GError **error);
