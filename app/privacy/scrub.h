/* The error of a rule that could not run must be shown, or nobody can mend the rule. But a script
 * may have raised it with a value in it. */
#pragma once

#include "mask.h"

/* The error, with ‹masked› for each word that also occurs in hidden data, and without the folders
 * of its script. `kind` is the rule's. */
char *scrub_error(Mask *mask, const MaskLoad *load, const char *kind, const char *error);
