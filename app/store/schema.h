/* The tables and views of a workbench: creating them, upgrading them, and checking that a file has
 * the ones that assay makes. They are defined in schema/schema.sql.
 *
 * A format is the number of migrations that a file has had. Format 0 is an empty file. */
#pragma once

#include "sql.h"

int schema_latest_format(void);

/* Records damage in `sql` unless everything that assay's statements can reach is as assay makes it
 * in this format. Other programs may have added tables, views, triggers and plain indexes. */
void schema_verify(Sql *sql, int format);

/* Brings a file from this format to the latest. Call it inside a transaction. */
void schema_upgrade(Sql *sql, int format);
