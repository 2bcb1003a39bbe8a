/* What rules found, and the metrics that they stored, for the terminal. */
#pragma once

#include "store/snapshot.h"
#include "terminal.h"

/* One load's failures among these findings, each with a few of its rows, and then its tally. */
bool findings_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot,
                    const char *finding_ids, GError **error);

/* A line of text for each stored failure of a load; with a name, for those about that column. */
GPtrArray *findings_as_notes(Sql *sql, guint64 snapshot_id, const char *column);
void notes_print(const Terminal *terminal, const GPtrArray *notes, guint most);

/* The load's custom metrics: those of the column at `position`, or for 0 all. */
void metrics_print(const Terminal *terminal, Sql *sql, guint64 snapshot_id, guint position);
