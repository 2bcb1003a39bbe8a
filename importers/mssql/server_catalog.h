/* What a server's catalog says. It lists only what the login may see. */
#pragma once

#include "connection.h"
#include "importers/source.h"

typedef struct {
    char *name;
    Declaration declaration;
    bool is_clr;
    bool is_masked;
} ServerColumn;

typedef struct ServerTable ServerTable;

typedef struct {
    KeyKind kind;
    GPtrArray *columns; /* of names, ended by NULL, like the next */
    GPtrArray *parent_columns;
    const ServerTable *parent;
} ServerKey;

struct ServerTable {
    char *schema;
    char *name;
    bool is_view;
    gint64 row_count; /* roughly; -1 for a view, and where the server did not say */
    guint64 byte_count;
    GArray *columns; /* of ServerColumn */
    GArray *keys;    /* of ServerKey */
};

typedef struct {
    char *database; /* as the server spells it */
    bool may_read_all;
    bool offers_snapshots;
    GPtrArray *tables; /* of ServerTable, by schema and name */
} Inventory;

/* Of the connection's database. */
Inventory *inventory_take(Connection *connection, GError **error);
void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

/* As it is spelled, or else the only one whatever the case. `schema` may be NULL. */
const ServerTable *inventory_find(const Inventory *inventory, const char *schema, const char *name,
                                  GError **error);
