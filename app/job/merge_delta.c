#include "merge_delta.h"

#include "base/name.h"
#include "store/settings.h"
#include "store/table_diff.h"
#include "values/temporal.h"

typedef struct {
    const ArrivalRequest *request;
    LoadedTable *tables[SIDE_COUNT];
    /* Of ColumnPair: the key, its guessed numbers again as text, the other new columns, and the
     * carried ones. */
    GArray *pairs;
    Arrivals *arrivals;
    guint guessed_count; /* of those numbers */
    GError *clash;       /* about the first two keys that match only as numbers */
} Sorting;

/* New dates that stayed text are read as the old ones are, which may have needed no day order. */
static bool check_day_order(LoadedTable *table, guint column, ParseSpec spec, GError **error)
{
    if (!type_is_temporal(spec.widest) || spec.format)
        return true;
    table->column_types[column].spec = spec;
    table->is_wanted[column] = true;
    if (!loaded_table_load(table, NULL, error))
        return false;
    const ParsedColumn *reading = table->encoded_columns[column]->parsed;
    bool is_in_doubt = reading->traits & TEMPORAL_ORDER_MATTERS;
    loaded_table_unload(table);
    return !is_in_doubt || fail(error,
                                "the new dates of column %s could be day-first or month-first.\n"
                                "  Add date_order = \"dmy\" or \"mdy\".",
                                table->names[column]);
}

/* The old rows' type holds, since a few new ones may look like anything. But one zero-padded number
 * makes codes of them all, and the user may make them text; though dates in doubt stay text
 * unasked. */
static bool old_type_overrules(ValueType was, const ParseSpec *spec)
{
    ValueType is = spec->widest;
    if (!was || !is || was == is)
        return false;
    if (type_is_temporal(was))
        return !type_is_temporal(is);
    if (is == TYPE_TEXT && spec->is_pinned)
        return false;
    return !type_is_number(was) || (!type_is_number(is) && spec->format != VALUE_FORMAT_CODE);
}

static bool add_pair(const Sorting *sorting, int old, guint new, GError **error)
{
    ColumnPair pair = table_diff_pair(sorting->tables, old, (int)new);
    const ColumnType *was = old == NO_COLUMN ? NULL : &sorting->tables[SIDE_OLD]->column_types[old];
    ColumnType is = sorting->tables[SIDE_NEW]->column_types[new];
    bool is_overruled = was && old_type_overrules(was->spec.widest, &is.spec);
    if (is_overruled) {
        is.spec = was->spec;
        pair.equality = equality_between(was, &is);
    }
    g_array_append_val(sorting->pairs, pair);
    return !is_overruled || check_day_order(sorting->tables[SIDE_NEW], new, is.spec, error);
}

/* By the user, or by a server that declares it. */
static bool has_pinned_type(const LoadedTable *table, guint column)
{
    Sql *sql = &table->session->workbench->sql;
    g_auto(GStrv) options = snapshot_options(sql, table->snapshot);
    g_autoptr(Settings) settings = settings_parse((const char *const *)options, NULL);
    g_autoptr(Rows) columns = snapshot_columns(sql, table->snapshot);
    return (settings && settings_pins_type(settings, table->names[column])) ||
           (column < columns->count && row_has((Row){columns, column}, "declared_type"));
}

/* Part numbers like 1.1 and 1.10 only look like numbers. Where the type of a key column is a guess,
 * the rows that it pairs are also compared by its text, which needs no further pass. */
static void add_guessed_numbers(Sorting *sorting)
{
    for (guint i = 0; i < sorting->request->key->count; i++) {
        ColumnPair pair = g_array_index(sorting->pairs, ColumnPair, i);
        if (!type_is_number(pair.equality.specs[SIDE_OLD].widest) ||
            !type_is_number(pair.equality.specs[SIDE_NEW].widest) ||
            pair.equality.comparison == COMPARE_TEXT ||
            has_pinned_type(sorting->tables[SIDE_NEW], (guint)pair.places[SIDE_NEW]))
            continue;
        ColumnType as_text = {.spec.widest = TYPE_TEXT, .comparison = pair.equality.comparison};
        pair.equality = equality_between(&as_text, &as_text);
        g_array_append_val(sorting->pairs, pair);
        sorting->guessed_count++;
    }
}

static const char *guessed_name(const Sorting *sorting, guint index)
{
    guint pair = sorting->request->key->count + index;
    return sorting->tables[SIDE_NEW]
        ->names[g_array_index(sorting->pairs, ColumnPair, pair).places[SIDE_NEW]];
}

static void note_clash(Sorting *sorting, const RowDifference *difference)
{
    for (guint i = 0; i < sorting->guessed_count && !sorting->clash; i++) {
        guint pair = sorting->request->key->count + i;
        if (!difference->differs[pair])
            continue;
        Text old = cell_text(difference->cells[SIDE_OLD][pair]);
        Text new = cell_text(difference->cells[SIDE_NEW][pair]);
        const char *name = guessed_name(sorting, i);
        error_set(
            &sorting->clash,
            "the key %s is %.*s in row %s of the new load and %.*s in %s, which match only as numbers.\n"
            "  If they are different keys, add type = { %s = \"text\" }. If they are the same, add type = { %s = \"decimal\" }.",
            name, (int)new.length, new.bytes, COUNT_TEXT(difference->rows[SIDE_NEW]),
            (int)old.length, old.bytes, sorting->tables[SIDE_OLD]->snapshot->title, name, name);
    }
}

static bool pair_columns(Sorting *sorting, GError **error)
{
    const LoadedTable *old = sorting->tables[SIDE_OLD];
    const LoadedTable *new = sorting->tables[SIDE_NEW];
    const ColumnList *key = sorting->request->key;
    g_autoptr(GHashTable) old_places = name_index_new((const char *const *)old->names);
    g_autoptr(GHashTable) new_places = name_index_new((const char *const *)new->names);
    for (guint i = 0; i < key->count; i++) {
        const char *name = new->names[key->columns[i]];
        int place = name_index_find(old_places, name);
        if (place < 0)
            return fail(error, "%s has no column %s to be merged by.", old->snapshot->title, name);
        if (!add_pair(sorting, place, key->columns[i], error))
            return false;
    }
    add_guessed_numbers(sorting);
    for (guint i = 0; sorting->request->tables[SIDE_OLD] && i < new->column_count; i++)
        if (!column_list_has(key, i) &&
            !add_pair(sorting, name_index_find(old_places, new->names[i]), i, error))
            return false;
    for (int i = 0; old->names[i]; i++)
        if (name_index_find(new_places, old->names[i]) < 0) {
            ColumnPair pair = table_diff_pair(sorting->tables, i, NO_COLUMN);
            g_array_append_val(sorting->pairs, pair);
            g_array_append_val(sorting->arrivals->carried, i);
        }
    return true;
}

/* A value in a column that the dataset did not have makes no history. */
static bool makes_version(const Sorting *sorting, const bool *differs)
{
    const ColumnList *tracked = sorting->request->tracked;
    for (guint i = 0; tracked && i < sorting->pairs->len; i++) {
        const int *places = g_array_index(sorting->pairs, ColumnPair, i).places;
        if (differs[i] && places[SIDE_OLD] != NO_COLUMN &&
            (!tracked->count || column_list_has(tracked, (guint)places[SIDE_NEW])))
            return true;
    }
    return false;
}

static void note_difference(void *listener, const RowDifference *difference)
{
    Sorting *sorting = listener;
    Arrivals *arrivals = sorting->arrivals;
    if (difference->change != ROW_CHANGED)
        return;
    note_clash(sorting, difference);
    gsize row = difference->rows[SIDE_NEW] - 1;
    bool is_version = makes_version(sorting, difference->differs);
    row_set_put(arrivals->updated, row, true);
    row_set_put(arrivals->versions, row, is_version);
    row_set_put(is_version ? arrivals->closed : arrivals->replaced, difference->rows[SIDE_OLD] - 1,
                true);
    guint count = arrivals->carried->len;
    if (count)
        ((gsize *)arrivals->carried_places.data)[row] =
            row_store_add(&arrivals->carried_cells,
                          difference->cells[SIDE_OLD] + sorting->pairs->len - count, count);
}

static bool check_unique(const Sorting *sorting, KeyError repeats, const char *opening,
                         const char *whose, GError **error)
{
    if (!repeats.count)
        return true;
    g_autofree char *advice =
        sorting->guessed_count
            ? g_strdup_printf(
                  "\n  If keys like 1.1 and 1.10 are different, add type = { %s = \"text\" }.",
                  guessed_name(sorting, 0))
            : g_strdup("");
    return fail(error, "%sthe key repeats in %s row%s of %s, first in row %s.%s", opening,
                COUNT_TEXT(repeats.count), plural(repeats.count), whose,
                COUNT_TEXT(repeats.first_row), advice);
}

static bool check_keys(const Sorting *sorting, const RowCounts *counts, GError **error)
{
    KeyError nulls = counts->null_keys[SIDE_NEW];
    if (nulls.count)
        return fail(error,
                    "the key is null in %s row%s of the new load, first in row %s.\n"
                    "  A condition in where can set those aside.",
                    COUNT_TEXT(nulls.count), plural(nulls.count), COUNT_TEXT(nulls.first_row));
    return check_unique(sorting, counts->repeated_keys[SIDE_NEW], "", "the new load", error) &&
           check_unique(sorting, counts->repeated_keys[SIDE_OLD], sorting->request->old_rows_are,
                        sorting->tables[SIDE_OLD]->snapshot->title, error) &&
           (!sorting->clash || fail(error, "%s", sorting->clash->message));
}

Arrivals *arrivals_new(const ArrivalRequest *request, GError **error)
{
    LoadedTable *new = request->tables[SIDE_NEW];
    /* A first load has its keys checked against none of its own rows. */
    LoadedTable *old = request->tables[SIDE_OLD] ? request->tables[SIDE_OLD] : new;
    gsize row_count = new->snapshot->row_count;
    g_autofree RowSet *none = row_set_new(row_count);
    g_autoptr(Arrivals) arrivals = g_new(Arrivals, 1);
    *arrivals = (Arrivals){
        .inserted = row_set_new(row_count),
        .updated = row_set_new(row_count),
        .versions = row_set_new(row_count),
        .replaced = row_set_new(old->snapshot->row_count),
        .closed = row_set_new(old->snapshot->row_count),
        .carried = g_array_new(false, false, sizeof(int)),
        .carried_cells.bytes.budget = new->session->budget,
        .carried_places.budget = new->session->budget,
    };
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(ColumnPair));
    Sorting sorting = {request, {old, new}, pairs, .arrivals = arrivals};
    if (!pair_columns(&sorting, error))
        return NULL;
    if (arrivals->carried->len)
        buffer_reserve_sequential(&arrivals->carried_places, sizeof(gsize) * row_count);
    RowDiff diff = {
        .columns = (const ColumnPair *)pairs->data,
        .column_count = pairs->len,
        .key_count = request->key->count,
        .uncompared_count = arrivals->carried->len,
        .scopes = {old == new ? none : request->rows[SIDE_OLD], request->rows[SIDE_NEW]},
        .needs_unique_keys = true,
        .on_difference = note_difference,
        .listener = &sorting,
    };
    RowCounts counts = {.added_rows = arrivals->inserted};
    bool ok = table_diff_run(sorting.tables, diff, &counts, error) &&
              check_keys(&sorting, &counts, error);
    g_clear_error(&sorting.clash);
    if (!ok)
        return NULL;
    /* The merged rows are profiled next, which has more use for the memory. */
    if (budget_would_miss(new->session->budget, arrivals->carried_cells.used))
        buffer_spill(&arrivals->carried_cells.bytes);
    return g_steal_pointer(&arrivals);
}

void arrivals_free(Arrivals *arrivals)
{
    RowSet *sets[] = {arrivals->inserted, arrivals->updated, arrivals->versions, arrivals->replaced,
                      arrivals->closed};
    for (gsize i = 0; i < G_N_ELEMENTS(sets); i++)
        g_free(sets[i]);
    g_array_unref(arrivals->carried);
    buffer_clear(&arrivals->carried_cells.bytes);
    buffer_clear(&arrivals->carried_places);
    g_free(arrivals);
}
