/* Prints what came of a job's run. */
#pragma once

#include "job/job.h"
#include "terminal.h"

void job_summary_print(const Terminal *terminal, const JobSummary *summary);
