/* What is known of an execution as a whole. */
#pragma once

#include "timing.h"

/* Once containers are known: the run of the package that was started, as opposed to its children.
 * NULL if the log lacks it. */
TaskRun *execution_root(const Execution *execution, const Words *words);

/* Once its runs have their statuses: sets its package and its own status. */
void execution_conclude(Execution *execution, Words *words);
