/* All the T-SQL that assay sends. Every name in it is quoted. */
#pragma once

#include "server_catalog.h"

extern const char TSQL_SETTINGS[];

/* The catalog. Each query's comment in tsql.c lists its columns. */
extern const char TSQL_DATABASES[], TSQL_DATABASE[], TSQL_ISOLATION[], TSQL_TABLES[], TSQL_SIZES[],
    TSQL_COLUMNS[], TSQL_MASKS[], TSQL_KEYS[];

/* The second returns whether the transaction is still open. */
extern const char TSQL_BEGIN_SNAPSHOT[], TSQL_IS_IN_TRANSACTION[];

/* Whether a column's text can be fetched as the bytes of its UTF-16. */
bool tsql_is_text(const ServerColumn *column);

/* A sql_variant is followed by the name of its type. `sample` is 0 for all rows. */
char *tsql_select(const ServerTable *table, guint64 sample, bool takes_text_as_bytes);

/* Returns a row if the table has one. */
char *tsql_probe(const ServerTable *table);

/* The logs of SSIS. The first returns an id, or a null, for each of the catalog's statistics,
 * sysssislog and sysdtslog90. The second reads the statistics. */
extern const char TSQL_FIND_LOGS[], TSQL_LOG_STATISTICS[];

/* All of a table or a view that the catalog need not list. */
char *tsql_select_all(const char *schema, const char *name);

/* Publishing. Rows are bulk-copied as text into a temporary table, and the server converts them. */

#define TSQL_STAGE "#assay_stage"

extern const char TSQL_BEGIN_WRITING[], TSQL_COMMIT[];

typedef struct {
    const char *schema;
    const char *name;
    const char *const *columns; /* ended by NULL */
    const char *const *types;   /* NULL for one that is staged, but not inserted */
    bool sets_identity;
} TargetTable;

/* For each column that it has: name, type, whether it is the identity, whether the server fills it,
 * and its scale. */
char *tsql_describe(const TargetTable *table);
char *tsql_create_if_missing(const TargetTable *table);
char *tsql_create_stage(guint column_count);

/* Both drop the stage. The second takes one column, which holds values of the table's first. */
char *tsql_insert_staged(const TargetTable *table);
char *tsql_delete_staged(const TargetTable *table);

char *tsql_truncate(const TargetTable *table);

/* For the table that records what was published: `ledger` has a table's name and a load's id. */
char *tsql_find_entry(const TargetTable *ledger, const char *table, const char *load);
char *tsql_add_entry(const TargetTable *ledger, const char *table, const char *load, bool replaces);
