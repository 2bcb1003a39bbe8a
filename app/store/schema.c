/* What a format holds is read off the text of its migrations. Running them on an empty database
 * would take longer than most commands do, since SQLite rereads the schema for each added column.
 */
#include "schema.h"

#include "base/name.h"
#include "stored_sql.h"

/* Made from schema/ by the Makefile: the migration to each format, and then NULL. */
extern const char *const SCHEMA_MIGRATIONS[];

int schema_latest_format(void)
{
    return (int)g_strv_length((GStrv)SCHEMA_MIGRATIONS);
}

/* As SQLite does it. */
static char *with_column(const char *create, const char *column)
{
    const char *place = stored_sql_end_of_columns(create);
    return g_strdup_printf("%.*s, %s%s", (int)(place - create), create, column, place);
}

/* A migration names what it changes in its third word. Others only change rows. */
static void apply(GHashTable *objects, const char *statement)
{
    enum {
        VERB,
        KIND,
        NAME,
        REST,
        PARTS
    };
    g_auto(GStrv) parts = g_strsplit_set(statement, " \n", PARTS);
    Text rest = text_of(g_strv_length(parts) == PARTS ? parts[REST] : "");
    if (g_str_equal(parts[VERB], "CREATE"))
        g_hash_table_insert(objects, g_strdup(parts[NAME]), g_strdup(statement));
    else if (g_str_equal(parts[VERB], "DROP"))
        g_hash_table_remove(objects, parts[NAME]);
    else if (text_take(&rest, "ADD COLUMN "))
        g_hash_table_insert(objects, g_strdup(parts[NAME]),
                            with_column(g_hash_table_lookup(objects, parts[NAME]), rest.bytes));
}

/* Each one's CREATE statement, by its name. */
static GHashTable *objects_of_format(int format)
{
    GHashTable *objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = 0; i < format; i++)
        for (const char *script = SCHEMA_MIGRATIONS[i]; *script;) {
            g_autofree char *statement = stored_sql_take_statement(&script);
            if (*statement)
                apply(objects, statement);
        }
    return objects;
}

static int compare_creation(const void *a, const void *b)
{
    int order = g_str_has_prefix(b, "CREATE TABLE") - g_str_has_prefix(a, "CREATE TABLE");
    return order ? order : strcmp(a, b);
}

static void create_latest(Sql *sql)
{
    g_autoptr(GHashTable) objects = objects_of_format(schema_latest_format());
    g_autoptr(GList) statements = g_list_sort(g_hash_table_get_values(objects), compare_creation);
    for (const GList *statement = statements; statement; statement = statement->next)
        sql_script(sql, "%s", (const char *)statement->data);
}

void schema_upgrade(Sql *sql, int format)
{
    if (!format)
        create_latest(sql);
    for (; format && format < schema_latest_format(); format++)
        sql_script(sql, "%s", SCHEMA_MIGRATIONS[format]);
    sql_script(sql, "PRAGMA user_version = %d", schema_latest_format());
}

static bool is_reserved(const char *name)
{
    return g_ascii_strncasecmp(name, "assay_", strlen("assay_")) == 0 || strchr(name, '@');
}

/* For what no migration makes. Triggers never fire, and another program's own tables and views are
 * reached only by SQL that names them. */
static bool is_harmless(const char *type, const char *table, const char *create)
{
    return g_str_equal(type, "trigger") || !is_reserved(table) || !*create ||
           (!g_str_equal(type, "view") && stored_sql_is_plain(create));
}

static const char *text_at(sqlite3_stmt *statement, int column)
{
    return value_text(sqlite3_column_value(statement, column)).bytes;
}

static void refuse(Sql *sql, const char *type, const char *name)
{
    sql_note_damage(sql, "its %s %s is not as assay makes it, and might run anything", type, name);
}

/* Takes the object off the list of those expected, and adds a view that is no typed view to those
 * of other programs. */
static void verify_object(Sql *sql, sqlite3_stmt *row, GHashTable *expected, GPtrArray *other_views)
{
    const char *type = text_at(row, 0);
    const char *name = text_at(row, 1);
    const char *create = text_at(row, 3);
    const char *wanted = g_hash_table_lookup(expected, name);
    if (wanted ? !stored_sql_is_same(create, wanted) : !is_harmless(type, text_at(row, 2), create))
        refuse(sql, type, name);
    else if (!wanted && g_str_equal(type, "view") && !stored_sql_is_typed_view(create))
        g_ptr_array_add(other_views, g_strdup(name));
    g_hash_table_remove(expected, name);
}

static bool names_dataset(Sql *sql, const char *name)
{
    g_autofree char *key = name_key(name);
    return sql_run(sql, "SELECT 1 FROM assay_dataset WHERE name_key = ? OR name = ? COLLATE NOCASE",
                   SQL_VALUES(sql_text(key), sql_text(name)));
}

void schema_verify(Sql *sql, int format)
{
    g_autoptr(GHashTable) expected = objects_of_format(format);
    g_autoptr(GPtrArray) other_views = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(sqlite3_stmt) row = NULL;
    /* SQLite refuses a row whose first three do not agree with its statement. */
    int status = sqlite3_prepare_v2(
        sql->db, "SELECT lower(type), name, tbl_name, sql FROM sqlite_schema", -1, &row, NULL);
    while (sql_note(sql, status) && (status = sqlite3_step(row)) != SQLITE_DONE)
        if (status == SQLITE_ROW)
            verify_object(sql, row, expected, other_views);
    g_autofree void **missing = g_hash_table_get_keys_as_array(expected, NULL);
    if (missing[0])
        sql_note_damage(sql, "%s is missing", (const char *)missing[0]);
    for (guint i = 0; i < other_views->len; i++)
        if (names_dataset(sql, other_views->pdata[i]))
            sql_note_damage(
                sql,
                "its view %s is not as assay makes it, but has a dataset's name. If you added it, drop it",
                (const char *)other_views->pdata[i]);
}
