/* Prints a dataset's history as a table, with a small chart for each statistic. */
#pragma once

#include "printer.h"

/* It is an AssayHistoryListener's on_history, whose context is an Output. */
void trends_print(void *output, const char *dataset, const struct History *history);
