#include "server_tables.h"

#include "base/name.h"
#include "importers/mssql/tsql.h"

enum {
    MAX_RETRIES = 3,
    PAUSE_MICROSECONDS = 100000, /* each wait is four times the last */
    PAUSES_FOR_A_WAKING = 40,    /* a database that Azure has paused takes about a minute */
};

bool should_retry(const Session *session, const char *title, GError **fault, guint *tries)
{
    bool is_unavailable = g_error_matches(*fault, ASSAY_ERROR, ASSAY_ERROR_UNAVAILABLE);
    if (!(is_unavailable || g_error_matches(*fault, ASSAY_ERROR, ASSAY_ERROR_TRANSIENT)) ||
        *tries == MAX_RETRIES)
        return false;
    session_notice(session, "%s%s%s Trying again.", title ? title : "", title ? ": " : "",
                   (*fault)->message);
    g_clear_error(fault);
    guint pauses = (is_unavailable ? PAUSES_FOR_A_WAKING : 1) << 2 * (*tries)++;
    while (pauses-- && !session_is_cancelled(session))
        g_usleep(PAUSE_MICROSECONDS);
    return true;
}

static bool glob_matches(const char *glob, const char *name)
{
    g_autofree char *pattern = name_key(glob);
    g_autofree char *key = name_key(name);
    return g_pattern_match_simple(pattern, key);
}

/* A glob is held against as many of the name's parts as it has itself. */
static bool any_matches(GStrv globs, const char *database, const ServerTable *table)
{
    for (int i = 0; globs[i]; i++) {
        const char *dot = strchr(globs[i], '.');
        g_autofree char *short_name = g_strjoin(".", table->schema, table->name, NULL);
        g_autofree char *full_name = g_strjoin(".", database, short_name, NULL);
        if (glob_matches(globs[i],
                         !dot ? table->name : (strchr(dot + 1, '.') ? full_name : short_name)))
            return true;
    }
    return false;
}

/* The glob's first part, if it has three. */
static char *database_part(const char *glob)
{
    const char *dot = strchr(glob, '.');
    return dot && strchr(dot + 1, '.') ? g_strndup(glob, (gsize)(dot - glob)) : NULL;
}

/* One that is not wanted is not visited, so it does no harm by being offline. */
static bool may_be_wanted(const ServerScope *scope, const char *database)
{
    for (int i = 0; scope->excludes[i]; i++) {
        g_autofree char *part = database_part(scope->excludes[i]);
        if (part && g_str_equal(scope->excludes[i] + strlen(part), ".*.*") &&
            glob_matches(part, database))
            return false;
    }
    for (int i = 0; scope->includes[i]; i++) {
        g_autofree char *part = database_part(scope->includes[i]);
        if (!part || glob_matches(part, database))
            return true;
    }
    return !scope->includes[0];
}

typedef struct {
    const Session *session;
    const Address *address;
    const ServerScope *scope;
    Survey *survey;
    GHashTable *asked; /* from name_index_new; or NULL */
} Surveyor;

static bool is_of_wanted_kind(const Surveyor *surveyor, const ServerTable *table)
{
    if (!surveyor->asked)
        return surveyor->scope->takes_views || !table->is_view;
    g_autofree char *name = g_strjoin(".", table->schema, table->name, NULL);
    return name_index_find(surveyor->asked, name) >= 0 ||
           name_index_find(surveyor->asked, table->name) >= 0;
}

static void choose(const Surveyor *surveyor, const SurveyedDatabase *database,
                   const ServerTable *table)
{
    const ServerScope *scope = surveyor->scope;
    Survey *survey = surveyor->survey;
    bool is_unknown = table->row_count < 0 && !table->is_view;
    if (scope->max_rows && (is_unknown || table->row_count > (gint64)scope->max_rows)) {
        session_notice(surveyor->session,
                       "%s.%s.%s was passed over for --max-rows: the catalog lists %s rows.",
                       database->inventory->database, table->schema, table->name,
                       is_unknown ? "no count of its" : COUNT_TEXT((guint64)table->row_count));
        survey->too_big_count++;
        return;
    }
    double share = scope->sample && table->row_count > 0
                       ? MIN((double)scope->sample / (double)table->row_count, 1)
                       : 1;
    survey->byte_count += (guint64)(share * (double)table->byte_count);
    survey->table_count++;
    g_ptr_array_add(database->tables, (void *)table);
}

static Inventory *list_tables(const Surveyor *surveyor, const char *database, GError **error)
{
    Connection **connection = &surveyor->survey->connection;
    Inventory *inventory = NULL;
    guint tries = 0;
    do {
        g_clear_pointer(connection, connection_close);
        *connection =
            connection_open(surveyor->session->budget, surveyor->address, database, error);
        inventory = *connection ? inventory_take(*connection, error) : NULL;
    } while (!inventory && should_retry(surveyor->session, database, error, &tries));
    if (!inventory)
        g_clear_pointer(connection, connection_close);
    return inventory;
}

static bool add_database(const Surveyor *surveyor, const char *name, GError **error)
{
    const Address *address = surveyor->address;
    const ServerScope *scope = surveyor->scope;
    SurveyedDatabase database = {list_tables(surveyor, name, error), NULL};
    const Inventory *inventory = database.inventory;
    if (!inventory)
        return false;
    database.tables = g_ptr_array_new();
    g_array_append_val(surveyor->survey->databases, database);
    if (address->table) {
        const ServerTable *table =
            inventory_find(inventory, address->schema, address->table, error);
        if (table)
            choose(surveyor, &database, table);
        return table;
    }
    if (!inventory->may_read_all)
        session_notice(
            surveyor->session,
            "%s: this login is not in db_datareader, so tables that it may not see are missing without a word.",
            inventory->database);
    for (guint i = 0; i < inventory->tables->len; i++) {
        const ServerTable *table = inventory->tables->pdata[i];
        if (is_of_wanted_kind(surveyor, table) &&
            !any_matches(scope->excludes, inventory->database, table) &&
            (!scope->includes[0] || any_matches(scope->includes, inventory->database, table)))
            choose(surveyor, &database, table);
    }
    return true;
}

static GPtrArray *list_databases(const Surveyor *surveyor, GError **error)
{
    GPtrArray *rows = NULL;
    guint tries = 0;
    do {
        g_autoptr(Connection) connection =
            connection_open(surveyor->session->budget, surveyor->address, NULL, error);
        rows = connection ? connection_ask(connection, TSQL_DATABASES, error) : NULL;
    } while (!rows && should_retry(surveyor->session, NULL, error, &tries));
    return rows;
}

static bool add_all_databases(const Surveyor *surveyor, GError **error)
{
    const Progress *progress = &surveyor->session->progress;
    g_autoptr(GPtrArray) rows = list_databases(surveyor, error);
    for (guint i = 0; rows && i < rows->len && session_check(surveyor->session, error); i++) {
        GStrv row = rows->pdata[i];
        GError *fault = NULL;
        progress->report(progress->context,
                         (Advance){"listing databases", (double)i / rows->len, 0});
        if (!may_be_wanted(surveyor->scope, row[0]))
            continue;
        if (g_strcmp0(row[1], "ONLINE") != 0)
            error_set(&fault, "the database is %s.", row[1]);
        else
            add_database(surveyor, row[0], &fault);
        error_locate(&fault, row[0]);
        if (fault)
            g_ptr_array_add(surveyor->survey->failures, fault);
    }
    return !*error && session_check(surveyor->session, error);
}

static void clear_database(void *item)
{
    inventory_free(((SurveyedDatabase *)item)->inventory);
    g_ptr_array_unref(((SurveyedDatabase *)item)->tables);
}

Survey *survey_take(const Session *session, const Address *address, const ServerScope *scope,
                    GError **error)
{
    g_autoptr(Survey) survey = g_new0(Survey, 1);
    survey->databases = g_array_new(false, false, sizeof(SurveyedDatabase));
    g_array_set_clear_func(survey->databases, clear_database);
    survey->failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    g_autoptr(GHashTable) asked =
        scope->asked ? name_index_new((const char *const *)scope->asked) : NULL;
    Surveyor surveyor = {session, address, scope, survey, asked};
    if (!(address->database || address->table ? add_database(&surveyor, address->database, error)
                                              : add_all_databases(&surveyor, error)))
        return NULL;
    if (survey->table_count || survey->too_big_count || survey->failures->len)
        return g_steal_pointer(&survey);
    if (scope->includes[0] || scope->excludes[0])
        error_set(error, "no table is left by --include and --exclude.");
    else
        error_set(error, "there is no table that this login can see%s.",
                  asked ? ", and that a request names" : "");
    return NULL;
}

void survey_free(Survey *survey)
{
    g_array_unref(survey->databases);
    g_ptr_array_unref(survey->failures);
    g_clear_pointer(&survey->connection, connection_close);
    g_free(survey);
}
