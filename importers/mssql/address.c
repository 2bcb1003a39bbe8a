#include "address.h"

#include "base/text.h"

#define SCHEME "mssql://"

enum {
    DEFAULT_PORT = 1433
};

bool is_address(const char *argument)
{
    return g_ascii_strncasecmp(argument, SCHEME, strlen(SCHEME)) == 0 ||
           g_str_has_prefix(argument, "env:");
}

bool address_shows_password(const char *argument)
{
    return g_regex_match_simple(
        "^[a-z0-9+:]+://[^/@]*:.*@|^(env:)?(password|pwd) *=|^[^'\"]*; *(password|pwd) *=",
        argument, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void replace(char **field, char *value)
{
    g_free(*field);
    *field = value;
    if (value && !*value)
        g_clear_pointer(field, g_free);
}

/* A percent sign that escapes nothing stands for itself. */
static char *unescape(const char *text)
{
    char *plain = g_uri_unescape_string(text, NULL);
    return plain ? plain : g_strdup(text);
}

/* Returns the whole match and its groups, or NULL if the pattern does not match. A group that took
 * no part is empty. */
static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_regex_match(regex, text, 0, &found))
        return NULL;
    g_autoptr(GStrvBuilder) groups = g_strv_builder_new();
    for (int i = 0; i <= g_regex_get_capture_count(regex); i++) {
        g_autofree char *group = g_match_info_fetch(found, i);
        g_strv_builder_add(groups, group ? group : "");
    }
    return g_strv_builder_end(groups);
}

/* Host and instance go into a settings file of FreeTDS, so only harmless characters are accepted.
 */
static bool parse_server(Address *address, const char *text, GError **error)
{
    g_auto(GStrv) parts = match("^(?:tcp:)?(?|\\[([0-9a-f:.]+)]|\\((local)\\)|([a-z0-9_.-]{1,200}))"
                                "(?:\\\\([a-z0-9_$-]{1,64}))?(?:\\s*[:,]\\s*(\\d+))?$",
                                text);
    guint64 port = 0;
    if (!parts ||
        (*parts[3] && !g_ascii_string_to_unsigned(parts[3], 10, 1, G_MAXUINT16, &port, NULL)))
        return fail(error, "the server must be written like HOST, HOST:PORT or HOST\\INSTANCE.");
    bool is_local = g_str_equal(parts[1], ".") || strchr(text, '(');
    replace(&address->host, g_ascii_strdown(is_local ? "localhost" : parts[1], -1));
    /* If there is a port, the instance's name is ignored, as in Microsoft's clients. */
    replace(&address->instance, port ? NULL : g_ascii_strdown(parts[2], -1));
    address->port = port || address->instance ? (guint)port : DEFAULT_PORT;
    return true;
}

Address *address_of_server(const char *name)
{
    Address *address = g_new0(Address, 1);
    if (!parse_server(address, name, NULL)) {
        g_autofree char *lower = g_utf8_strdown(name, -1);
        *address =
            (Address){.host = g_uri_escape_string(lower, "()\\", true), .port = DEFAULT_PORT};
    }
    return address;
}

static char *unbracket(const char *name)
{
    Text inner = text_of(name);
    if (!text_take(&inner, "[") || !text_take_last(&inner, "]"))
        return g_strdup(name);
    GString *plain = text_copy(inner);
    g_string_replace(plain, "]]", "]", 0);
    return g_string_free(plain, false);
}

void address_set_table(Address *address, const char *name)
{
    g_auto(GStrv) parts = match("^(\\[(?:[^]]|]])*]|[^.[]+)\\.(.+)$", name);
    replace(&address->schema, parts ? unbracket(parts[1]) : NULL);
    replace(&address->table, unbracket(parts ? parts[2] : name));
}

static bool parse_url(Address *address, const char *url, GError **error)
{
    g_auto(GStrv) parts = match(
        "^" SCHEME "(?:([^/:]*)(?::([^/]*))?@)?([^/@]*)(?:/([^/@?]*)(?:/([^/@?]*))?)?/?$", url);
    if (!parts)
        return fail(error,
                    "an address is written like " SCHEME "USER@HOST:PORT/DATABASE/SCHEMA.TABLE.\n"
                    "  Inside a part, write / as %%2F, @ as %%40 and ? as %%3F.");
    replace(&address->user, unescape(parts[1]));
    replace(&address->password, unescape(parts[2]));
    replace(&address->database, unescape(parts[4]));
    address_set_table(address, parts[5]);
    replace(&address->schema, unescape(address->schema ? address->schema : ""));
    replace(&address->table, unescape(address->table ? address->table : ""));
    g_autofree char *server = unescape(parts[3]);
    return parse_server(address, server, error);
}

/* A value may stand in either kind of quotes or in braces, with the closing one doubled inside. */
static char *unquote(const char *value)
{
    if (!*value || !strchr("\"'{", *value))
        return g_strdup(value);
    char closing = value[strlen(value) - 1];
    GString *plain = g_string_new_len(value + 1, (gssize)strlen(value) - 2);
    g_string_replace(plain, (char[]){closing, closing, '\0'}, (char[]){closing, '\0'}, 0);
    return g_string_free(plain, false);
}

static bool is_among(const char *word, const char *const *words)
{
    return text_find(text_of(word), words) >= 0;
}
#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

static bool parse_connection_string(Address *address, const char *text, GError **error)
{
    bool is_integrated = false;
    for (const char *rest = text; *(rest += strspn(rest, "; \t\r\n"));) {
        g_auto(GStrv) pair = match(
            "^([^=;]+?)\\s*=\\s*(\"(?:[^\"]|\"\")*\"|'(?:[^']|'')*'|{(?:[^}]|}})*}|(?![\"'{])[^;]*?)\\s*(?:;|$)",
            rest);
        if (!pair)
            return fail(error, "it holds neither a " SCHEME " address nor a connection string.");
        rest += strlen(pair[0]);
        g_autofree char *value = unquote(pair[2]);
        if (IS_AMONG(pair[1], "server", "data source", "address", "addr", "network address") &&
            !parse_server(address, value, error))
            return false;
        if (IS_AMONG(pair[1], "database", "initial catalog"))
            replace(&address->database, g_steal_pointer(&value));
        else if (IS_AMONG(pair[1], "user id", "uid", "user"))
            replace(&address->user, g_steal_pointer(&value));
        else if (IS_AMONG(pair[1], "password", "pwd"))
            replace(&address->password, g_steal_pointer(&value));
        else if (IS_AMONG(pair[1], "integrated security", "trusted_connection"))
            is_integrated = IS_AMONG(value, "sspi", "true", "yes");
        else if (IS_AMONG(pair[1], "authentication") &&
                 !IS_AMONG(value, "sql password", "sqlpassword"))
            return fail(
                error,
                "logins through Entra ID are not possible; use a SQL, NTLM or Kerberos login.");
    }
    if (is_integrated)
        replace(&address->user, NULL);
    return address->host || fail(error, "its connection string names no Server or Data Source.");
}

Address *address_parse(const char *argument, GError **error)
{
    g_autoptr(Address) address = g_new0(Address, 1);
    const char *variable = g_str_has_prefix(argument, "env:") ? argument + strlen("env:") : NULL;
    const char *found = variable ? g_getenv(variable) : argument;
    g_autofree char *text = g_strstrip(g_strdup(found ? found : ""));
    bool is_read = false;
    if (!*text || !g_utf8_validate(text, -1, NULL))
        error_set(error,
                  *text ? "the address is not UTF-8." : "that environment variable is not set.");
    else
        is_read = is_address(text) ? parse_url(address, text, error)
                                   : parse_connection_string(address, text, error);
    if (variable)
        g_prefix_error(error, "%s: ", argument);
    return is_read ? g_steal_pointer(&address) : NULL;
}

void address_free(Address *address)
{
    char *texts[] = {address->host,     address->instance, address->user,  address->password,
                     address->database, address->schema,   address->table, address->ca_file};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(address);
}

char *address_server(const Address *address)
{
    GString *name = g_string_new(NULL);
    g_string_printf(name, strchr(address->host, ':') ? "[%s]" : "%s", address->host);
    if (address->instance)
        g_string_append_printf(name, "\\%s", address->instance);
    else if (address->port != DEFAULT_PORT)
        g_string_append_printf(name, ":%u", address->port);
    return g_string_free(name, false);
}

char *address_url(const Address *address, const char *database, const char *schema,
                  const char *table)
{
    g_autofree char *server = address_server(address);
    GString *url = g_string_append(g_string_new(SCHEME), server);
    const char *const parts[] = {database, schema, table};
    for (gsize i = 0; i < G_N_ELEMENTS(parts) && parts[i]; i++) {
        g_autofree char *escaped = g_uri_escape_string(parts[i], " $", true);
        g_autoptr(GString) part = g_string_new(escaped);
        if (i == 1)
            g_string_replace(part, ".", "%2E", 0);
        g_string_append_printf(url, "%c%s", i == 2 ? '.' : '/', part->str);
    }
    return g_string_free(url, false);
}
