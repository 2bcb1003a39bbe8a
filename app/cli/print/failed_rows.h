#pragma once

#include "printer.h"

/* A line for each failing row of each failure. The data's columns are matched by name. */
bool failed_rows_print(const Output *output, Sql *sql, const char *finding_ids, GError **error);

/* How such a file may begin. */
extern const char *const FAILED_ROWS_OPENINGS[];
