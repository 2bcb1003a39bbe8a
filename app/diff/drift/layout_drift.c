#include "layout_drift.h"

#include "base/name.h"
#include "column_drift.h"

enum {
    NO_MATCH = -1,
    MAX_PAIRS_TO_TRY = 2500, /* for renamed and for swapped columns */
};

typedef struct {
    Judge *judge;
    const Portrait *before;
    const Portrait *after;
    int *origins;   /* for each new column, the old one or NO_MATCH */
    bool *is_taken; /* by old column */
} Matching;

/* The significant changes between any two columns, without adding them. */
static guint count_differences(const Matching *matching, guint old, guint new)
{
    g_autoptr(GPtrArray) changes = changes_new();
    Judge trial = {matching->judge->limits, matching->judge->bar, changes, NULL, NULL};
    const ColumnPortrait *before = portrait_column(matching->before, old);
    const ColumnPortrait *after = portrait_column(matching->after, new);
    drift_of_column(&trial, before, after,
                    matching->before->has_values && matching->after->has_values);
    return changes_count_significant(changes) +
           ((before->type == TYPE_EMPTY) != (after->type == TYPE_EMPTY));
}

/* Of the unmatched old columns that look like it, the nearest in place. */
static void find_former_name(Matching *matching, guint new, guint *tries_left)
{
    int best = NO_MATCH;
    for (guint old = 0; old < matching->before->columns->len; old++) {
        bool is_nearer = best == NO_MATCH || ABS((int)old - (int)new) < ABS(best - (int)new);
        if (matching->is_taken[old] || !is_nearer || (old != new && !*tries_left))
            continue;
        *tries_left -= old != new;
        best = count_differences(matching, old, new) ? best : (int)old;
    }
    if (best == NO_MATCH)
        return;
    matching->origins[new] = best;
    matching->is_taken[best] = true;
    const char *old_name = portrait_column(matching->before, (guint)best)->name;
    const char *name = matching->judge->column = portrait_column(matching->after, new)->name;
    changes_add(matching->judge->changes, CHANGE_COLUMN_RENAMED, matching->judge->column, true,
                change_text(old_name), change_text(name), "is probably %s, renamed", old_name);
}

static void state_unmatched(const Matching *matching)
{
    Judge *judge = matching->judge;
    for (guint old = 0; old < matching->before->columns->len; old++) {
        const ColumnPortrait *column = portrait_column(matching->before, old);
        judge->column = column->name;
        if (!matching->is_taken[old] && !matching->after->may_lack_columns)
            changes_add(judge->changes, CHANGE_COLUMN_REMOVED, judge->column, true,
                        change_text(TYPE_NAMES[column->type]), NO_CHANGE_VALUE,
                        "the column is gone; it was %s", TYPE_NAMES[column->type]);
    }
    for (guint new = 0; new < matching->after->columns->len; new ++) {
        const ColumnPortrait *column = portrait_column(matching->after, new);
        judge->column = column->name;
        if (matching->origins[new] == NO_MATCH && !matching->before->may_lack_columns)
            changes_add(judge->changes, CHANGE_COLUMN_ADDED, judge->column, true, NO_CHANGE_VALUE,
                        change_text(TYPE_NAMES[column->type]), "the column is new; it is %s",
                        TYPE_NAMES[column->type]);
    }
}

/* Those that moved are the fewest whose moving explains the order: all but a longest rising run. */
static void state_moves(const Matching *matching)
{
    int count = (int)matching->after->columns->len;
    const int *origins = matching->origins;
    g_autofree int *ends = g_new(int, (guint)count); /* by length, where the lowest such run ends */
    g_autofree int *previous = g_new(int, (guint)count);
    int longest = 0;
    for (int i = 0; i < count; i++) {
        int length = longest;
        while (length && origins[ends[length - 1]] > origins[i])
            length--;
        if (origins[i] == NO_MATCH)
            continue;
        previous[i] = length ? ends[length - 1] : NO_MATCH;
        ends[length] = i;
        longest = MAX(longest, length + 1);
    }
    g_autofree bool *has_stayed = g_new0(bool, (guint)count);
    for (int i = longest ? ends[longest - 1] : NO_MATCH; i != NO_MATCH; i = previous[i])
        has_stayed[i] = true;
    for (int i = 0; i < count; i++) {
        bool has_traded =
            origins[i] != i && origins[i] >= 0 && origins[i] < count && origins[origins[i]] == i;
        matching->judge->column = portrait_column(matching->after, (guint)i)->name;
        if (origins[i] != NO_MATCH && (!has_stayed[i] || has_traded))
            changes_add(matching->judge->changes, CHANGE_COLUMN_MOVED, matching->judge->column,
                        true, change_number(origins[i] + 1), change_number(i + 1),
                        "moved from place %d to place %d", origins[i] + 1, i + 1);
    }
}

/* The swap stands for all else that changed in the column. */
static void state_swap(const Matching *matching, guint new, guint other)
{
    Judge *judge = matching->judge;
    judge->column = portrait_column(matching->after, new)->name;
    for (guint i = 0; i < judge->changes->len; i++) {
        Change *change = judge->changes->pdata[i];
        if (g_strcmp0(change->column, judge->column) == 0)
            change->is_significant = change->is_beyond_noise = false;
    }
    const char *name = portrait_column(matching->after, other)->name;
    changes_add(judge->changes, CHANGE_COLUMNS_SWAPPED, judge->column, true,
                change_text(judge->column), change_text(name),
                "now holds values like those of %s, which holds its own: they seem swapped", name);
}

static void find_swaps(const Matching *matching, GArray *altered)
{
    guint *columns = (guint *)altered->data;
    for (guint i = 0; i < altered->len && altered->len * altered->len <= 2 * MAX_PAIRS_TO_TRY; i++)
        for (guint j = i + 1; j < altered->len; j++)
            if (!count_differences(matching, (guint)matching->origins[columns[i]], columns[j]) &&
                !count_differences(matching, (guint)matching->origins[columns[j]], columns[i])) {
                state_swap(matching, columns[i], columns[j]);
                state_swap(matching, columns[j], columns[i]);
                g_array_remove_index(altered, j);
                break;
            }
}

static void compare_matched(const Matching *matching)
{
    const GPtrArray *changes = matching->judge->changes;
    g_autoptr(GArray) altered = g_array_new(false, false, sizeof(guint));
    for (guint new = 0; new < matching->after->columns->len; new ++) {
        if (matching->origins[new] == NO_MATCH)
            continue;
        guint first = changes->len;
        drift_of_column(matching->judge,
                        portrait_column(matching->before, (guint)matching->origins[new]),
                        portrait_column(matching->after, new),
                        matching->before->has_values && matching->after->has_values);
        bool is_altered = false;
        for (guint i = first; i < changes->len; i++)
            is_altered |= ((const Change *)changes->pdata[i])->is_significant;
        if (is_altered)
            g_array_append_val(altered, new);
    }
    find_swaps(matching, altered);
}

void drift_of_columns(Judge *judge, const Portrait *before, const Portrait *after)
{
    g_autoptr(GHashTable) places = portrait_index_columns(before);
    g_autofree int *origins = g_new(int, after->columns->len);
    g_autofree bool *is_taken = g_new0(bool, before->columns->len);
    Matching matching = {judge, before, after, origins, is_taken};
    for (guint new = 0; new < after->columns->len; new ++) {
        origins[new] = name_index_find(places, portrait_column(after, new)->name);
        if (origins[new] != NO_MATCH)
            is_taken[origins[new]] = true;
    }
    guint tries_left = MAX_PAIRS_TO_TRY;
    for (guint new = 0; new < after->columns->len; new ++)
        if (origins[new] == NO_MATCH && !before->may_lack_columns && !after->may_lack_columns)
            find_former_name(&matching, new, &tries_left);
    compare_matched(&matching);
    state_unmatched(&matching);
    if (!before->is_imported && !after->is_imported)
        state_moves(&matching);
    judge->column = NULL;
}
