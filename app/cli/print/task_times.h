/* Prints where the time of SSIS runs went. */
#pragma once

#include "api/assay.h"
#include "terminal.h"

/* Without `shows_all`, it lists only the first few tasks and those that count as slow. */
void task_times_print(const Terminal *terminal, const AssayTimings *timings, bool shows_all);
