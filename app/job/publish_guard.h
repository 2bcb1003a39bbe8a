/* Publishing cannot be undone, so it also heeds what earlier runs have left. */
#pragma once

#include "plan.h"

/* What keeps this publish from running, or NULL. */
char *gate_find_cause(Sql *sql, const Plan *plan, const Step *publish);
