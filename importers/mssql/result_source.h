/* The rows of a table or a query on a server, as a source. The connection can do nothing else until
 * the source has been read to its end. If the source is freed before that, the connection can only
 * be closed.
 *
 * Reading fails with ASSAY_ERROR_GARBLED where FreeTDS would have changed some text. */
#pragma once

#include "server_catalog.h"

/* Reads `sample` random rows, or all rows if that is 0. Taking text as bytes is slower for the
 * server, but cannot garble it. */
Source *table_source_open(Connection *connection, const ServerTable *table, guint64 sample,
                          bool takes_text_as_bytes, GError **error);

Source *query_source_open(Connection *connection, const char *query, GError **error);
