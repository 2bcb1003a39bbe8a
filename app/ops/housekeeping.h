/* Pruning and dropping, each in one transaction. */
#pragma once

#include "session.h"

/* Removes the rows of all but the latest `keep` loads of these datasets, or with none named of all.
 * Returns a row of `name` and `version` for each load pruned. */
Rows *housekeeping_prune(const Session *session, const char *const *datasets, guint64 keep,
                         GError **error);

/* Removes whole datasets, and single loads named like "orders@3". Returns rows like the above. */
Rows *housekeeping_drop(const Session *session, const char *const *references, GError **error);
