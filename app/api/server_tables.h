/* Which tables an address and the user's choices come to, before any row is read. */
#pragma once

#include "importers/mssql/server_catalog.h"
#include "store/session.h"

typedef struct {
    GStrv includes; /* globs for TABLE, SCHEMA.TABLE or DATABASE.SCHEMA.TABLE, like the next */
    GStrv excludes;
    GStrv asked; /* the only tables and views to take, as SCHEMA.TABLE or TABLE; or NULL */
    bool takes_views;
    bool skips_empty;
    guint64 max_rows; /* 0 for no limit, like the next */
    guint64 sample;
} ServerScope;

typedef struct {
    Inventory *inventory;
    GPtrArray *tables; /* the chosen ones among its ServerTables */
} SurveyedDatabase;

typedef struct {
    GArray *databases;   /* of SurveyedDatabase */
    GPtrArray *failures; /* of GError, for each database that could not be listed */
    guint table_count;
    guint too_big_count;
    guint64 byte_count;     /* that the server keeps the rows to be read in */
    Connection *connection; /* to the last database, for whoever wants to take it; or NULL */
} Survey;

Survey *survey_take(const Session *session, const Address *address, const ServerScope *scope,
                    GError **error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* After a failure: whether to try again, which it has then waited for. `tries` starts at 0. */
bool should_retry(const Session *session, const char *title, GError **fault, guint *tries);
