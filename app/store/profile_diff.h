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
} DiffSettings;

/* Starts from the settings that rules have stored for the dataset, and then applies those given.
 * Fails if a threshold is wrong. With `checks_names`, it also fails if `given` ignores a column
 * that neither snapshot has. */
DiffSettings *diff_settings_new(Sql *sql, const Snapshot *before, const Snapshot *after,
                                DiffRequest given, bool checks_names, GError **error);
void diff_settings_free(DiffSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiffSettings, diff_settings_free)

/* Returns the Changes, sorted by changes_sort, and does not store them. A snapshot without a
 * profile is profiled first. */
GPtrArray *diff_profiles(const Session *session, const Snapshot *before, const Snapshot *after,
                         const DiffSettings *settings, GError **error);

/* Calls diff_settings_new, which checks the names, and then diff_profiles. */
GPtrArray *diff_with_settings(const Session *session, const Snapshot *before, const Snapshot *after,
                              DiffRequest given, GError **error);
