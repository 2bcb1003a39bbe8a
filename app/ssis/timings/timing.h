/* Pairs the starts and ends in a log of SSIS into runs of tasks. */
#pragma once

#include "executions.h"

/* Borrows a finished log, and adds to its string pool. */
Timing *timing_pair(EventLog *log);
void timing_free(Timing *timing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timing, timing_free)
