/* The rows of a table or a query on a server, as they come. The connection serves nothing else
 * until the source is drained, and nothing at all if it is freed before.
 *
 * Reading fails with ASSAY_ERROR_GARBLED where FreeTDS would have changed some text. */
#pragma once

#include "server_catalog.h"

/* `sample` is 0 for all rows. Text as bytes is slower for the server, and cannot be garbled. */
Source *table_source_open(Connection *connection, const ServerTable *table, guint64 sample,
                          bool takes_text_as_bytes, GError **error);

Source *query_source_open(Connection *connection, const char *query, GError **error);
