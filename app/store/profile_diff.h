/* Comparing two loads by their profiles. */
#pragma once

#include "diff/drift/change.h"
#include "session.h"
#include "snapshot.h"

/* What a comparison of two loads is to heed: its dataset's stored settings, and then those given.
 */
typedef struct {
    DriftLimits *limits;
    GHashTable *ignored; /* from name_index_new */
} DiffSettings;

/* Fails for a given setting that is wrong, and with `checks_names` for one that ignores a column
 * which neither load has. */
DiffSettings *diff_settings_new(Sql *sql, const Snapshot *before, const Snapshot *after,
                                const char *const *given, bool checks_names, GError **error);
void diff_settings_free(DiffSettings *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiffSettings, diff_settings_free)

/* Returns the Changes, the biggest first, and stores nothing. A missing profile is made. */
GPtrArray *diff_profiles(const Session *session, const Snapshot *before, const Snapshot *after,
                         const DiffSettings *terms, GError **error);

/* Both steps, as a sandbox wants them. */
GPtrArray *diff_with_settings(const Session *session, const Snapshot *before, const Snapshot *after,
                              const char *const *settings, GError **error);
