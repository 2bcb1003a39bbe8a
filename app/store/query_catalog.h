/* Describes the workbench's tables and snapshots to the translator, for one statement. */
#pragma once

#include "profile/parsed_column.h"
#include "settings.h"
#include "snapshot.h"
#include "sql/catalog.h"

typedef struct {
    SqlCatalog catalog;
    Sql *sql;
    GPtrArray *tables; /* of SqlTable: one for each time that the statement names one, in order */
} QueryCatalog;

QueryCatalog *query_catalog_new(Sql *sql);
void query_catalog_free(QueryCatalog *catalog);

/* After the translation, gives a notice for each column whose invalid values the statement leaves
 * out. None is given twice on one connection. */
void query_catalog_tell(const QueryCatalog *catalog,
                        void (*on_notice)(void *listener, const char *text), void *listener);

/* Fails if a snapshot's column is a decimal only by guess, and has a cell like 1.10. That may be a
 * part number, which SQL cannot tell from 1.1. */
bool query_catalog_check_key(const QueryCatalog *catalog, const SqlColumn *column, GError **error);

/* For this connection, lets the dataset's name stand for this snapshot, and NAME@baseline for its
 * baseline. */
void query_bind_names(Sql *sql, const Snapshot *snapshot);

/* How a stored column's cells were read. The row has its column_name, type, convention, unit and
 * declared_type, and the settings are its snapshot's. */
ParseSpec stored_parse_spec(Row column, const Settings *settings);

/* Whether a profiled column's commonest values are mostly numbers or dates. */
bool column_looks_typed(Sql *sql, guint64 snapshot_id, guint position);
