/* Splits lines into columns of fixed widths. */
#pragma once

#include "window.h"

typedef struct {
    GArray *widths; /* of guint, in characters */
    char separator; /* one character between the columns, or 0 */
    bool is_open;   /* the last column runs to the end of the line */
    bool was_full;  /* the last line reached the end of its last column */
} FixedLayout;

/* Takes the next line, or returns false if the window has to slide first. */
bool fixed_next(FixedLayout *layout, TextWindow *window, Record *record);

/* Looks for a header that is underlined with dashes, as sqlcmd and Management Studio write it.
 * If there is one, sets the separator, and the widths too if the rows are padded to them. */
bool fixed_find_dashes(FixedLayout *layout, const TextWindow *window);
