/* What can be done to whole loads, each in one transaction unless the disk is full. */
#pragma once

#include "store/privacy/disclosure.h"
#include "store/session.h"

/* Removes the rows of all but the latest `keep` loads of these datasets, or with none named of all.
 * Unless `keep` is 0, the last good load keeps its rows too.
 * Returns a row of `name` and `version` for each load pruned. */
Rows *housekeeping_prune(const Session *session, const char *const *datasets, guint64 keep,
                         GError **error);

/* Removes whole datasets, and single loads named like "orders@3". Returns rows like the above. */
Rows *housekeeping_drop(const Session *session, const char *const *references, GError **error);

/* Lets these loads be baselines. Returns their Snapshots. */
GPtrArray *housekeeping_accept(const Session *session, const char *const *references,
                               GError **error);

/* Copies loads, named as for dropping, to a new workbench. Returns rows like those of dropping. */
Rows *housekeeping_share(const Session *session, const char *const *references, const char *path,
                         CopyLevel level, bool shows_personal, Disclosure *disclosure,
                         GError **error);
