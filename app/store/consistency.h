/* What the rest of assay takes for granted about a load, and a damaged file may not have. */
#pragma once

#include "sql.h"

/* Fails the connection unless the load's columns, profile and count of rows agree. It looks once.
 */
bool soundness_verify(Sql *sql, guint64 snapshot_id, const char *title);
