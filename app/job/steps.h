/* Runs one step of a job, by calling the operation that it stands for. */
#pragma once

#include "audit.h"

/* The step gets a session of its own, forked from the job's. It reports any failure itself, and
 * adds to `record` what the audit keeps of it. */
StepStatus steps_run(const AssaySession *job_session, const JobPlan *plan, const Step *step,
                     const JobListener *listener, StepRecord *record);
