/* Shortens very long values for the results that quote them. A value may be a whole document. */
#pragma once

#include "base/text.h"

enum {
    MAX_QUOTED_BYTES = 16000 /* bytes; any value of an nvarchar(4000) is within it */
};

/* Returns the text itself if it is short. Otherwise it writes the start of the text to `scratch`,
 * with its length and a hash that tells it from others. The text may lie in `scratch`. */
Text text_abridge(Text text, GString *scratch);

GString *text_copy_abridged(Text text);
