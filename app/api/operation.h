/* What the operations behind assay.h share. Only they, and the job runner, include this. */
#pragma once

#include "assay.h"
#include "store/session.h"
#include "store/snapshot.h"

struct AssaySession {
    Session core; /* what the lower layers work with; it has no workbench until one is opened */
    AssayConfig config;
    /* The core points to these. A forked session leaves them unused, and shares its parent's. */
    Budget budget;
    CancelToken cancel;
    GData *compiled_scripts;
};

/* Makes a session with the same config, memory budget and cancel token, but with a connection and a
 * folder of its own. Close it before its parent. */
AssaySession *operation_fork(const AssaySession *parent, const char *folder);

/* Opens the workbench, unless the session has one. Returns its connection, or NULL. */
Sql *operation_open_workbench(AssaySession *session, bool may_create, GError **error);

/* Replaces the workbench by a private copy, so that nothing that is stored afterwards is kept. */
bool operation_open_copy(AssaySession *session, bool may_be_missing, GError **error);

/* The next operation opens the workbench again. */
void operation_close_workbench(AssaySession *session);

/* Every operation returns through this. A failed statement, or a failure in the cancel token, makes
 * the verdict ASSAY_FAILED. Both are then forgotten, so that the next operation starts afresh. */
AssayVerdict operation_end(AssaySession *session, AssayVerdict verdict, GError **error);

/* Ends an operation that has no verdict on the data. */
static inline AssayVerdict operation_end_with(AssaySession *session, bool ok, GError **error)
{
    return operation_end(session, ok ? ASSAY_OK : ASSAY_FAILED, error);
}

/* Describes a snapshot to the caller. The result borrows its strings. */
AssaySnapshot operation_describe(const Snapshot *snapshot);

/* Returns an empty list in place of NULL. */
const char *const *operation_list(const char *const *strings);

/* Whether an argument names a Lua file. */
bool is_script_path(const char *argument);
