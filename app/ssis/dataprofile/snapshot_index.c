/* A snapshot of a server's table is indexed by the table's name as well as by its dataset's. Each
 * name is indexed by all its endings after a dot, so "sales.dbo.orders" and the sheet "book.orders"
 * are both found under "orders". */
#include "snapshot_index.h"

#include "base/name.h"

/* The names are in the form of name_key. */
typedef struct {
    const Snapshot *snapshot;
    char *dataset;
    char *database; /* empty for a file */
    char *table;    /* with its schema; empty for a file */
    char *parent;   /* the folder or the database of its source */
} IndexedSnapshot;

struct SnapshotIndex {
    GPtrArray *entries;
    GHashTable *endings; /* arrays of IndexedSnapshot, by each ending of a name */
};

static void entry_free(void *data)
{
    IndexedSnapshot *entry = data;
    g_free(entry->dataset);
    g_free(entry->database);
    g_free(entry->table);
    g_free(entry->parent);
    g_free(entry);
}

static void add_endings(SnapshotIndex *index, const char *name, IndexedSnapshot *entry)
{
    for (const char *ending = name; *ending; ending += *ending == '.') {
        GPtrArray *entries = g_hash_table_lookup(index->endings, ending);
        if (!entries)
            g_hash_table_insert(index->endings, (void *)ending, entries = g_ptr_array_new());
        if (!entries->len || entries->pdata[entries->len - 1] != entry)
            g_ptr_array_add(entries, entry);
        ending += strcspn(ending, ".");
    }
}

SnapshotIndex *snapshot_index_new(Sql *sql, const GPtrArray *snapshots)
{
    SnapshotIndex *index = g_new(SnapshotIndex, 1);
    *index = (SnapshotIndex){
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
        IndexedSnapshot *entry = g_new(IndexedSnapshot, 1);
        *entry = (IndexedSnapshot){snapshot, name_key(snapshot->dataset),
                                   name_key(row_text(row, "database_name").bytes),
                                   name_key(row_text(row, "table_name").bytes),
                                   g_path_get_dirname(row_text(row, "source").bytes)};
        g_ptr_array_add(index->entries, entry);
        add_endings(index, entry->dataset, entry);
        add_endings(index, entry->table, entry);
    }
    return index;
}

void snapshot_index_free(SnapshotIndex *index)
{
    g_hash_table_unref(index->endings);
    g_ptr_array_unref(index->entries);
    g_free(index);
}

static bool ends_with_name(const char *name, const char *ending)
{
    Text rest = text_of(name);
    return text_take_last(&rest, ending) && (!rest.length || text_take_last(&rest, "."));
}

/* Scores how well a snapshot fits a table, from 0 for another schema up to 4. The database only
 * breaks ties, so that requests also run on a copy of their database. */
static int rate(const IndexedSnapshot *entry, const RequestSide *side, const char *table)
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

static GPtrArray *find_entries(const SnapshotIndex *index, const RequestSide *side)
{
    g_autofree char *table = name_key(side->table);
    const GPtrArray *named = g_hash_table_lookup(index->endings, table);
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

GPtrArray *snapshot_index_find(const SnapshotIndex *index, const RequestSide *side)
{
    GPtrArray *found = find_entries(index, side);
    for (guint i = 0; i < found->len; i++)
        found->pdata[i] = (void *)((const IndexedSnapshot *)found->pdata[i])->snapshot;
    return found;
}

const Snapshot *snapshot_index_find_beside(const SnapshotIndex *index, const RequestSide *side,
                                           const Snapshot *beside)
{
    g_autoptr(GPtrArray) found = find_entries(index, side);
    const char *parent = NULL;
    for (guint i = 0; found->len > 1 && i < index->entries->len; i++) {
        const IndexedSnapshot *entry = index->entries->pdata[i];
        parent = entry->snapshot == beside ? entry->parent : parent;
    }
    const IndexedSnapshot *best = NULL;
    for (guint i = 0; i < found->len && !(best && best->snapshot == beside); i++) {
        const IndexedSnapshot *entry = found->pdata[i];
        best = !best || g_strcmp0(entry->parent, parent) == 0 ? entry : best;
    }
    return best ? best->snapshot : NULL;
}
