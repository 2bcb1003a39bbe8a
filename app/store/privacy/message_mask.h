/* Masks single words in the messages of rules.
 *
 * The error of a rule that could not run must be shown, or nobody could fix the rule. So must the
 * `message` that its author gave it. But a script may have put a value into either. */
#pragma once

#include "mask.h"

/* Returns the message with ‹masked› in place of each word that also occurs in hidden data. */
char *message_mask_text(Mask *mask, const MaskSnapshot *snapshot, const char *message);

/* Masks an error as message_mask_text does, and also removes the folders from the paths in it.
 * `kind` is the rule's kind. */
char *message_mask_error(Mask *mask, const MaskSnapshot *snapshot, const char *kind,
                         const char *error);

/* Masks an error for an output that has no values at all. It keeps only the usual words of errors,
 * the snapshot's names, and the `columns` that the rule is about. */
char *message_mask_redacted_error(const MaskSnapshot *snapshot, const char *const *columns,
                                  const char *error);
