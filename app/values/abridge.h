/* Results quote values, and a value may be a whole document. */
#pragma once

#include "base/text.h"

enum {
    LONGEST_QUOTED = 16000 /* bytes; any value of an nvarchar(4000) is within it */
};

/* The text itself, or in `room` the start of a longer one, with its length and a hash that keeps it
 * apart from others. The text may be the room's own. */
Text text_abridge(Text text, GString *room);

GString *text_copy_abridged(Text text);
