/* The rule files that are meant to check a snapshot, and have not yet done so.
 *
 * Each is stored with the snapshot as a finding that was not run, of the kind 'awaited'. Like any
 * such finding it keeps the snapshot undecided, and so from being a baseline, until a check of that
 * file replaces it. So a skipped step or a killed process needs no cleaning up. */
#pragma once

#include "session.h"

typedef struct {
    const char *file;    /* the path of a rule file */
    const char *dataset; /* the only one that it will check; or NULL for any */
} AwaitedCheck;

/* Stores those of an array of AwaitedCheck that may be about this snapshot. */
void awaited_checks_store(const Session *session, const Snapshot *snapshot, const GArray *checks);

bool awaited_checks_exist(Sql *sql, const Snapshot *snapshot);
void awaited_checks_forget(Sql *sql, const Snapshot *snapshot);
