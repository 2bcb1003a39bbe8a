/* What other operations need of exports. */
#pragma once

#include "operation.h"

/* Fails if --redact and --show-personal are both given. */
bool export_check_masking(bool redact, bool show_personal, GError **error);

/* Fails if the options of a report contradict each other. */
bool export_check_report_options(const AssayReportOptions *options, GError **error);

/* Writes the report from the open workbench, and opens it if that is asked for.
 *
 * `pair_ids` is NULL for the usual report. For the report of a diff, it has two guint64 for each
 * comparison: the ids of the older snapshot and of the newer one, which is 0 if it is missing. */
bool export_write_report(AssaySession *session, const AssayReportOptions *options,
                         const GArray *pair_ids, const AssayTextListener *listener, GError **error);
