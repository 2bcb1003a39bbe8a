/* Bulk copy. db-lib would convert values itself, cutting and rounding without a word, so they go as
 * text into a temporary table for the server to take from. */
#pragma once

#include "base/text.h"
#include "connection.h"

typedef struct Upload Upload;

/* Creates TSQL_STAGE. After a failure, the connection can only be closed. */
Upload *upload_begin(Connection *connection, guint column_count, GError **error);

/* A text for each column, whose bytes are NULL for a null. */
bool upload_add(Upload *upload, const Text *row, GError **error);

/* Runs the batch once all rows have arrived. */
bool upload_end(Upload *upload, const char *batch, GError **error);

void upload_free(Upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)
