/* What other operations use of assay_diff. */
#pragma once

#include "operation.h"

/* Compares a snapshot's profile with its baseline's, and hands the result to the callback. It
 * stores nothing, and does nothing if there is no baseline. */
bool diff_preview(const Session *session, const Snapshot *snapshot,
                  void (*on_comparison)(void *context, const AssayComparison *comparison),
                  void *context, GError **error);
