/* Appends batches of rows, packed as page images, to a snapshot's table. */
#pragma once

#include "page_image.h"
#include "sql.h"

enum {
    ROW_WRITER_MAX_COLUMNS = 2000 /* SQLite's limit */
};

typedef struct RowWriter RowWriter;

/* Call it inside a transaction. Errors go to `sql`. */
RowWriter *row_writer_new(Sql *sql, const char *table, guint column_count);

/* Call it only after that transaction has ended. */
void row_writer_free(RowWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowWriter, row_writer_free)

void row_writer_append(RowWriter *writer, const PageImage *image, gsize row_count);
