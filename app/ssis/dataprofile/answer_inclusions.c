/* Requests for inclusions. The superset's columns are chosen first, since few of them are keys. */
#include "request_run.h"

#include "table/selection.h"

typedef struct {
    const RequestRun *inquiry;
    ColumnList *chosen[2]; /* by side, so far */
} Pairing;

static void try_inclusion(const Pairing *pairing)
{
    const RequestRun *inquiry = pairing->inquiry;
    const Request *request = inquiry->request;
    const LoadedTable *loaded = inquiry->subjects[0]->loaded;
    const LoadedTable *parent = inquiry->subjects[1]->loaded;
    const ColumnList *columns = pairing->chosen[0];
    if (loaded->snapshot->id == parent->snapshot->id &&
        column_lists_equal(columns, pairing->chosen[1]))
        return;
    g_autofree RowSet *filled = select_filled(loaded, columns);
    g_autofree RowSet *orphans = select_orphans(loaded, columns, parent, pairing->chosen[1], NULL);
    guint64 checked_count = row_set_count(filled);
    guint64 orphan_count = row_set_count(orphans);
    Threshold threshold =
        request_threshold(request, REQUEST_INCLUSION_SETTING, REQUEST_INCLUSION_STRENGTH);
    if (!checked_count || orphan_count > threshold_allowance(threshold, checked_count))
        return;
    g_autoptr(Groups) groups = loaded_table_groups(loaded, columns);
    g_autoptr(GArray) violations =
        groups_commonest(groups, orphans, (guint)request->numbers[REQUEST_MAX_VIOLATIONS]);
    Answer *answer = request_run_answer_violations(inquiry, columns, pairing->chosen[1],
                                                   orphan_count, checked_count, violations);
    answer->parent_id = parent->snapshot->id;
    answer->source_ids[1] = request->sides[1].source_id;
    request_run_store(inquiry, answer);
}

static bool is_key_enough(const Pairing *pairing)
{
    const RequestRun *inquiry = pairing->inquiry;
    g_autoptr(Groups) groups =
        loaded_table_groups(inquiry->subjects[1]->loaded, pairing->chosen[1]);
    g_autofree RowSet *all = row_set_new_full(groups->row_count);
    g_autofree RowSet *repeats = groups_repeats(groups, all);
    return row_set_count(repeats) <=
           threshold_allowance(request_threshold(inquiry->request, REQUEST_SUPERSET_SETTING,
                                                 REQUEST_SUPERSET_STRENGTH),
                               groups->row_count);
}

static bool is_all_wild(const RequestRun *inquiry, guint place)
{
    return request_run_is_wild(inquiry, 0, place) && request_run_is_wild(inquiry, 1, place);
}

static Text family_of(const RequestRun *inquiry, guint side, guint column)
{
    return row_text((Row){inquiry->subjects[side]->columns, column}, "family");
}

/* Pairs that are all wildcards could come in any order, and are tried in one. A wildcard is paired
 * only with its own family of types. */
static bool may_choose(const Pairing *pairing, guint side, guint column)
{
    const RequestRun *inquiry = pairing->inquiry;
    const ColumnList *parent_columns = pairing->chosen[1];
    guint place = pairing->chosen[side]->count;
    if (column_list_has(pairing->chosen[side], column))
        return false;
    for (guint i = 0; side == 1 && i < place; i++)
        if (is_all_wild(inquiry, i) && is_all_wild(inquiry, place) &&
            parent_columns->columns[i] > column)
            return false;
    return side == 1 ||
           !(request_run_is_wild(inquiry, 0, place) || request_run_is_wild(inquiry, 1, place)) ||
           text_equal(family_of(inquiry, 0, column),
                      family_of(inquiry, 1, parent_columns->columns[place]));
}

static void choose_next(Pairing *pairing, guint side)
{
    ColumnList *chosen = pairing->chosen[side];
    if (chosen->count == pairing->inquiry->choices[side]->len) {
        if (side == 0)
            try_inclusion(pairing);
        else if (is_key_enough(pairing))
            choose_next(pairing, 0);
        return;
    }
    const ColumnList *choices = request_run_choices(pairing->inquiry, side, chosen->count);
    for (guint i = 0; i < choices->count &&
                      !session_is_cancelled(pairing->inquiry->subjects[0]->loaded->session);
         i++)
        if (may_choose(pairing, side, choices->columns[i])) {
            chosen->columns[chosen->count++] = choices->columns[i];
            choose_next(pairing, side);
            chosen->count--;
        }
}

bool answer_inclusions(const RequestRun *inquiry, GError **error)
{
    guint count = inquiry->choices[0]->len;
    double candidates = 1;
    for (guint i = 0; i < count; i++)
        candidates *= (double)request_run_choices(inquiry, 0, i)->count *
                      request_run_choices(inquiry, 1, i)->count;
    if (!request_run_check_size(candidates, error))
        return false;
    g_autofree ColumnList *columns = column_list_with_capacity(count);
    g_autofree ColumnList *parent_columns = column_list_with_capacity(count);
    choose_next(&(Pairing){inquiry, {columns, parent_columns}}, 1);
    return session_check(inquiry->subjects[0]->loaded->session, error);
}
