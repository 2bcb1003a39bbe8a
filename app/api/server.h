/* What all operations on a SQL Server share: logging in, and trying again. */
#pragma once

#include "importers/mssql/address.h"
#include "operation.h"

/* Parses an address, and adds the login options, the password and `table`, which may be NULL. The
 * password comes from the address, from $ASSAY_PASSWORD, or from the session's callback. */
Address *server_read_address(const AssaySession *session, const char *argument,
                             const AssayLoginOptions *login, const char *table, GError **error);

/* Decides whether to try again after a failure. If so, it tells the user, clears the failure and
 * waits. `tries` starts at 0, and `title` may be NULL. */
bool server_should_retry(const Session *session, const char *title, GError **failure, guint *tries);
