#include "server.h"

#include "base/display.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum {
    MAX_RETRIES = 3,
    PAUSE_MICROSECONDS = 100000, /* the first wait; each later one is four times as long */
    PAUSES_IF_UNAVAILABLE = 40,  /* a database that Azure has paused takes a minute to wake */
};

static bool set_protection(const Session *session, const AssayLoginOptions *login, Address *address,
                           GError **error)
{
    if (!!login->ca_file + login->trust_server_certificate + login->no_encrypt > 1)
        return fail(error,
                    "give only one of --ca-file, --trust-server-certificate and --no-encrypt.");
    address->protection = PROTECTION_VERIFIED;
    if (login->trust_server_certificate)
        address->protection = PROTECTION_ENCRYPTED;
    if (login->no_encrypt)
        address->protection = PROTECTION_NONE;
    if (!login->ca_file)
        return true;
    address->ca_file = g_canonicalize_filename(login->ca_file, session->folder);
    return (g_file_test(address->ca_file, G_FILE_TEST_IS_REGULAR) &&
            g_access(address->ca_file, R_OK) == 0) ||
           fail(error, "--ca-file %s: there is no such file that can be read.", login->ca_file);
}

static bool find_password(const AssaySession *session, Address *address, GError **error)
{
    if (!address->user || address->password)
        return true;
    address->password = g_strdup(g_getenv("ASSAY_PASSWORD"));
    if (!address->password && session->config.ask_password) {
        g_autofree char *server = address_server(address);
        g_autofree char *user = format_value(text_of(address->user), G_MAXINT8);
        g_autofree char *prompt = g_strdup_printf("Password for %s on %s: ", user, server);
        address->password = session->config.ask_password(session->config.context, prompt);
    }
    return session_check(&session->core, error) &&
           (address->password ||
            fail(error,
                 "the login needs a password: set $ASSAY_PASSWORD, or run this in a terminal."));
}

Address *server_read_address(const AssaySession *session, const char *argument,
                             const AssayLoginOptions *login, const char *table, GError **error)
{
    g_autoptr(Address) address = address_parse(argument, error);
    if (!address || !set_protection(&session->core, login, address, error) ||
        !find_password(session, address, error))
        return NULL;
    if (table)
        address_set_table(address, table);
    return g_steal_pointer(&address);
}

bool server_should_retry(const Session *session, const char *title, GError **failure, guint *tries)
{
    bool is_unavailable = g_error_matches(*failure, ASSAY_ERROR, ASSAY_ERROR_UNAVAILABLE);
    if (!(is_unavailable || g_error_matches(*failure, ASSAY_ERROR, ASSAY_ERROR_TRANSIENT)) ||
        *tries == MAX_RETRIES)
        return false;
    session_notice(session, "%s%s%s Trying again.", title ? title : "", title ? ": " : "",
                   (*failure)->message);
    g_clear_error(failure);
    guint pauses = (is_unavailable ? PAUSES_IF_UNAVAILABLE : 1) << 2 * (*tries)++;
    while (pauses-- && !session_is_cancelled(session))
        g_usleep(PAUSE_MICROSECONDS);
    return true;
}
