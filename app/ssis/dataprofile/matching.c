/* A server's table goes by its own name as well as by its dataset's. A dataset's name is cut at
 * each dot, so that "sales.dbo.orders" and the sheet "book.orders" are both found under "orders".
 */
#include "matching.h"

#include "base/name.h"

/* Its names are keys. */
typedef struct {
    const Snapshot *snapshot;
    char *dataset;
    char *database; /* empty for a file, like the next */
    char *table;    /* with its schema */
    char *place;    /* its source, less the last step */
} Entry;

struct Roster {
    GPtrArray *entries;
    GHashTable *endings; /* arrays of Entry, by each end of a name that follows a dot */
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->dataset);
    g_free(entry->database);
    g_free(entry->table);
    g_free(entry->place);
    g_free(entry);
}

static void add_endings(Roster *roster, const char *name, Entry *entry)
{
    for (const char *ending = name; *ending; ending += *ending == '.') {
        GPtrArray *entries = g_hash_table_lookup(roster->endings, ending);
        if (!entries)
            g_hash_table_insert(roster->endings, (void *)ending, entries = g_ptr_array_new());
        if (!entries->len || entries->pdata[entries->len - 1] != entry)
            g_ptr_array_add(entries, entry);
        ending += strcspn(ending, ".");
    }
}

Roster *roster_new(Sql *sql, const GPtrArray *snapshots)
{
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){
        g_ptr_array_new_with_free_func(entry_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (guint i = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        g_autoptr(Rows) found = sql_rows(
            sql,
            "SELECT database_name, coalesce(s.table_name, schema_name || '.' || i.table_name) AS table_name, source"
            " FROM assay_snapshot s LEFT JOIN assay_imported_table i ON snapshot_id = id WHERE id = ?",
            SQL_VALUES(sql_int(snapshot->id)));
        if (!found->count)
            continue;
        Row row = {found, 0};
        Entry *entry = g_new(Entry, 1);
        *entry = (Entry){snapshot, name_key(snapshot->dataset),
                         name_key(row_text(row, "database_name").bytes),
                         name_key(row_text(row, "table_name").bytes),
                         g_path_get_dirname(row_text(row, "source").bytes)};
        g_ptr_array_add(roster->entries, entry);
        add_endings(roster, entry->dataset, entry);
        add_endings(roster, entry->table, entry);
    }
    return roster;
}

void roster_free(Roster *roster)
{
    g_hash_table_unref(roster->endings);
    g_ptr_array_unref(roster->entries);
    g_free(roster);
}

static bool ends_with_name(const char *name, const char *ending)
{
    Text rest = text_of(name);
    return text_take_last(&rest, ending) && (!rest.length || text_take_last(&rest, "."));
}

/* 0 for a table of another schema. The database only decides among tables of one name, so that
 * requests run on a copy of theirs too. */
static int rate(const Entry *entry, const RequestSide *side, const char *table)
{
    g_autofree char *schema = name_key(side->schema ? side->schema : "dbo");
    g_autofree char *database = name_key(side->database ? side->database : "");
    g_autofree char *qualified = g_strjoin(".", schema, table, NULL);
    g_autofree char *full = g_strjoin(".", database, qualified, NULL);
    bool is_of_database = *database && (g_str_equal(entry->database, database) ||
                                        ends_with_name(entry->dataset, full));
    if (g_str_equal(entry->table, qualified) || ends_with_name(entry->dataset, qualified))
        return 3 + is_of_database;
    if (g_str_equal(entry->dataset, table))
        return 2;
    return !*entry->table || !side->schema;
}

static GPtrArray *find_entries(const Roster *roster, const RequestSide *side)
{
    g_autofree char *table = name_key(side->table);
    const GPtrArray *named = g_hash_table_lookup(roster->endings, table);
    GPtrArray *best = g_ptr_array_new();
    int best_rating = 1;
    for (guint i = 0; named && i < named->len; i++) {
        int rating = rate(named->pdata[i], side, table);
        if (rating > best_rating)
            g_ptr_array_set_size(best, 0);
        if (rating >= best_rating)
            g_ptr_array_add(best, named->pdata[i]);
        best_rating = MAX(rating, best_rating);
    }
    return best;
}

GPtrArray *roster_find(const Roster *roster, const RequestSide *side)
{
    GPtrArray *found = find_entries(roster, side);
    for (guint i = 0; i < found->len; i++)
        found->pdata[i] = (void *)((const Entry *)found->pdata[i])->snapshot;
    return found;
}

const Snapshot *roster_find_beside(const Roster *roster, const RequestSide *side,
                                   const Snapshot *beside)
{
    g_autoptr(GPtrArray) found = find_entries(roster, side);
    const char *place = NULL;
    for (guint i = 0; found->len > 1 && i < roster->entries->len; i++) {
        const Entry *entry = roster->entries->pdata[i];
        place = entry->snapshot == beside ? entry->place : place;
    }
    const Entry *best = NULL;
    for (guint i = 0; i < found->len && !(best && best->snapshot == beside); i++) {
        const Entry *entry = found->pdata[i];
        best = !best || g_strcmp0(entry->place, place) == 0 ? entry : best;
    }
    return best ? best->snapshot : NULL;
}
