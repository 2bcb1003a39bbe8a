/* Detects garbled text. */
#pragma once

#include "base/text.h"

/* Whether the text shows that it once passed through a wrong encoding: it has the replacement
 * character, a C1 control, or UTF-8 that was read as Windows-1252, like "Ã©" for "é". */
bool text_has_mojibake(Text text);
