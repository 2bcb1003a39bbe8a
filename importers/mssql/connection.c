#include "link.h"

#include "base/text.h"
#include "tsql.h"
#include "wire.h"

#include <glib/gstdio.h>
#include <sys/socket.h>

enum {
    LOGIN_SECONDS = 20,
    PACKET_BYTES = 16000, /* under TLS, a packet must stay below 16 KiB */
    LONGEST_SETTING = 200,
    LAST_INFORMATION = 10, /* of severities */
    TLS_DATA_RECORD = 23,
};

/* Until dbopen returns, the handlers cannot tell whose messages they get. */
static Connection *logging_in;

static Connection *connection_of(DBPROCESS *process)
{
    Connection *own = process ? (Connection *)dbgetuserdata(process) : NULL;
    return own ? own : logging_in;
}

static AssayError code_of(int number)
{
    switch (number) {
    case 1205: /* a deadlock */
    case 3961: /* the table was altered under a snapshot */
        return ASSAY_ERROR_TRANSIENT;
    case 10928: /* Azure's limits, failovers and paused databases */
    case 10929:
    case 40197:
    case 40501:
    case 40613:
        return ASSAY_ERROR_UNAVAILABLE;
    case 3952:  /* a view reaches into a database without snapshots, */
    case 7420:  /* or into another server */
    case 41332: /* a memory-optimized table */
        return ASSAY_ERROR_NO_SNAPSHOT;
    default:
        return ASSAY_ERROR_FAILED;
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): db-lib dictates the handlers' types. */

/* An error among the rows shows only here: the rows then end as if all were well. */
static int on_server_message(DBPROCESS *process, DBINT number, int state, int severity, char *text,
                             char *server, char *procedure, int line)
{
    (void)state, (void)server, (void)procedure, (void)line;
    Connection *connection = connection_of(process);
    if (!connection || severity <= LAST_INFORMATION || connection->fault)
        return 0;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    connection->fault = g_error_new(ASSAY_ERROR, (int)code_of(number),
                                    "error %d from the server: %s", number, valid);
    return 0;
}

static int on_client_error(DBPROCESS *process, int severity, int number, int system_number,
                           char *text, char *system_text)
{
    (void)severity;
    Connection *connection = connection_of(process);
    if (!connection || connection->fault || number == SYBESMSG)
        return INT_CANCEL;
    connection->was_reached = number == SYBEFCON || number == SYBESEOF || number == SYBEREAD;
    if (number >= SYBEICONVIU && number <= SYBEICONV2BIG)
        connection->fault = g_error_new_literal(ASSAY_ERROR, ASSAY_ERROR_GARBLED,
                                                "some text is not valid in its own encoding.");
    else if (connection->process &&
             (number == SYBESEOF || number == SYBEREAD || number == SYBEWRIT || number == SYBEDDNE))
        connection->fault =
            g_error_new_literal(ASSAY_ERROR, ASSAY_ERROR_TRANSIENT, "the connection was lost.");
    else
        connection->fault = g_error_new(ASSAY_ERROR, ASSAY_ERROR_FAILED, "%s.",
                                        system_number > 0 && system_text ? system_text : text);
    return INT_CANCEL;
}
/* NOLINTEND(readability-non-const-parameter) */

static int is_interrupted(void *process)
{
    const Connection *connection = connection_of(process);
    return cancel_is_requested(connection->budget->cancel);
}

static int cancel(void *process)
{
    (void)process;
    return INT_CANCEL;
}

/* These variables would overrule the settings, to the point of a login in clear text. */
static void *set_up_library(void *unused)
{
    static const char *const variables[] = {"TDSVER", "TDSHOST", "TDSPORT", "TDSDUMP",
                                            "TDSDUMPCONFIG"};
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        g_unsetenv(variables[i]);
    dbinit();
    dberrhandle(on_client_error);
    dbmsghandle(on_server_message);
    dbsetlogintime(LOGIN_SECONDS);
    return unused;
}

/* db-lib takes TLS settings only from a file, and goes on without any that it cannot read. */
static char *write_settings(const Budget *budget, const Address *address, GError **error)
{
    const char *authorities = address->ca_file ? address->ca_file : "system";
    if (strlen(authorities) > LONGEST_SETTING ||
        g_regex_match_simple("[][#;\\x01-\\x1f]|  | $", authorities, G_REGEX_RAW, 0)) {
        error_set(
            error,
            "the path of --ca-file is too long, or has a character like # or ; that FreeTDS misreads.");
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "[%s]\nhost = %s\nencryption = %s\n", address->host, address->host,
                    address->protection == PROTECTION_NONE ? "request" : "require");
    if (address->instance)
        g_string_append_printf(text, "instance = %s\n", address->instance);
    else
        g_string_append_printf(text, "port = %u\n", address->port);
    if (address->protection == PROTECTION_VERIFIED)
        g_string_append_printf(text, "ca file = %s\ncheck certificate hostname = yes\n",
                               authorities);
    g_autofree char *path = temp_file_make_named(budget, error);
    if (!path)
        return NULL;
    if (g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                 error))
        return g_steal_pointer(&path);
    g_unlink(path);
    return NULL;
}

static bool fill_login(LOGINREC *login, const Address *address, const char *database)
{
    BCP_SETL(login, true);
    return DBSETLVERSION(login, DBVERSION_74) && DBSETLCHARSET(login, "UTF-8") &&
           DBSETLAPP(login, "assay") && DBSETLPACKET(login, PACKET_BYTES) &&
           (!database || DBSETLDBNAME(login, database)) &&
           (address->user ? DBSETLUSER(login, address->user) &&
                                DBSETLPWD(login, address->password ? address->password : "")
                          : DBSETLNETWORKAUTH(login, true));
}

/* db-lib has one error for all that can go wrong in TLS, and another for a socket that failed. */
static void explain_failure(const Connection *connection, const Address *address, GError **error)
{
    const char *advice = "";
    bool was_reached = connection->was_reached;
    if (was_reached && address->protection == PROTECTION_VERIFIED &&
        g_str_has_suffix(address->host, ".database.windows.net"))
        advice =
            "\n  FreeTDS cannot verify a server that Azure redirects it to. Set the connection policy to Proxy,"
            "\n  or give --ca-file or --trust-server-certificate.";
    else if (was_reached && address->protection == PROTECTION_VERIFIED)
        advice =
            "\n  The server's certificate may be self-signed, or be for another name. Give its authority with"
            "\n  --ca-file FILE, or encrypt without verifying with --trust-server-certificate.";
    else if (was_reached && address->protection == PROTECTION_ENCRYPTED)
        advice =
            "\n  If the server offers no TLS 1.2, --no-encrypt goes without, and the rows travel in clear text.";
    bool doubts_ticket = !address->user && was_reached;
    g_set_error(error, ASSAY_ERROR,
                connection->fault ? connection->fault->code : ASSAY_ERROR_FAILED,
                "cannot connect: %s%s%s",
                connection->fault ? connection->fault->message : "FreeTDS gave no reason.", advice,
                doubts_ticket
                    ? "\n  Without a user, the login is by Kerberos, and needs a ticket from kinit."
                    : "");
}

static bool log_in(Connection *connection, const Address *address, const char *database,
                   GError **error)
{
    g_autofree char *settings = write_settings(connection->budget, address, error);
    if (!settings)
        return false;
    LOGINREC *login = dblogin();
    bool is_filled = login && fill_login(login, address, database);
    logging_in = connection;
    dbsetifile(settings);
    connection->process = is_filled ? dbopen(login, address->host) : NULL;
    logging_in = NULL;
    dbloginfree(login);
    g_unlink(settings);
    if (!is_filled)
        return fail(error, "a user, password or database can have at most 128 bytes.");
    if (!connection->process && cancel_check(connection->budget->cancel, error))
        explain_failure(connection, address, error);
    return connection->process;
}

/* Whoever answers the first packet can say that only the login is to be encrypted, and db-lib
 * obeys. The first byte of an answer tells. */
static bool check_encryption(const Connection *connection, GError **error)
{
    GPollFD socket = {dbiordesc(connection->process), G_IO_IN, 0};
    guchar first = 0;
    if (g_poll(&socket, 1, LOGIN_SECONDS * 1000) < 1 || recv(socket.fd, &first, 1, MSG_PEEK) != 1)
        return cancel_check(connection->budget->cancel, error) &&
               fail(error, "the server fell silent after the login.");
    return first == TLS_DATA_RECORD ||
           fail(
               error,
               "the server encrypts only the login.\n  --no-encrypt accepts that, and the rows travel in clear text.");
}

Connection *connection_open(const Budget *budget, const Address *address, const char *database,
                            GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, set_up_library, NULL);
    g_autoptr(Connection) connection = g_new0(Connection, 1);
    connection->budget = budget;
    if (!log_in(connection, address, database, error))
        return NULL;
    DBPROCESS *process = connection->process;
    g_clear_error(&connection->fault);
    dbsetuserdata(process, (BYTE *)connection);
    dbsetinterrupt(process, is_interrupted, cancel);
    bool is_set =
        connection_check(connection, dbcmd(process, TSQL_SETTINGS) && dbsqlsend(process), error) &&
        (address->protection == PROTECTION_NONE || check_encryption(connection, error)) &&
        connection_check(connection, dbsqlok(process), error) &&
        connection_finish(connection, error);
    return is_set ? g_steal_pointer(&connection) : NULL;
}

void connection_close(Connection *connection)
{
    if (connection->process)
        dbclose(connection->process);
    g_clear_error(&connection->fault);
    g_free(connection);
}

bool connection_is_ready(const Connection *connection)
{
    return !connection->is_busy && !dbdead(connection->process);
}

bool connection_check(Connection *connection, bool ok, GError **error)
{
    g_autoptr(GError) fault = g_steal_pointer(&connection->fault);
    if (!cancel_check(connection->budget->cancel, error))
        return false;
    if (!fault)
        return ok || fail(error, "FreeTDS failed, and gave no reason.");
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

bool connection_next_result(Connection *connection)
{
    RETCODE status = SUCCEED;
    while ((status = dbresults(connection->process)) != NO_MORE_RESULTS &&
           !dbdead(connection->process))
        if (status == SUCCEED && dbnumcols(connection->process) > 0)
            return true;
    connection->is_busy = false;
    return false;
}

bool connection_finish(Connection *connection, GError **error)
{
    while (connection_next_result(connection))
        dbcanquery(connection->process);
    return connection_check(connection, !dbdead(connection->process), error);
}

bool connection_start(Connection *connection, const char *batch, GError **error)
{
    connection->is_busy = true;
    bool is_sent = dbcmd(connection->process, batch) && dbsqlexec(connection->process);
    if (is_sent && connection_next_result(connection) && !connection->fault)
        return true;
    return connection_finish(connection, error) && connection_check(connection, is_sent, error);
}

bool connection_run(Connection *connection, const char *batch, GError **error)
{
    return connection_start(connection, batch, error) && connection_finish(connection, error);
}

GPtrArray *connection_ask(Connection *connection, const char *query, GError **error)
{
    if (!connection_start(connection, query, error))
        return NULL;
    DBPROCESS *process = connection->process;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GString) room = g_string_new(NULL);
    while (connection->is_busy && dbnextrow(process) == REG_ROW) {
        GStrv row = g_new0(char *, dbnumcols(process) + 1);
        for (int i = 0; i < dbnumcols(process); i++) {
            Text value = wire_spell(process, i + 1, dbcoltype(process, i + 1), room);
            row[i] = g_utf8_make_valid(value.bytes ? value.bytes : "", (gssize)value.length);
        }
        g_ptr_array_add(rows, row);
    }
    return connection_finish(connection, error) ? g_steal_pointer(&rows) : NULL;
}
