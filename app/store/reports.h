/* Reads stored results back, through the public views. */
#pragma once

#include "snapshot.h"

/* Rows of assay_snapshots: one; and a dataset's loads, or for NULL all. */
Rows *report_snapshot(Sql *sql, const Snapshot *snapshot);
Rows *report_loads(Sql *sql, const char *dataset);

/* Returns the `id` and `title` of the snapshots that the references name, by dataset and version. A
 * plain name means all snapshots of its dataset, and an empty list means all datasets. `condition`
 * is NULL, or SQL that the row `s` of assay_snapshot must meet. */
Rows *report_named(Sql *sql, const char *const *references, const char *condition, GError **error);

/* Rows of assay_columns: the one at `position`, or for 0 all. */
Rows *report_columns(Sql *sql, const Snapshot *snapshot, guint position);

/* The same for all columns of several snapshots, whose ids are given with commas between them. */
Rows *report_columns_of(Sql *sql, const char *snapshot_ids);

/* Skipped lines by `is_rejected`: the first few, with the `total` of them. */
Rows *report_skipped(Sql *sql, const Snapshot *snapshot, bool is_rejected, guint limit);

/* Rows of assay_findings, by their ids with commas between them: one snapshot's, or for 0 all. */
Rows *report_findings(Sql *sql, const char *finding_ids, guint64 snapshot_id);

/* A snapshot's findings that did not pass, the gravest first. With a name, those about that column.
 */
Rows *report_failures(Sql *sql, guint64 snapshot_id, const char *column);

/* Rows of assay_metrics: those of the column at `position`, or for 0 all. */
Rows *report_metrics(Sql *sql, guint64 snapshot_id, guint position);

/* Each with its answer_count, and its columns for people as names and other_names. */
Rows *report_requests(Sql *sql, const Snapshot *snapshot);
Rows *report_answers(Sql *sql, const char *snapshot_ids);
