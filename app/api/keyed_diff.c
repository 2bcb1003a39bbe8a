#include "keyed_diff.h"

#include "base/name.h"
#include "discover.h"
#include "store/table_cache.h"
#include "store/table_diff.h"
#include "values/decimal.h"

typedef struct {
    const KeyedRequest *request;
    LoadedTable *tables[SIDE_COUNT];
    GArray *pairs;    /* of ColumnPair */
    GPtrArray *names; /* of the same, borrowed */
} Keyed;

static GStrv stored_primary_key(Sql *sql, const Snapshot *snapshot)
{
    g_autoptr(Rows) keys =
        sql_rows(sql, "SELECT columns FROM assay_primary_key WHERE snapshot_id = ?",
                 SQL_VALUES(sql_int(snapshot->id)));
    return keys->count ? sql_json_strings(sql, row_string((Row){keys, 0}, "columns")) : NULL;
}

/* A column that is plainly the key spares a search. The old load goes first, as the new may have
 * lost it. */
static GStrv find_key(const Session *session, const LoadedTable *old, const LoadedTable *new,
                      GError **error)
{
    Sql *sql = &session->workbench->sql;
    GStrv key = stored_primary_key(sql, old->snapshot);
    if (key || (key = stored_primary_key(sql, new->snapshot)))
        return key;
    const LoadedTable *table = old->snapshot->row_count ? old : new;
    TableFacts *facts = table_cache_read_facts(table, 1);
    int plain = score_find_obvious_key(facts);
    table_facts_free(facts);
    if (plain >= 0)
        return g_strdupv((char *[]){table->names[plain], NULL});
    g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
    g_ptr_array_add(snapshots, table->snapshot);
    DiscoveryScope scope = DEFAULT_DISCOVERY_SCOPE;
    scope.finds[DISCOVER_DEPENDENCIES] = scope.finds[DISCOVER_INCLUSIONS] = false;
    bool was_sought =
        sql_run(sql, "SELECT count(*) FROM assay_search WHERE snapshot_id = ? AND kind = 'keys'",
                SQL_VALUES(sql_int(table->snapshot->id)));
    if (!was_sought && !discover(session, snapshots, &scope, error))
        return NULL;
    if (!(key = stored_primary_key(sql, table->snapshot)))
        error_set(
            error,
            "%s has no likely primary key.\n  Name the columns, like --key a,b; assay discover lists keys.",
            table->snapshot->title);
    return key;
}

static void add_pair(Keyed *keyed, int old, int new)
{
    ColumnPair pair = table_diff_pair(keyed->tables, old, new);
    g_array_append_val(keyed->pairs, pair);
    g_ptr_array_add(keyed->names, keyed->tables[SIDE_NEW]->names[new]);
}

static bool pair_columns(Keyed *keyed, const char *const *key, const DiffSettings *terms,
                         GError **error)
{
    const LoadedTable *old = keyed->tables[SIDE_OLD];
    const LoadedTable *new = keyed->tables[SIDE_NEW];
    Sql *sql = &new->session->workbench->sql;
    for (int i = 0; key[i]; i++) {
        int ours = snapshot_find_column(sql, new->snapshot, key[i], error);
        int theirs = ours < 0 ? -1 : snapshot_find_column(sql, old->snapshot, key[i], error);
        if (theirs < 0)
            return false;
        add_pair(keyed, theirs, ours);
    }
    g_autoptr(GHashTable) old_places = name_index_new((const char *const *)old->names);
    g_autoptr(GHashTable) key_places = name_index_new(key);
    for (guint i = 0; i < new->column_count; i++) {
        int place = name_index_find(old_places, new->names[i]);
        if (place >= 0 && name_index_find(key_places, new->names[i]) < 0 &&
            name_index_find(terms->ignored, new->names[i]) < 0)
            add_pair(keyed, place, (int)i);
    }
    g_ptr_array_add(keyed->names, NULL);
    return true;
}

static void state_counts(const Keyed *keyed, const RowCounts *counts, GPtrArray *changes)
{
    static const char *const words[] = {
        [ROW_ADDED] = "added", [ROW_REMOVED] = "removed", [ROW_CHANGED] = "changed"};
    for (RowChange change = 0; change < ROW_UNCHANGED; change++)
        changes_add(changes, CHANGE_ROWS_ADDED + change, NULL, counts->rows[change],
                    NO_CHANGE_VALUE, change_number((double)counts->rows[change]), "%s row%s %s",
                    COUNT_TEXT(counts->rows[change]), plural(counts->rows[change]), words[change]);
    for (guint i = 0; i < keyed->pairs->len; i++) {
        guint64 count = counts->changed_cells[i];
        if (count)
            changes_add(changes, CHANGE_CELLS_CHANGED, keyed->names->pdata[i], true,
                        NO_CHANGE_VALUE, change_number((double)count), "changed in %s row%s",
                        COUNT_TEXT(count), plural(count));
    }
}

static bool compare_rows(const Keyed *keyed, guint key_count, RowCounts *counts, GError **error)
{
    Text amount = text_of(keyed->request->tolerance ? keyed->request->tolerance : "0");
    bool is_share = text_take_last(&amount, "%");
    g_autofree char *given =
        memchr(amount.bytes, ',', amount.length) ? NULL : decimal_from_text(amount);
    if (!given || *given == '-')
        return fail(error, "--tolerance %s: must be a number like 0.01, or a share like 0.5%%.",
                    keyed->request->tolerance);
    g_autofree char *tolerance = decimal_multiply(given, is_share ? "0.01" : "1");
    RowDiff diff = {
        .columns = (const ColumnPair *)keyed->pairs->data,
        .column_count = keyed->pairs->len,
        .key_count = key_count,
        .tolerance = keyed->request->tolerance ? tolerance : NULL,
        .is_tolerance_relative = is_share,
        .on_difference = keyed->request->on_difference,
        .listener = keyed->request->listener,
        .max_reported = keyed->request->max_reported,
    };
    keyed->request->on_columns(keyed->request->listener, (const char *const *)keyed->names->pdata,
                               key_count);
    return table_diff_run(keyed->tables, diff, counts, error);
}

bool keyed_diff(const Session *session, const Snapshot *before, const Snapshot *after,
                const DiffSettings *terms, const KeyedRequest *request, KeyedResult *result,
                GPtrArray *changes, GError **error)
{
    g_autoptr(LoadedTable) old = loaded_table_new(session, before->id, error);
    g_autoptr(LoadedTable) new = old ? loaded_table_new(session, after->id, error) : NULL;
    if (!new || !snapshot_check_whole(before, error) || !snapshot_check_whole(after, error))
        return false;
    const char *const *names = (const char *const *)new->names;
    bool is_auto = g_str_equal(request->key, "auto") && name_find("auto", names) < 0;
    result->key =
        is_auto ? find_key(session, old, new, error) : name_split_list(request->key, names);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(ColumnPair));
    g_autoptr(GPtrArray) pair_names = g_ptr_array_new();
    Keyed keyed = {request, {old, new}, pairs, pair_names};
    if (!result->key || !pair_columns(&keyed, (const char *const *)result->key, terms, error))
        return false;
    g_autofree guint64 *changed_cells = g_new0(guint64, pairs->len);
    RowCounts counts = {.changed_cells = changed_cells};
    if (!compare_rows(&keyed, g_strv_length(result->key), &counts, error))
        return false;
    state_counts(&keyed, &counts, changes);
    result->counts = counts;
    result->counts.changed_cells = NULL;
    return true;
}
