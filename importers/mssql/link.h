/* For this folder alone: a connection as db-lib sees it. */
#pragma once

#include "connection.h"

/* Without it, db-lib exits the process on some answers of a handler. */
#define MSDBLIB 1
#include <sybfront.h>

#include <sybdb.h>

struct Connection {
    DBPROCESS *process;
    const Budget *budget;
    GError *fault;    /* the first since the last check */
    bool was_reached; /* the login failed after the socket was opened, and without a word from the
                         server */
    bool is_busy;     /* results are left unread */
};

/* Fails with what the handlers have heard, or if `ok` is false. */
bool connection_check(Connection *connection, bool ok, GError **error);

/* Sends a batch, and stops before the rows of its first result, if it has one. */
bool connection_start(Connection *connection, const char *batch, GError **error);

/* Moves past results without columns. Says whether there is one with. */
bool connection_next_result(Connection *connection);

/* Reads the rest of the batch's answer, where an error may still be waiting. */
bool connection_finish(Connection *connection, GError **error);
