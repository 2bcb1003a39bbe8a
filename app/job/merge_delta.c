/* The rows are paired by diff/rows, as for `diff --key`. This file decides how each pair of columns
 * is compared, sorts the differences into sets of rows, and checks the keys. */
#include "merge_delta.h"

#include "base/name.h"
#include "store/table_diff.h"
#include "values/temporal.h"

typedef struct {
    const MergeDeltaRequest *request;
    LoadedTable *tables[SIDE_COUNT];
    /* Of ColumnPair. First comes the key. Then come the key's columns that were guessed to be
     * numbers, compared as text. The other new columns and the carried ones follow. */
    GArray *pairs;
    MergeDelta *delta;
    guint guessed_count; /* of the key columns that were guessed to be numbers */
    GError *conflict;    /* about the first two keys that match only as numbers */
} DeltaBuilder;

/* New dates that stayed text are read as the old ones were. The old ones may have needed no date
 * order, and this fails if the new ones do. */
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

/* Whether the new rows are read with the old rows' type. Usually they are, since a few new values
 * may look like anything. There are two exceptions. One number with a leading zero makes the whole
 * column codes, and the user may set the column to text. Dates are always read as dates, because
 * ambiguous ones stay text without the user asking for it. */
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

static bool add_pair(const DeltaBuilder *builder, int old, guint new, GError **error)
{
    ColumnPair pair = table_diff_pair(builder->tables, old, (int)new);
    const ColumnType *was = old == NO_COLUMN ? NULL : &builder->tables[SIDE_OLD]->column_types[old];
    ColumnType is = builder->tables[SIDE_NEW]->column_types[new];
    bool is_overruled = was && old_type_overrules(was->spec.widest, &is.spec);
    if (is_overruled) {
        is.spec = was->spec;
        pair.equality = equality_between(was, &is);
    }
    g_array_append_val(builder->pairs, pair);
    return !is_overruled || check_day_order(builder->tables[SIDE_NEW], new, is.spec, error);
}

/* Part numbers like 1.1 and 1.10 only look like numbers. Where the type of a key column is a guess,
 * the rows that it pairs are also compared by its text, which needs no further pass. */
static void add_guessed_numbers(DeltaBuilder *builder)
{
    for (guint i = 0; i < builder->request->key->count; i++) {
        ColumnPair pair = g_array_index(builder->pairs, ColumnPair, i);
        if (!type_is_number(pair.equality.specs[SIDE_OLD].widest) ||
            !type_is_number(pair.equality.specs[SIDE_NEW].widest) ||
            pair.equality.comparison == COMPARE_TEXT ||
            builder->tables[SIDE_NEW]->column_types[pair.places[SIDE_NEW]].spec.is_pinned)
            continue;
        ColumnType as_text = {.spec.widest = TYPE_TEXT, .comparison = pair.equality.comparison};
        pair.equality = equality_between(&as_text, &as_text);
        g_array_append_val(builder->pairs, pair);
        builder->guessed_count++;
    }
}

static const char *guessed_name(const DeltaBuilder *builder, guint index)
{
    guint pair = builder->request->key->count + index;
    return builder->tables[SIDE_NEW]
        ->names[g_array_index(builder->pairs, ColumnPair, pair).places[SIDE_NEW]];
}

static void note_conflict(DeltaBuilder *builder, const RowDifference *difference)
{
    for (guint i = 0; i < builder->guessed_count && !builder->conflict; i++) {
        guint pair = builder->request->key->count + i;
        if (!difference->differs[pair])
            continue;
        Text old = cell_text(difference->cells[SIDE_OLD][pair]);
        Text new = cell_text(difference->cells[SIDE_NEW][pair]);
        const char *name = guessed_name(builder, i);
        error_set(
            &builder->conflict,
            "the key %s is %.*s in row %s of the new load and %.*s in %s, which match only as numbers.\n"
            "  If they are different keys, add type = { %s = \"text\" }. If they are the same, add type = { %s = \"decimal\" }.",
            name, (int)new.length, new.bytes, COUNT_TEXT(difference->rows[SIDE_NEW]),
            (int)old.length, old.bytes, builder->tables[SIDE_OLD]->snapshot->title, name, name);
    }
}

static bool pair_columns(DeltaBuilder *builder, GError **error)
{
    const LoadedTable *old = builder->tables[SIDE_OLD];
    const LoadedTable *new = builder->tables[SIDE_NEW];
    const ColumnList *key = builder->request->key;
    g_autoptr(GHashTable) old_places = name_index_new((const char *const *)old->names);
    g_autoptr(GHashTable) new_places = name_index_new((const char *const *)new->names);
    for (guint i = 0; i < key->count; i++) {
        const char *name = new->names[key->columns[i]];
        int place = name_index_find(old_places, name);
        if (place < 0)
            return fail(error, "%s has no column %s to be merged by.", old->snapshot->title, name);
        if (!add_pair(builder, place, key->columns[i], error))
            return false;
    }
    add_guessed_numbers(builder);
    for (guint i = 0; builder->request->tables[SIDE_OLD] && i < new->column_count; i++)
        if (!column_list_has(key, i) &&
            !add_pair(builder, name_index_find(old_places, new->names[i]), i, error))
            return false;
    for (int i = 0; old->names[i]; i++)
        if (name_index_find(new_places, old->names[i]) < 0) {
            ColumnPair pair = table_diff_pair(builder->tables, i, NO_COLUMN);
            g_array_append_val(builder->pairs, pair);
            g_array_append_val(builder->delta->carried, i);
        }
    return true;
}

/* A value in a column that the dataset did not have makes no history. */
static bool makes_version(const DeltaBuilder *builder, const bool *differs)
{
    const ColumnList *tracked = builder->request->tracked;
    for (guint i = 0; tracked && i < builder->pairs->len; i++) {
        const int *places = g_array_index(builder->pairs, ColumnPair, i).places;
        if (differs[i] && places[SIDE_OLD] != NO_COLUMN &&
            (!tracked->count || column_list_has(tracked, (guint)places[SIDE_NEW])))
            return true;
    }
    return false;
}

static void note_difference(void *listener, const RowDifference *difference)
{
    DeltaBuilder *builder = listener;
    MergeDelta *delta = builder->delta;
    if (difference->change != ROW_CHANGED)
        return;
    note_conflict(builder, difference);
    gsize row = difference->rows[SIDE_NEW] - 1;
    bool is_version = makes_version(builder, difference->differs);
    row_set_put(delta->updated, row, true);
    row_set_put(delta->versions, row, is_version);
    row_set_put(is_version ? delta->closed : delta->replaced, difference->rows[SIDE_OLD] - 1, true);
    guint count = delta->carried->len;
    if (count)
        ((gsize *)delta->carried_places.data)[row] =
            row_store_add(&delta->carried_cells,
                          difference->cells[SIDE_OLD] + builder->pairs->len - count, count);
}

static bool check_unique(const DeltaBuilder *builder, KeyError repeats, const char *opening,
                         const char *whose, GError **error)
{
    if (!repeats.count)
        return true;
    g_autofree char *advice =
        builder->guessed_count
            ? g_strdup_printf(
                  "\n  If keys like 1.1 and 1.10 are different, add type = { %s = \"text\" }.",
                  guessed_name(builder, 0))
            : g_strdup("");
    return fail(error, "%sthe key repeats in %s row%s of %s, first in row %s.%s", opening,
                COUNT_TEXT(repeats.count), plural(repeats.count), whose,
                COUNT_TEXT(repeats.first_row), advice);
}

static bool check_keys(const DeltaBuilder *builder, const RowCounts *counts, GError **error)
{
    KeyError nulls = counts->null_keys[SIDE_NEW];
    if (nulls.count)
        return fail(error,
                    "the key is null in %s row%s of the new load, first in row %s.\n"
                    "  A condition in where can filter those out.",
                    COUNT_TEXT(nulls.count), plural(nulls.count), COUNT_TEXT(nulls.first_row));
    return check_unique(builder, counts->repeated_keys[SIDE_NEW], "", "the new load", error) &&
           check_unique(builder, counts->repeated_keys[SIDE_OLD], builder->request->old_rows_are,
                        builder->tables[SIDE_OLD]->snapshot->title, error) &&
           (!builder->conflict || fail(error, "%s", builder->conflict->message));
}

MergeDelta *merge_delta_new(const MergeDeltaRequest *request, GError **error)
{
    LoadedTable *new = request->tables[SIDE_NEW];
    /* A first load is compared with an empty set of its own rows, which checks its keys. */
    LoadedTable *old = request->tables[SIDE_OLD] ? request->tables[SIDE_OLD] : new;
    gsize row_count = new->snapshot->row_count;
    g_autofree RowSet *none = row_set_new(row_count);
    g_autoptr(MergeDelta) delta = g_new(MergeDelta, 1);
    *delta = (MergeDelta){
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
    DeltaBuilder builder = {request, {old, new}, pairs, .delta = delta};
    if (!pair_columns(&builder, error))
        return NULL;
    if (delta->carried->len)
        buffer_reserve_sequential(&delta->carried_places, sizeof(gsize) * row_count);
    RowDiff diff = {
        .columns = (const ColumnPair *)pairs->data,
        .column_count = pairs->len,
        .key_count = request->key->count,
        .uncompared_count = delta->carried->len,
        .scopes = {old == new ? none : request->rows[SIDE_OLD], request->rows[SIDE_NEW]},
        .needs_unique_keys = true,
        .on_difference = note_difference,
        .listener = &builder,
    };
    RowCounts counts = {.added_rows = delta->inserted};
    bool ok = table_diff_run(builder.tables, diff, &counts, error) &&
              check_keys(&builder, &counts, error);
    g_clear_error(&builder.conflict);
    if (!ok)
        return NULL;
    /* The merged rows are profiled next, which has more use for the memory. */
    if (budget_prefers_file(new->session->budget, delta->carried_cells.used))
        buffer_spill(&delta->carried_cells.bytes);
    return g_steal_pointer(&delta);
}

void merge_delta_free(MergeDelta *delta)
{
    RowSet *sets[] = {delta->inserted, delta->updated, delta->versions, delta->replaced,
                      delta->closed};
    for (gsize i = 0; i < G_N_ELEMENTS(sets); i++)
        g_free(sets[i]);
    g_array_unref(delta->carried);
    buffer_clear(&delta->carried_cells.bytes);
    buffer_clear(&delta->carried_places);
    g_free(delta);
}
