/* What rules found, and the metrics that they stored, for the terminal. */
#pragma once

#include "store/snapshot.h"
#include "terminal.h"

/* One load's failures among these findings, each with a few of its rows, and then its tally. */
bool findings_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot,
                    const char *finding_ids, GError **error);
