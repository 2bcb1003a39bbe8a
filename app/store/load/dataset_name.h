/* Chooses the name of a new snapshot's dataset, and the snapshot's label. */
#pragma once

#include "importers/input_table.h"
#include "importers/mssql/address.h"
#include "store/snapshot.h"

typedef struct {
    char *dataset;
    char *label;       /* may be NULL */
    bool is_from_date; /* a date at the end of the file's name became the label */
} DatasetName;

/* `as` and `label` are the user's choices, or NULL. Fails as dataset_name_check does. */
bool dataset_name_choose(DatasetName *name, const InputTable *item, const char *as,
                         const char *label, GError **error);
void dataset_name_clear(DatasetName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DatasetName, dataset_name_clear)

/* Fails for a name or a label that is reserved. The label may be NULL. */
bool dataset_name_check(const char *dataset, const char *label, GError **error);

/* Names a server's table "database.schema.table". If another server's database has that name, this
 * server's name goes in front. If the name belongs to a table that differs only in case, a number
 * follows it. */
char *dataset_name_for_table(Sql *sql, const Address *address, const char *database,
                             const char *schema, const char *table);

/* Pairs the tables of two folders or databases. For each of the first `old_count` Snapshots, the
 * result has the one among the rest that is of the same table, or NULL. A prefix that all names of
 * one side have, such as their database's name, need not match. */
GPtrArray *dataset_name_pair(const GPtrArray *snapshots, guint old_count);
