/* A changed row takes the place of the current one with its key, or with history closes that and
 * follows it. No cell is ever spelled anew. */
#include "merge.h"

#include "base/name.h"
#include "merge_delta.h"
#include "store/reports.h"
#include "table/value_test.h"
#include "values/temporal.h"

typedef enum {
    OWN_SURROGATE,
    OWN_START,
    OWN_END,
    OWN_INSERTED_BY,
    OWN_UPDATED_BY,
    OWN_COUNT,
} OwnColumn;

/* The fields of a step that name them. */
static const char *const OWN_FIELDS[] = {"surrogate", "row_start", "row_end", "inserted_by",
                                         "updated_by"};

struct Merge {
    const Step *step;
    LoadedTable *tables[SIDE_COUNT];
    const char *as_of;
    char audit_id[24];
    int old_places[OWN_COUNT]; /* -1 for none, like the next */
    int places[OWN_COUNT];     /* among the result's columns */
    Arrivals *arrivals;
    Cell *carried; /* room for one row's */
    RowSet *kept[SIDE_COUNT];
    guint64 next_surrogate;
};

GStrv merge_own_columns(const Step *step)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (OwnColumn own = 0; own < OWN_COUNT; own++)
        if (step_get(step, OWN_FIELDS[own]))
            g_strv_builder_add(names, step_get(step, OWN_FIELDS[own]));
    return g_strv_builder_end(names);
}

static int place_in(const LoadedTable *table, const char *name)
{
    return table && name ? name_find(name, (const char *const *)table->names) : -1;
}

/* In the new load. */
static ColumnList *find_named(const Merge *merge, const char *field, GError **error)
{
    const LoadedTable *table = merge->tables[SIDE_NEW];
    g_auto(GStrv) names = step_get_all(merge->step, field);
    g_autofree ColumnList *columns = column_list_with_capacity(g_strv_length(names));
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
    for (OwnColumn own = 0; own < OWN_COUNT; own++) {
        const char *name = step_get(merge->step, OWN_FIELDS[own]);
        if (place_in(merge->tables[SIDE_NEW], name) >= 0)
            return fail(error, "the new rows have a column %s, which the merge is to keep itself.",
                        name);
        merge->old_places[own] = place_in(merge->tables[SIDE_OLD], name);
    }
    return true;
}

static bool find_arrivals(Merge *merge, const RowSet *rows, GError **error)
{
    g_autofree ColumnList *key = find_named(merge, "key", error);
    g_autofree ColumnList *tracked = key ? find_named(merge, "tracked", error) : NULL;
    if (!tracked || !find_own_columns(merge, error))
        return false;
    LoadedTable *old = merge->tables[SIDE_OLD];
    int end = merge->old_places[OWN_END];
    g_autofree RowSet *current = NULL;
    if (end >= 0) {
        old->is_wanted[end] = true;
        if (!loaded_table_load(old, NULL, error))
            return false;
        current = encoded_column_null_rows(old->encoded_columns[end]);
        loaded_table_unload(old);
    }
    ArrivalRequest request = {
        {old, merge->tables[SIDE_NEW]},
        {current, rows},
        key,
        .tracked = step_get(merge->step, OWN_FIELDS[OWN_END]) ? tracked : NULL,
        .old_rows_are = current ? "among the current rows, " : "without history, "};
    return (merge->arrivals = arrivals_new(&request, error));
}

static Rows *old_figures(const Merge *merge, OwnColumn own)
{
    const LoadedTable *old = merge->tables[SIDE_OLD];
    return report_columns(&old->session->workbench->sql, old->snapshot,
                          (guint)merge->old_places[own] + 1);
}

static bool continue_surrogates(Merge *merge, GError **error)
{
    g_autoptr(Rows) figures = old_figures(merge, OWN_SURROGATE);
    Row column = {figures, 0};
    gint64 most = 0;
    if (!figures->count || row_count(column, "row_count") == row_count(column, "null_count"))
        return true;
    if (!text_equal(row_text(column, "type"), text_of("integer")) ||
        row_count(column, "misfit_count") ||
        !g_ascii_string_to_signed(row_string(column, "max_value"), 10, G_MININT64, G_MAXINT64 / 2,
                                  &most, NULL))
        return fail(error,
                    "column %s of %s does not hold whole numbers, so it is no surrogate key.",
                    row_string(column, "column_name"), merge->tables[SIDE_OLD]->snapshot->title);
    merge->next_surrogate = (guint64)MAX(most, 0) + 1;
    return true;
}

static bool check_date(const Merge *merge, GError **error)
{
    g_autoptr(Rows) figures = old_figures(merge, OWN_START);
    Temporal latest;
    Temporal now;
    return !row_set_count(merge->kept[SIDE_NEW]) || !figures->count ||
           !temporal_parse(row_text((Row){figures, 0}, "max_value"), ORDER_DMY, &latest) ||
           !temporal_parse(text_of(merge->as_of), ORDER_DMY, &now) || now.ticks >= latest.ticks ||
           fail(error, "its history cannot go back to %s, since %s has later rows.", merge->as_of,
                merge->tables[SIDE_OLD]->snapshot->title);
}

Merge *merge_new(const Step *step, guint64 audit_id, LoadedTable *old, LoadedTable *new,
                 const RowSet *rows, GError **error)
{
    g_autoptr(Merge) merge = g_new(Merge, 1);
    *merge = (Merge){step, {old, new}, step_get(step, "as_of"), .next_surrogate = 1};
    g_snprintf(merge->audit_id, sizeof merge->audit_id, "%" G_GUINT64_FORMAT, audit_id);
    if (!find_arrivals(merge, rows, error))
        return NULL;
    const Arrivals *arrivals = merge->arrivals;
    merge->carried = g_new(Cell, arrivals->carried->len);
    merge->kept[SIDE_OLD] = row_set_new_full(arrivals->replaced->row_count);
    row_set_apply(merge->kept[SIDE_OLD], SET_ONLY_FIRST, arrivals->replaced);
    merge->kept[SIDE_NEW] = row_set_copy(arrivals->inserted);
    row_set_apply(merge->kept[SIDE_NEW], SET_EITHER, arrivals->updated);
    return (merge->old_places[OWN_SURROGATE] < 0 || continue_surrogates(merge, error)) &&
                   (merge->old_places[OWN_START] < 0 || check_date(merge, error))
               ? g_steal_pointer(&merge)
               : NULL;
}

void merge_free(Merge *merge)
{
    g_clear_pointer(&merge->arrivals, arrivals_free);
    g_free(merge->carried);
    g_free(merge->kept[SIDE_OLD]);
    g_free(merge->kept[SIDE_NEW]);
    g_free(merge);
}

/* NULL makes it null. */
static void set_own(const Merge *merge, Batch *batch, OwnColumn own, const char *text)
{
    if (merge->places[own] >= 0)
        batch_column(batch, (guint)merge->places[own])[batch->row_count - 1] =
            text ? batch_copy(batch, text_of(text), true) : (Cell){0};
}

/* Old rows lack one if they are from before the job asked for it. */
static void number_if_missing(Merge *merge, Batch *batch)
{
    char digits[24];
    int place = merge->places[OWN_SURROGATE];
    if (place < 0 || batch_column(batch, (guint)place)[batch->row_count - 1].text)
        return;
    g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, merge->next_surrogate++);
    set_own(merge, batch, OWN_SURROGATE, digits);
}

static void amend_old(void *context, Batch *batch, gsize row)
{
    Merge *merge = context;
    number_if_missing(merge, batch);
    if (row_set_has(merge->arrivals->closed, row)) {
        set_own(merge, batch, OWN_END, merge->as_of);
        set_own(merge, batch, OWN_UPDATED_BY, merge->audit_id);
    }
}

/* The old columns keep their places. */
static void carry_over(const Merge *merge, Batch *batch, gsize row)
{
    const GArray *columns = merge->arrivals->carried;
    const Cell *cells = arrivals_carried(merge->arrivals, row, merge->carried);
    for (guint i = 0; i < columns->len; i++)
        if (cells[i].text)
            batch_column(batch, (guint)g_array_index(columns, int, i))[batch->row_count - 1] =
                batch_copy(batch, cell_text(cells[i]), true);
}

static void amend_new(void *context, Batch *batch, gsize row)
{
    Merge *merge = context;
    const Arrivals *arrivals = merge->arrivals;
    bool is_updated = row_set_has(arrivals->updated, row);
    if (is_updated && arrivals->carried->len)
        carry_over(merge, batch, row);
    bool is_overwriting = is_updated && !row_set_has(arrivals->versions, row);
    set_own(merge, batch, OWN_UPDATED_BY, is_overwriting ? merge->audit_id : NULL);
    if (!is_overwriting) {
        set_own(merge, batch, OWN_SURROGATE, NULL);
        set_own(merge, batch, OWN_START, merge->as_of);
        set_own(merge, batch, OWN_INSERTED_BY, merge->audit_id);
    }
    number_if_missing(merge, batch);
}

void merge_lay_out(Merge *merge, const char *const *columns, Strand *old, Strand *new)
{
    for (OwnColumn own = 0; own < OWN_COUNT; own++) {
        const char *name = step_get(merge->step, OWN_FIELDS[own]);
        merge->places[own] = name ? name_find(name, columns) : -1;
    }
    *old = (Strand){old->sql, old->snapshot, merge->kept[SIDE_OLD], amend_old, merge};
    *new = (Strand){new->sql, new->snapshot, merge->kept[SIDE_NEW], amend_new, merge};
}

guint64 merge_inserted(const Merge *merge)
{
    return row_set_count(merge->arrivals->inserted);
}

guint64 merge_updated(const Merge *merge)
{
    return row_set_count(merge->arrivals->updated);
}
