/* Where a SQL Server is and how to log in, from a URL or a connection string. */
#pragma once

#include "base/error.h"

typedef enum {
    PROTECTION_VERIFIED,
    PROTECTION_ENCRYPTED, /* but to whoever answers */
    PROTECTION_NONE,
} Protection;

/* All but the host may be missing. */
typedef struct {
    char *host; /* in lower case */
    char *instance;
    guint port;
    char *user; /* NULL for Kerberos; with a backslash for NTLM */
    char *password;
    char *database;
    char *schema;
    char *table;
    Protection protection;
    char *ca_file;
} Address;

/* Whether an argument is like "mssql://..." or "env:NAME". */
bool is_address(const char *argument);

/* Whether any argument is like a URL or a connection string with a password in it. */
bool address_shows_password(const char *argument);

/* No message repeats any of the text, since a password could be anywhere in a mistyped one. */
Address *address_parse(const char *argument, GError **error);
void address_free(Address *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, address_free)

/* For a server that is only named, as in a connection string. Any name will do. */
Address *address_of_server(const char *name);

/* From "table", "schema.table" or "[a.b].[c]". */
void address_set_table(Address *address, const char *name);

/* Like "db1", "db1:1444" or "db1\sales". */
char *address_server(const Address *address);

/* A URL without the login. It ends before the first of these parts that is NULL. */
char *address_url(const Address *address, const char *database, const char *schema,
                  const char *table);
