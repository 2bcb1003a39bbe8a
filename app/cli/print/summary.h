/* A stored profile at a glance: a line for each column, then what is worth a look. */
#pragma once

#include "store/snapshot.h"
#include "terminal.h"

void summary_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot);

/* One line: its name, label and size. */
void summary_print_title(const Terminal *terminal, Sql *sql, const Snapshot *snapshot);
