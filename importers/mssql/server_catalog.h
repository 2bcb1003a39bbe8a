/* Reads the tables, columns and keys of a database from the server's catalog. The catalog lists
 * only what the login may see. */
#pragma once

#include "connection.h"
#include "server_table.h"

typedef struct {
    char *database; /* its name, in the server's own case */
    bool may_read_all;
    bool offers_snapshots;
    GPtrArray *tables; /* of ServerTable, by schema and name */
} ServerCatalog;

/* Reads the catalog of the connection's database. */
ServerCatalog *server_catalog_read(Connection *connection, GError **error);
void server_catalog_free(ServerCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerCatalog, server_catalog_free)

/* Finds the table with exactly this name, or else the only one that differs from it in case.
 * `schema` may be NULL. */
const ServerTable *server_catalog_find(const ServerCatalog *catalog, const char *schema,
                                       const char *name, GError **error);
