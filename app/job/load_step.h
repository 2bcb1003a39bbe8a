/* Runs a job's load and derive steps. */
#pragma once

#include "api/operation.h"
#include "audit.h"

/* One step while it runs. */
typedef struct {
    AssaySession *session; /* the step's own */
    const JobPlan *plan;
    const Step *step;
    JobStepListener listener;
    StepRecord *record;
} StepRun;

/* Fills in the record's counts, and adds the new snapshots to the plan's. With STATUS_FAILED it may
 * set `error`. */
StepStatus load_step_run(const StepRun *run, GError **error);

/* Serves job:rows, as JobScript describes. The context is the job's AssaySession. */
Workbench *load_step_stage_rows(void *session, const char *const *fields, GError **error);
