/* Profiles a snapshot, either while it is loaded or later from its stored rows. */
#pragma once

#include "load.h"
#include "store/session.h"
#include "store/settings.h"

/* Adds the caller's own hints on how to read a column. */
typedef void (*HintCallback)(void *context, guint column, InferenceHints *hints);

typedef struct {
    const Snapshot *snapshot;
    const char *const *columns;
    const Settings *settings;
    /* An earlier snapshot, or NULL. Where the values could be read with either decimal mark or date
     * order, they are read as they were in this one. */
    const Snapshot *model;
    const char *model_source; /* the model's source, if that is a different extract; or NULL */
    /* Set if the snapshot is its own model. It keeps its formats, except for those given here. */
    const ValueFormats *new_formats;
    bool is_named; /* the user has said which dataset the source belongs to */
    bool has_rows;
    bool doubts_point;
    bool finds_types_only;
    HintCallback add_hints; /* may be NULL */
    void *context;
} ProfilingRequest;

/* Returns a profiler that is ready for the rows. */
Profiler *profiling_begin(const Session *session, const ProfilingRequest *request);

/* Finishes the profile and stores it, with the warnings of the built-in rules. The user is told of
 * any column whose reading is in doubt. */
bool profiling_end(const Session *session, const ProfilingRequest *request, Profiler *profiler,
                   GError **error);

/* Fails if the options set the type of a column that is not among `columns`. */
bool profiling_check_types(const AssayReadingOptions *options, const char *const *columns,
                           GError **error);

/* Profiles a stored snapshot again, in a transaction of its own. The options change how its values
 * are read, and are remembered. */
bool profiling_redo(const Session *session, const Snapshot *snapshot,
                    const AssayReadingOptions *options, GError **error);

/* Profiles a stored snapshot if it has no profile yet. */
bool profiling_ensure(const Session *session, const Snapshot *snapshot, GError **error);

/* Returns the Snapshots that the references name, each with a profile. With no references, it
 * returns the latest snapshot of each dataset. */
GPtrArray *profiling_find_snapshots(const Session *session, const char *const *references,
                                    GError **error);
