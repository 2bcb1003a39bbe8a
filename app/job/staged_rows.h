/* Makes staged rows the next snapshot of their dataset. They are filtered, and then they replace
 * the dataset's rows, are appended to them, or are merged into them. */
#pragma once

#include "api/output_file.h"
#include "audit.h"

typedef struct {
    const Step *step;
    guint64 audit_id;
    const Session *stage;
    const Snapshot *staged;
    OutputFile *error_file;       /* or NULL */
    const GArray *awaited_checks; /* of AwaitedCheck */
} StagedRowsRequest;

/* Fails unless the dataset's latest snapshot is one that this step can add to. Call it before
 * staging. */
bool staged_rows_check(const Session *session, const Step *step, GError **error);

/* Sets `filtered`, and for an append or a merge `inserted` and `updated`. Rows that were appended
 * before are not appended again, and the snapshot that has them is returned. */
Snapshot *staged_rows_store(const Session *session, const StagedRowsRequest *request,
                            LoadCounts *counts, GError **error);
