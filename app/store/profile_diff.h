/* Compares two snapshots by their stored profiles. */
#pragma once

#include "diff/drift/change.h"
#include "session.h"
#include "snapshot.h"

/* What a command or a rule asks of a comparison. Either list may be NULL. */
typedef struct {
    const char *const *thresholds; /* each like "nulls=5%" */
    const char *const *ignored;    /* columns; an item may have commas between several */
} DiffRequest;

/* The thresholds and the ignored columns of one comparison. */
typedef struct {
    DriftLimits limits;
    GHashTable *ignored; /* from name_index_new */
} ProfileDiffSettings;

/* Starts from the settings that rules have stored for the dataset, and then applies those given.
 * Fails if a threshold is wrong. With `checks_names`, it also fails if `given` ignores a column
 * that neither snapshot has. */
ProfileDiffSettings *profile_diff_settings_new(Sql *sql, const Snapshot *before,
                                               const Snapshot *after, DiffRequest given,
                                               bool checks_names, GError **error);
void profile_diff_settings_free(ProfileDiffSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileDiffSettings, profile_diff_settings_free)

/* Returns the Changes, sorted by changes_sort, and does not store them. A snapshot without a
 * profile is profiled first. */
GPtrArray *profile_diff_run(const Session *session, const Snapshot *before, const Snapshot *after,
                            const ProfileDiffSettings *settings, GError **error);

/* Calls profile_diff_settings_new, which checks the names, and then profile_diff_run. */
GPtrArray *profile_diff_with_settings(const Session *session, const Snapshot *before,
                                      const Snapshot *after, DiffRequest given, GError **error);
