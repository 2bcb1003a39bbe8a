/* Makes staged rows the next load of their dataset: filtered, and alone, appended or merged. */
#pragma once

#include "api/output_file.h"
#include "audit.h"

typedef struct {
    const Step *step;
    guint64 audit_id;
    const Session *stage;
    const Snapshot *staged;
    OutputFile *error_file; /* or NULL */
    bool is_raw;
    const GArray *awaited_checks; /* of AwaitedCheck */
} LandingRequest;

/* Fails unless the dataset's latest load is one that this step could add to. Before staging. */
bool landing_check(const Session *session, const Step *step, GError **error);

/* Sets `filtered`, and for an append or a merge `inserted` and `updated`. Rows that were appended
 * before are not appended again, and it then returns that load. */
Snapshot *landing_run(const Session *session, const LandingRequest *request, LoadCounts *counts,
                      GError **error);
