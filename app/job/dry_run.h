/* Lists a job's steps without running them, and looks for what they would lack. */
#pragma once

#include "plan.h"

/* Reports each missing file, program or dataset as a problem, and then returns ASSAY_FAILED. */
AssayVerdict dry_run_list(const Session *session, const JobPlan *plan, const JobListener *listener,
                          GError **error);
