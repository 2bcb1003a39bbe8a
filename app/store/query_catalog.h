/* Describes the workbench's tables and snapshots to the translator, for one statement. */
#pragma once

#include "profile/parsed_column.h"
#include "settings.h"
#include "snapshot.h"
#include "sql/sql_catalog.h"

typedef struct {
    SqlCatalog catalog;
    Sql *sql;
    GPtrArray *tables; /* of SqlTable: one for each time that the statement names one, in order */
} QueryCatalog;

QueryCatalog *query_catalog_new(Sql *sql);
void query_catalog_free(QueryCatalog *catalog);

/* Call this after the translation. It gives a notice for each column whose invalid values the
 * statement leaves out, but only once on a connection. */
void query_catalog_tell(const QueryCatalog *catalog,
                        void (*on_notice)(void *listener, const char *text), void *listener);

/* Fails if a key column was only inferred to be decimal, and has a cell like 1.10. That may be a
 * part number, which SQL could not tell from 1.1. */
bool query_catalog_check_key(const QueryCatalog *catalog, const SqlColumn *column, GError **error);

/* Makes the dataset's name stand for this snapshot, and NAME@baseline for its baseline, in all
 * later queries on this connection. */
void query_catalog_bind_names(Sql *sql, const Snapshot *snapshot);

/* Returns how a stored column's cells were parsed. The row must have column_name, type, convention,
 * unit and declared_type. The settings are those of its snapshot. */
ParseSpec query_catalog_parse_spec(Row column, const Settings *settings);

/* Whether the most common values of a profiled column are mostly numbers or dates. */
bool query_catalog_looks_typed(Sql *sql, guint64 snapshot_id, guint position);
