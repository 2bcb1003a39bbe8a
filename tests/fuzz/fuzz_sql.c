/* The input is SQL. It is parsed, translated, and run on two small tables. The parser must accept
 * every SELECT that SQLite accepts. */
#include "drain.h"

#include "sql/functions.h"
#include "sql/parser.h"
#include "sql/translate.h"

enum {
    MAX_VALUE_LENGTH = 20000,
    MAX_STEPS = 2000,
};

typedef struct {
    const char *name;
    ValueType type;
} Column;

static const Column PEOPLE[] = {
    {"id", TYPE_INTEGER},    {"name", TYPE_TEXT},    {"team", TYPE_INTEGER}, {"boss", TYPE_BOOLEAN},
    {"price", TYPE_DECIMAL}, {"wide", TYPE_DECIMAL}, {"ratio", TYPE_FLOAT},  {"day", TYPE_DATE},
    {"at", TYPE_DATETIME},   {"end", TYPE_TIME},     {NULL, TYPE_EMPTY}};
static const Column TEAMS[] = {
    {"team", TYPE_INTEGER}, {"title", TYPE_TEXT}, {"id", TYPE_INTEGER}, {NULL, TYPE_EMPTY}};

static const char TABLES[] =
    "CREATE TABLE p (id, name, team, boss, price, wide, ratio, day, at, end);"
    "INSERT INTO p VALUES (1, 'Ann', 10, 0, 1.1, '-3.14159265358979323846264338327950288419716', 1e-9,"
    " '2027-01-01', '2027-01-01 09:30:00.25', '09:30:00'),"
    " (9223372036854775807, '007', NULL, 'maybe', 'n.a.', 7, 9e999, '2027-02-30', NULL, NULL);"
    "CREATE TABLE teams (team, title, id); INSERT INTO teams VALUES (10, 'Ops', 7), (20, '1,5', 8)";

static SqlTable *find_table(void *tree, const char *schema, const char *name, GError **error)
{
    (void)schema;
    bool is_people = g_ascii_strcasecmp(name, "p") == 0;
    if (!is_people && g_ascii_strcasecmp(name, "teams") != 0) {
        error_set(error, "no such table.");
        return NULL;
    }
    SqlTable *table = SQL_TREE_NEW(tree, SqlTable);
    *table = (SqlTable){is_people ? "main.p r" : "main.teams r",
                        sql_tree_keep(tree, g_new(SqlColumn, G_N_ELEMENTS(PEOPLE))),
                        .row_number = {table, SQL_ROW_NUMBER_NAME, TYPE_INTEGER, .is_hidden = true,
                                       .sql = "r.rowid"}};
    for (const Column *column = is_people ? PEOPLE : TEAMS; column->name; column++)
        table->columns[table->column_count++] =
            (SqlColumn){table,
                        column->name,
                        column->type,
                        .sql = sql_tree_format(tree, "r.\"%w\"", column->name),
                        .may_be_long = g_str_equal(column->name, "wide"),
                        .may_be_invalid = column->type != TYPE_TEXT && is_people};
    return table;
}

static bool is_invalid_value(void *tree, const SqlColumn *column, const char *text)
{
    (void)tree, (void)column;
    return g_str_equal(text, "maybe");
}

static bool is_text_by_accident(void *tree, const SqlColumn *column)
{
    (void)tree;
    return g_str_equal(column->name, "name");
}

static int allow_reading(void *unused, int action, const char *first, const char *second,
                         const char *database, const char *view)
{
    (void)unused, (void)first, (void)second, (void)database, (void)view;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
                   action == SQLITE_FUNCTION
               ? SQLITE_OK
               : SQLITE_DENY;
}

static int stop(void *unused)
{
    (void)unused;
    return true;
}

static sqlite3 *open_tables(void)
{
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    functions_register(db);
    g_assert_cmpint(sqlite3_exec(db, TABLES, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_VALUE_LENGTH);
    sqlite3_set_authorizer(db, allow_reading, NULL);
    sqlite3_progress_handler(db, MAX_STEPS, stop, NULL);
    return db;
}

/* SQLite also takes parameters of Tcl, like #a, $a::b and $a(b), which assay has no use for. */
static bool sqlite_accepts(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    sqlite3_prepare_v2(db, sql, -1, &statement, &rest);
    bool is_accepted =
        statement && !*rest && !strpbrk(sql, "#$@:") && g_utf8_validate(sql, -1, NULL);
    sqlite3_finalize(statement);
    return is_accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static sqlite3 *db;
    db = db ? db : open_tables();
    g_autofree char *sql = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) names = sql_list_tables(sql, &error);
    if (!names && sqlite_accepts(db, sql))
        g_error("SQLite accepts this, and the parser says: %s", error->message);

    g_autoptr(SqlTree) owner = sql_tree_new();
    SqlCatalog catalog = {find_table, is_invalid_value, is_text_by_accident, owner};
    g_autoptr(GArray) types = g_array_new(false, false, sizeof(ResultType));
    g_autoptr(GError) why = NULL;
    g_autofree char *translated = sql_translate(sql, &catalog, types, &why);
    sqlite3_stmt *statement = NULL;
    if (translated)
        sqlite3_prepare_v2(db, translated, -1, &statement, NULL);
    if (statement && types->len && !sqlite3_stmt_isexplain(statement))
        g_assert_cmpint(sqlite3_column_count(statement), ==, types->len);
    while (statement && sqlite3_step(statement) == SQLITE_ROW)
        continue;
    sqlite3_finalize(statement);
    return 0;
}
