/* Compares two snapshots by their stored profiles. */
#pragma once

#include "diff/drift/change.h"
#include "session.h"
#include "snapshot.h"

/* The thresholds and the ignored columns of one comparison. */
typedef struct {
    DriftLimits *limits;
    GHashTable *ignored; /* from name_index_new */
} DiffSettings;

/* Starts from the settings that rules have stored for the dataset, and then applies those given, in
 * the form that drift_limits_parse reads. Fails if a setting is wrong. With `checks_names`, it also
 * fails if a given setting ignores a column that neither snapshot has. */
DiffSettings *diff_settings_new(Sql *sql, const Snapshot *before, const Snapshot *after,
                                const char *const *given, bool checks_names, GError **error);
void diff_settings_free(DiffSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiffSettings, diff_settings_free)

/* Returns the Changes, sorted by changes_sort, and does not store them. A snapshot without a
 * profile is profiled first. */
GPtrArray *diff_profiles(const Session *session, const Snapshot *before, const Snapshot *after,
                         const DiffSettings *settings, GError **error);

/* Calls diff_settings_new, which checks the names, and then diff_profiles. */
GPtrArray *diff_with_settings(const Session *session, const Snapshot *before, const Snapshot *after,
                              const char *const *given, GError **error);
