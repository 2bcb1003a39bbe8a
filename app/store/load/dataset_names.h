/* What a load's dataset and label are called. */
#pragma once

#include "importers/catalog.h"
#include "importers/mssql/address.h"
#include "store/snapshot.h"

typedef struct {
    char *dataset;
    char *label;       /* may be NULL */
    bool is_from_date; /* a date that ended the file's name became the label */
} Naming;

/* `as` and `label` are the user's, or NULL. */
bool naming_choose(Naming *naming, const Item *item, const char *as, const char *label,
                   GError **error);
/* Fails for a name or a label that is reserved. The other function includes this. */
bool naming_check(const Naming *naming, GError **error);

void naming_clear(Naming *naming);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Naming, naming_clear)

/* "database.schema.table". Where the database's name is in use for another server's, this server's
 * name goes in front; where it is that of a table whose name differs only in case, a number
 * follows. */
char *naming_for_table(Sql *sql, const Address *address, const char *database, const char *schema,
                       const char *table);

/* For each of the first `old_count` loads, the one among the rest that is of the same table, or
 * NULL. What all names of a side begin with, like their database's, need not agree. */
GPtrArray *naming_pair(const GPtrArray *loads, guint old_count);
