/* All that is stored about one column, with charts. */
#pragma once

#include "store/sql.h"
#include "terminal.h"

/* `column` is a row of assay_columns. */
void detail_print(const Terminal *terminal, Sql *sql, Row column);
