/* What `run --dry-run` prints. */
#pragma once

#include "cli/command.h"
#include "job/plan.h"

/* Prints the chosen steps, and fails if any file, variable or dataset that they need is missing. */
ExitCode plan_print(Call *call, const Plan *plan, GError **error);
