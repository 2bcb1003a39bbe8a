#include "upload.h"

#include "tsql.h"
#include "wire.h"

/* db-lib takes a length of 0 for a null. For empty text, the length must be left unspecified. */
enum {
    LENGTH_OF_NULL = 0,
    LENGTH_OF_EMPTY = -1,
};

struct Upload {
    Connection *connection;
    guint column_count;
    GString **cells; /* in UTF-16 */
    GIConv converter;
    bool has_rows;
};

Upload *upload_begin(Connection *connection, guint column_count, GError **error)
{
    g_autofree char *create = tsql_create_stage(column_count);
    if (!connection_run(connection, create, error) ||
        !connection_check(connection, bcp_init(connection->process, TSQL_STAGE, NULL, NULL, DB_IN),
                          error))
        return NULL;
    Upload *upload = g_new(Upload, 1);
    *upload = (Upload){connection, column_count, g_new(GString *, column_count),
                       g_iconv_open("UTF-16LE", "UTF-8"), false};
    /* db-lib sends bound SYBCHAR bytes as they are. So the cells are bound as that type, and are
     * converted here to the UTF-16 of the stage's nvarchar columns. */
    for (guint i = 0; i < column_count; i++) {
        upload->cells[i] = g_string_new(NULL);
        bcp_bind(connection->process, (BYTE *)upload->cells[i]->str, 0, LENGTH_OF_EMPTY, NULL, 0,
                 SYBCHAR, (int)i + 1);
    }
    return upload;
}

bool upload_add(Upload *upload, const Text *row, GError **error)
{
    DBPROCESS *process = upload->connection->process;
    for (guint i = 0; i < upload->column_count; i++) {
        GString *cell = g_string_set_size(upload->cells[i], 2 * row[i].length);
        char *in = (char *)row[i].bytes;
        char *out = cell->str;
        gsize unread = row[i].length;
        gsize unused_bytes = cell->len;
        if (unread && g_iconv(upload->converter, &in, &unread, &out, &unused_bytes) == (gsize)-1)
            return fail(error, "a value is not UTF-8.");
        DBINT length = (DBINT)(out - cell->str);
        bcp_colptr(process, (BYTE *)cell->str, (int)i + 1);
        bcp_collen(process, length ? length : (row[i].bytes ? LENGTH_OF_EMPTY : LENGTH_OF_NULL),
                   (int)i + 1);
    }
    upload->has_rows = true;
    return connection_check(upload->connection, bcp_sendrow(process), error);
}

bool upload_end(Upload *upload, const char *batch, GError **error)
{
    Connection *connection = upload->connection;
    return connection_check(connection, !upload->has_rows || bcp_done(connection->process) >= 0,
                            error) &&
           connection_run(connection, batch, error);
}

void upload_free(Upload *upload)
{
    for (guint i = 0; i < upload->column_count; i++)
        g_string_free(upload->cells[i], true);
    g_free(upload->cells);
    g_iconv_close(upload->converter);
    g_free(upload);
}
