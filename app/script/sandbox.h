/* A Lua state that holds assay's own scripts, with limits on time and memory. Users' scripts run
 * inside it, in the environment that scripts/assay/environment.lua gives them. */
#pragma once

#include "store/session.h"
#include "store/snapshot.h"

typedef struct Sandbox Sandbox;

typedef struct {
    const Session *session;
    bool is_trusted; /* it runs built-in scripts alone, and needs no watching */
    /* Makes a snapshot's profile if it has none. */
    bool (*provide_profile)(const Session *session, const Snapshot *snapshot, GError **error);
    /* Returns the Changes between two profiles. */
    GPtrArray *(*compare)(const Session *session, const Snapshot *before, const Snapshot *after,
                          const char *const *settings, GError **error);
    /* For a job: loads the source that a step's fields describe into a workbench of its own. */
    Workbench *(*stage_rows)(void *context, const char *const *fields, GError **error);
    void *context;
    const struct luaL_Reg *more_functions; /* for assay's own scripts; may be NULL */
    struct MaskedCopy
        *gate; /* for an export: scripts read its copy, and not the session's workbench */
} SandboxSettings;

Sandbox *sandbox_new(SandboxSettings settings);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

/* Runs the function that one of assay's modules returns, once. The request and the answer are
 * dictionaries (a{sv}) of booleans, byte strings and arrays of those, which Lua sees as a table.
 * The request may be floating. */
GVariant *sandbox_run(Sandbox *sandbox, const char *module, GVariant *request, GError **error);

/* All that scripts have written. */
Text sandbox_output(const Sandbox *sandbox);
