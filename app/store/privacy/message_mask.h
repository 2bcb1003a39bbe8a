/* The error of a rule that could not run must be shown, or nobody can mend the rule. So must the
 * `message` that its author gave it. But a script may have put a value into either. */
#pragma once

#include "mask.h"

/* These give the text with ‹masked› for each word that also occurs in hidden data. */

/* Also leaves out the folders of the files that it names. `kind` is the rule's. */
char *message_mask_error(Mask *mask, const MaskSnapshot *load, const char *kind, const char *error);

char *message_mask_text(Mask *mask, const MaskSnapshot *load, const char *message);

/* For an output without values. This masks every word but the usual words of errors, the load's
 * names, and the `columns` that the rule is about. */
char *message_mask_redacted_error(const MaskSnapshot *load, const char *const *columns,
                                  const char *error);
