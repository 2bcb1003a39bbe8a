/* The summary of a job's run, which holds counts and never a value of the data. */
#pragma once

#include "cli/print/terminal.h"
#include "store/sql.h"

/* For a row of assay_run. */
void runs_print(const Terminal *terminal, Sql *sql, Row run);
