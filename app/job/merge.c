/* The merged snapshot is the old rows that stay, followed by the new rows that are needed. Without
 * history, a changed row replaces the old row with its key. With history, the old row is closed and
 * the changed row is added as its next version. Cells are copied as raw text, and never
 * reformatted. */
#include "merge.h"

#include "base/name.h"
#include "merge_delta.h"
#include "store/reports.h"
#include "table/value_test.h"
#include "values/temporal.h"

struct Merge {
    const Step *step;
    LoadedTable *tables[SIDE_COUNT];
    const char *as_of;
    char audit_id[24];
    int old_places[MERGE_COLUMN_COUNT]; /* among the old columns; -1 for none */
    int places[MERGE_COLUMN_COUNT];     /* among the result's columns; -1 for none */
    MergeDelta *delta;
    Cell *carried; /* a buffer for one row's carried cells */
    RowSet *kept[SIDE_COUNT];
    guint64 next_surrogate;
};

static int place_in(const LoadedTable *table, const char *name)
{
    return table && name ? name_find(name, (const char *const *)table->names) : -1;
}

/* Finds the columns of these names among the new ones. */
static ColumnList *find_named(const Merge *merge, const char *const *names, GError **error)
{
    const LoadedTable *table = merge->tables[SIDE_NEW];
    g_autofree ColumnList *columns = column_list_with_capacity(g_strv_length((GStrv)names));
    for (int i = 0; names[i]; i++) {
        int place =
            snapshot_find_column(&table->session->workbench->sql, table->snapshot, names[i], error);
        if (place < 0)
            return NULL;
        columns->columns[columns->count++] = (guint)place;
    }
    return g_steal_pointer(&columns);
}

static bool find_own_columns(Merge *merge, GError **error)
{
    for (MergeColumn own = 0; own < MERGE_COLUMN_COUNT; own++) {
        const char *name = merge->step->load.merge_columns[own];
        if (place_in(merge->tables[SIDE_NEW], name) >= 0)
            return fail(error, "the new rows have a column %s, which the merge is to keep itself.",
                        name);
        merge->old_places[own] = place_in(merge->tables[SIDE_OLD], name);
    }
    return true;
}

static bool find_delta(Merge *merge, const RowSet *rows, GError **error)
{
    g_autofree ColumnList *key = find_named(merge, merge->step->load.key, error);
    g_autofree ColumnList *tracked =
        key ? find_named(merge, merge->step->load.tracked, error) : NULL;
    if (!tracked || !find_own_columns(merge, error))
        return false;
    LoadedTable *old = merge->tables[SIDE_OLD];
    int end = merge->old_places[MERGE_ROW_END];
    g_autofree RowSet *current = NULL;
    if (end >= 0) {
        old->is_wanted[end] = true;
        if (!loaded_table_load(old, NULL, error))
            return false;
        current = encoded_column_null_rows(old->encoded_columns[end]);
        loaded_table_unload(old);
    }
    MergeDeltaRequest request = {
        {old, merge->tables[SIDE_NEW]},
        {current, rows},
        key,
        .tracked = merge->step->load.merge_columns[MERGE_ROW_END] ? tracked : NULL,
        .old_rows_are = current ? "among the current rows, " : "without history, "};
    return (merge->delta = merge_delta_new(&request, error));
}

static Rows *read_old_statistics(const Merge *merge, MergeColumn own)
{
    const LoadedTable *old = merge->tables[SIDE_OLD];
    return report_columns(&old->session->workbench->sql, old->snapshot,
                          (guint)merge->old_places[own] + 1);
}

static bool continue_surrogates(Merge *merge, GError **error)
{
    g_autoptr(Rows) statistics = read_old_statistics(merge, MERGE_SURROGATE);
    Row column = {statistics, 0};
    gint64 highest = 0;
    if (!statistics->count || row_integer(column, "row_count") == row_integer(column, "null_count"))
        return true;
    if (!text_equal(row_text(column, "type"), text_of("integer")) ||
        row_integer(column, "misfit_count") ||
        !g_ascii_string_to_signed(row_string(column, "max_value"), 10, G_MININT64, G_MAXINT64 / 2,
                                  &highest, NULL))
        return fail(error,
                    "column %s of %s does not hold whole numbers, so it is not a surrogate key.",
                    row_string(column, "column_name"), merge->tables[SIDE_OLD]->snapshot->title);
    merge->next_surrogate = (guint64)MAX(highest, 0) + 1;
    return true;
}

static bool check_date(const Merge *merge, GError **error)
{
    g_autoptr(Rows) statistics = read_old_statistics(merge, MERGE_ROW_START);
    Temporal latest;
    Temporal now;
    return !row_set_count(merge->kept[SIDE_NEW]) || !statistics->count ||
           !temporal_parse(row_text((Row){statistics, 0}, "max_value"), ORDER_DMY, &latest) ||
           !temporal_parse(text_of(merge->as_of), ORDER_DMY, &now) || now.ticks >= latest.ticks ||
           fail(error, "its history cannot go back to %s, since %s has later rows.", merge->as_of,
                merge->tables[SIDE_OLD]->snapshot->title);
}

Merge *merge_new(const Step *step, guint64 audit_id, LoadedTable *old, LoadedTable *new,
                 const RowSet *rows, LoadCounts *counts, GError **error)
{
    g_autoptr(Merge) merge = g_new(Merge, 1);
    *merge = (Merge){step, {old, new}, step->load.as_of, .next_surrogate = 1};
    g_snprintf(merge->audit_id, sizeof merge->audit_id, "%" G_GUINT64_FORMAT, audit_id);
    if (!find_delta(merge, rows, error))
        return NULL;
    const MergeDelta *delta = merge->delta;
    counts->inserted = (gint64)row_set_count(delta->inserted);
    counts->updated = (gint64)row_set_count(delta->updated);
    merge->carried = g_new(Cell, delta->carried->len);
    merge->kept[SIDE_OLD] = row_set_new_full(delta->replaced->row_count);
    row_set_apply(merge->kept[SIDE_OLD], SET_SUBTRACT, delta->replaced);
    merge->kept[SIDE_NEW] = row_set_copy(delta->inserted);
    row_set_apply(merge->kept[SIDE_NEW], SET_UNION, delta->updated);
    return (merge->old_places[MERGE_SURROGATE] < 0 || continue_surrogates(merge, error)) &&
                   (merge->old_places[MERGE_ROW_START] < 0 || check_date(merge, error))
               ? g_steal_pointer(&merge)
               : NULL;
}

void merge_free(Merge *merge)
{
    g_clear_pointer(&merge->delta, merge_delta_free);
    g_free(merge->carried);
    g_free(merge->kept[SIDE_OLD]);
    g_free(merge->kept[SIDE_NEW]);
    g_free(merge);
}

/* Sets one of the merge's own columns in the batch's last row. NULL makes it null. */
static void set_own(const Merge *merge, Batch *batch, MergeColumn own, const char *text)
{
    if (merge->places[own] >= 0)
        batch_column(batch, (guint)merge->places[own])[batch->row_count - 1] =
            text ? batch_copy(batch, text_of(text), true) : (Cell){0};
}

/* Gives a row its surrogate key. An old row lacks one if the job did not ask for one then. */
static void number_if_missing(Merge *merge, Batch *batch)
{
    char digits[24];
    int place = merge->places[MERGE_SURROGATE];
    if (place < 0 || batch_column(batch, (guint)place)[batch->row_count - 1].text)
        return;
    g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, merge->next_surrogate++);
    set_own(merge, batch, MERGE_SURROGATE, digits);
}

static void amend_old(void *context, Batch *batch, gsize row)
{
    Merge *merge = context;
    number_if_missing(merge, batch);
    if (row_set_has(merge->delta->closed, row)) {
        set_own(merge, batch, MERGE_ROW_END, merge->as_of);
        set_own(merge, batch, MERGE_UPDATED_BY, merge->audit_id);
    }
}

/* Copies the old row's cells in the columns that the new rows lack. Those columns keep their places
 * in the result. */
static void carry_over(const Merge *merge, Batch *batch, gsize row)
{
    const GArray *columns = merge->delta->carried;
    const Cell *cells = merge_delta_carried(merge->delta, row, merge->carried);
    for (guint i = 0; i < columns->len; i++)
        if (cells[i].text)
            batch_column(batch, (guint)g_array_index(columns, int, i))[batch->row_count - 1] =
                batch_copy(batch, cell_text(cells[i]), true);
}

static void amend_new(void *context, Batch *batch, gsize row)
{
    Merge *merge = context;
    const MergeDelta *delta = merge->delta;
    bool is_updated = row_set_has(delta->updated, row);
    if (is_updated && delta->carried->len)
        carry_over(merge, batch, row);
    bool is_overwriting = is_updated && !row_set_has(delta->versions, row);
    set_own(merge, batch, MERGE_UPDATED_BY, is_overwriting ? merge->audit_id : NULL);
    if (!is_overwriting) {
        set_own(merge, batch, MERGE_SURROGATE, NULL);
        set_own(merge, batch, MERGE_ROW_START, merge->as_of);
        set_own(merge, batch, MERGE_INSERTED_BY, merge->audit_id);
    }
    number_if_missing(merge, batch);
}

void merge_lay_out(Merge *merge, const char *const *columns, UnionInput *old, UnionInput *new)
{
    for (MergeColumn own = 0; own < MERGE_COLUMN_COUNT; own++) {
        const char *name = merge->step->load.merge_columns[own];
        merge->places[own] = name ? name_find(name, columns) : -1;
    }
    *old = (UnionInput){old->sql, old->snapshot, merge->kept[SIDE_OLD], amend_old, merge};
    *new = (UnionInput){new->sql, new->snapshot, merge->kept[SIDE_NEW], amend_new, merge};
}
