/* The engine's part in an operation, the same for a source and for a stored snapshot. */
#pragma once

#include "load.h"
#include "store/session.h"
#include "store/settings.h"

/* Adds what else is known of a column, where the user has pinned nothing. */
typedef void (*Adviser)(void *context, guint column, Evidence *evidence);

typedef struct {
    const Snapshot *snapshot;
    const char *const *columns;
    const Settings *settings;
    const Snapshot *precedent; /* whose conventions settle what the values leave open; or NULL */
    /* For a snapshot that is its own precedent: it keeps its conventions, but for these. */
    const ValueFormats *restated;
    const char *other_place; /* the precedent's source, if that is from another place; or NULL */
    bool is_named;           /* the user has said which dataset the source belongs to */
    bool has_rows;
    bool doubts_point;
    bool finds_types_only;
    Adviser advise; /* may be NULL */
    void *context;
} Measurement;

Profiler *measure_begin(const Session *session, const Measurement *measurement);

/* Finishes the engine's work, stores it with the built-in rules' warnings, and tells the user of
 * any doubts. */
bool measure_end(const Session *session, const Measurement *measurement, Profiler *profiler,
                 GError **error);

/* Fails if one of these options pins the type of a column that is not there. */
bool measure_check_types(const char *const *options, const char *const *columns, GError **error);

/* Profiles a stored snapshot, in a transaction of its own. `options` change how it is read. */
bool measure_stored(const Session *session, const Snapshot *snapshot, const char *const *options,
                    GError **error);

/* Does that only if it has no profile yet. */
bool measure_if_missing(const Session *session, const Snapshot *snapshot, GError **error);

/* The Snapshots that the references name, or with none each dataset's latest, all profiled. */
GPtrArray *measure_references(const Session *session, const char *const *references,
                              GError **error);
