/* One login to one database. Any thread may use it, one at a time; only one may be logging in.
 *
 * A failure's code tells whether it is worth another try. */
#pragma once

#include "address.h"
#include "base/temp_file.h"

typedef struct Connection Connection;

/* `database` is NULL for the login's own. */
Connection *connection_open(const Budget *budget, const Address *address, const char *database,
                            GError **error);

/* A transaction that is still open is rolled back. */
void connection_close(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_close)

/* Whether it can take another batch. */
bool connection_is_ready(const Connection *connection);

bool connection_run(Connection *connection, const char *batch, GError **error);

/* The first result's rows, each a GStrv in which a null is "". */
GPtrArray *connection_ask(Connection *connection, const char *query, GError **error);
