#include "suspects.h"

#include "cell_match.h"
#include "engine/parallel.h"
#include "row_scan.h"
#include "row_store.h"

enum {
    /* Within one key. With more, rows are paired in the order of their values. */
    MOST_PAIRS_TO_WEIGH = 10000,
    BYTES_PER_SUSPECT = sizeof(Point) + sizeof(gsize),
};

/* Some cases, with their rows in memory. */
typedef struct {
    const RowDiff *diff;
    const guint32 *rows; /* of all suspects */
    RowCounts *counts;
    Region wanted[SIDES]; /* of Point, by row; the code is a place in `starts` */
    gsize wanted_counts[SIDES];
    gsize fetched[SIDES];
    RowStore stores[SIDES];
    Region starts; /* of gsize */

    Cell *cells[SIDES];
    bool *differs;
    GString *rooms[SIDES];
} Hearing;

/* A row among those of a hearing. */
typedef struct {
    int side;
    guint32 row;
    gsize slot;
} Suspect;

static void fetch(void *context, int side, const Batch *batch, const guint32 *numbers G_GNUC_UNUSED)
{
    Hearing *hearing = context;
    const RowDiff *diff = hearing->diff;
    const Point *wanted = (const Point *)hearing->wanted[side].data + hearing->fetched[side];
    /* The two sides' threads would fight over a line of the cache. */
    RowStore store = hearing->stores[side];
    g_autofree Cell *cells = g_new(Cell, diff->column_count);
    for (gsize row = 0; row < batch->row_count; row++) {
        for (guint i = 0; i < diff->column_count; i++)
            cells[i] = row_scan_cell(batch, diff->columns[i].places[side], row);
        ((gsize *)hearing->starts.data)[wanted[row].code] =
            row_store_add(&store, cells, diff->column_count);
    }
    hearing->stores[side] = store;
    hearing->fetched[side] += batch->row_count;
}

static const Cell *unpack(const Hearing *hearing, Suspect suspect, Cell *cells)
{
    return row_store_get(&hearing->stores[suspect.side],
                         ((const gsize *)hearing->starts.data)[suspect.slot], cells,
                         hearing->diff->column_count);
}

/* Leaves both rows unpacked, and `differs` filled. */
static guint count_differences(const Hearing *hearing, Suspect old, Suspect new)
{
    unpack(hearing, old, hearing->cells[OLD]);
    unpack(hearing, new, hearing->cells[NEW]);
    guint count = 0;
    const RowDiff *diff = hearing->diff;
    for (guint i = diff->key_count; i < diff->column_count - diff->uncompared_count; i++)
        count += hearing->differs[i] =
            !cells_match(diff, i, hearing->cells[OLD][i], hearing->cells[NEW][i], hearing->rooms);
    return count;
}

static void settle_pair(const Hearing *hearing, Suspect old, Suspect new)
{
    const RowDiff *diff = hearing->diff;
    bool is_changed = count_differences(hearing, old, new);
    hearing->counts->rows[is_changed ? ROW_CHANGED : ROW_UNCHANGED]++;
    if (!is_changed)
        return;
    for (guint i = 0; hearing->counts->changed_cells && i < diff->column_count; i++)
        hearing->counts->changed_cells[i] += hearing->differs[i];
    diff->on_difference(diff->listener, &(RowDifference){ROW_CHANGED,
                                                         {old.row + 1, new.row + 1},
                                                         {hearing->cells[OLD], hearing->cells[NEW]},
                                                         hearing->differs});
}

static void settle_alone(const Hearing *hearing, Suspect suspect)
{
    RowDifference difference = {.fate = suspect.side == NEW ? ROW_ADDED : ROW_REMOVED};
    difference.rows[suspect.side] = suspect.row + 1;
    difference.cells[suspect.side] = unpack(hearing, suspect, hearing->cells[suspect.side]);
    hearing->counts->rows[difference.fate]++;
    hearing->diff->on_difference(hearing->diff->listener, &difference);
}

static int compare_by_values(const void *first, const void *second, void *context)
{
    const Hearing *hearing = context;
    const Suspect *suspects[2] = {first, second};
    for (int i = 0; i < 2; i++)
        unpack(hearing, *suspects[i], hearing->cells[i]);
    int order = 0;
    for (guint column = hearing->diff->key_count; !order && column < hearing->diff->column_count;
         column++) {
        Text forms[2];
        for (int i = 0; i < 2; i++)
            forms[i] = cell_common_form(hearing->diff, column, suspects[i]->side,
                                        hearing->cells[i][column], hearing->rooms[i]);
        order = cell_compare_forms(hearing->diff, column, forms[0], forms[1]);
    }
    return order;
}

/* Leaves the others in both lists, in the order of their values, which no order of the rows
 * affects. */
static void settle_equals(Hearing *hearing, GArray *const sides[SIDES])
{
    guint next[SIDES] = {0};
    guint kept[SIDES] = {0};
    Suspect *lists[SIDES] = {(Suspect *)sides[OLD]->data, (Suspect *)sides[NEW]->data};
    for (int side = 0; side < SIDES; side++)
        g_array_sort_with_data(sides[side], compare_by_values, hearing);
    while (next[OLD] < sides[OLD]->len && next[NEW] < sides[NEW]->len) {
        int order = compare_by_values(&lists[OLD][next[OLD]], &lists[NEW][next[NEW]], hearing);
        int side = order < 0 ? OLD : NEW;
        if (order && (!hearing->diff->tolerance ||
                      count_differences(hearing, lists[OLD][next[OLD]], lists[NEW][next[NEW]])))
            lists[side][kept[side]++] = lists[side][next[side]++];
        else
            settle_pair(hearing, lists[OLD][next[OLD]++], lists[NEW][next[NEW]++]);
    }
    for (int side = 0; side < SIDES; side++)
        g_array_remove_range(sides[side], kept[side], next[side] - kept[side]);
}

/* The pairs that differ least go first. */
static void settle_nearest(const Hearing *hearing, GArray *const sides[SIDES])
{
    guint counts[SIDES] = {sides[OLD]->len, sides[NEW]->len};
    if (!counts[OLD] || !counts[NEW])
        return;
    Suspect *lists[SIDES] = {(Suspect *)sides[OLD]->data, (Suspect *)sides[NEW]->data};
    g_autofree Point *pairs = g_new(Point, counts[OLD] * counts[NEW]);
    for (guint old = 0, i = 0; old < counts[OLD]; old++)
        for (guint new = 0; new < counts[NEW]; new ++, i++)
            pairs[i] =
                (Point){(gint64)count_differences(hearing, lists[OLD][old], lists[NEW][new]) *
                                MOST_PAIRS_TO_WEIGH +
                            i,
                        old, new};
    points_sort(pairs, counts[OLD] * counts[NEW]);
    for (const Point *pair = pairs; pair < pairs + counts[OLD] * counts[NEW]; pair++)
        if (lists[OLD][pair->code].side != SIDES && lists[NEW][pair->count].side != SIDES) {
            settle_pair(hearing, lists[OLD][pair->code], lists[NEW][pair->count]);
            lists[OLD][pair->code].side = lists[NEW][pair->count].side = SIDES;
        }
}

static void settle_case(Hearing *hearing, Case next, gsize slot)
{
    const guint32 *rows = hearing->rows + next.first;
    if (next.counts[OLD] == 1 && next.counts[NEW] == 1) {
        settle_pair(hearing, (Suspect){OLD, rows[0], slot}, (Suspect){NEW, rows[1], slot + 1});
        return;
    }
    g_autoptr(GArray) old = g_array_new(false, false, sizeof(Suspect));
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(Suspect));
    GArray *const sides[SIDES] = {old, new};
    for (guint32 i = 0; i < next.counts[OLD] + next.counts[NEW]; i++) {
        int side = i < next.counts[OLD] ? OLD : NEW;
        g_array_append_vals(sides[side], &(Suspect){side, rows[i], slot + i}, 1);
    }
    if (old->len && new->len)
        settle_equals(hearing, sides);
    guint paired = 0;
    if ((guint64)old->len * new->len <= MOST_PAIRS_TO_WEIGH)
        settle_nearest(hearing, sides);
    else
        for (; paired < MIN(old->len, new->len); paired++)
            settle_pair(hearing, g_array_index(old, Suspect, paired),
                        g_array_index(new, Suspect, paired));
    for (int side = 0; side < SIDES; side++)
        for (guint i = paired; i < sides[side]->len; i++)
            if (g_array_index(sides[side], Suspect, i).side != SIDES)
                settle_alone(hearing, g_array_index(sides[side], Suspect, i));
}

static void sort_wanted(void *context, gsize side)
{
    const Hearing *hearing = context;
    points_sort(hearing->wanted[side].data, hearing->wanted_counts[side]);
}

/* `order` has the numbers of the cases as its codes. */
static bool hear(Hearing hearing, const Case *cases, const Point *order, gsize count,
                 GError **error)
{
    g_autofree RowSet *old_rows = row_set_new(hearing.diff->row_counts[OLD]);
    g_autofree RowSet *new_rows = row_set_new(hearing.diff->row_counts[NEW]);
    gsize slots = 0;
    for (gsize i = 0; i < count; i++) {
        Case next = cases[order[i].code];
        for (guint32 n = 0; n < next.counts[OLD] + next.counts[NEW]; n++) {
            int side = n < next.counts[OLD] ? OLD : NEW;
            Point *wanted = region_reserve(&hearing.wanted[side],
                                           sizeof *wanted * (hearing.wanted_counts[side] + 1));
            wanted[hearing.wanted_counts[side]++] =
                (Point){hearing.rows[next.first + n], (guint32)slots++, 0};
            row_set_put(side == OLD ? old_rows : new_rows, hearing.rows[next.first + n], true);
        }
    }
    region_reserve(&hearing.starts, sizeof(gsize) * slots);
    parallel_for(hearing.diff->threads, SIDES, sort_wanted, &hearing);
    bool is_fetched =
        row_scan(hearing.diff, (const RowSet *[]){old_rows, new_rows}, fetch, &hearing, error);
    for (gsize i = 0, slot = 0; is_fetched && i < count && !interrupt_is_requested(); i++) {
        Case next = cases[order[i].code];
        settle_case(&hearing, next, slot);
        slot += next.counts[OLD] + next.counts[NEW];
    }
    for (int side = 0; side < SIDES; side++) {
        region_clear(&hearing.wanted[side]);
        region_clear(&hearing.stores[side].bytes);
    }
    region_clear(&hearing.starts);
    return is_fetched && interrupt_check(error);
}

/* In the order of their rows, and without those that are one-sided and need not be told of. */
static gsize choose_cases(Point *order, const RowDiff *diff, const Suspects *suspects,
                          RowCounts *counts)
{
    const Case *cases = suspects->cases.data;
    for (gsize i = 0; i < suspects->case_count; i++) {
        guint32 last = cases[i].first + cases[i].counts[OLD] + cases[i].counts[NEW] - 1;
        order[i] = (Point){((const guint32 *)suspects->rows.data)[last], (guint32)i, 0};
    }
    points_sort(order, suspects->case_count);
    gsize chosen = 0;
    guint64 told[SIDES] = {0};
    for (gsize i = 0; i < suspects->case_count; i++) {
        Case next = cases[order[i].code];
        int side = next.counts[OLD] ? OLD : NEW;
        if (next.counts[!side] || told[side]++ < diff->most_told)
            order[chosen++] = order[i];
        else
            counts->rows[side == NEW ? ROW_ADDED : ROW_REMOVED] += next.counts[side];
    }
    return chosen;
}

bool suspects_examine(const RowDiff *diff, const Suspects *suspects, gsize room, RowCounts *counts,
                      GError **error)
{
    Region none = {.budget = diff->budget};
    g_auto(Region) order_room = none;
    Point *order = region_reserve(&order_room, sizeof *order * suspects->case_count);
    gsize count = choose_cases(order, diff, suspects, counts);

    g_autofree Cell *cells = g_new(Cell, SIDES * diff->column_count);
    g_autofree bool *differs = g_new0(bool, diff->column_count);
    g_autoptr(GString) old_room = g_string_new(NULL);
    g_autoptr(GString) new_room = g_string_new(NULL);
    Hearing hearing = {diff,
                       suspects->rows.data,
                       counts,
                       .wanted = {none, none},
                       .stores = {{none, 0}, {none, 0}},
                       .starts = none,
                       .cells = {cells, cells + diff->column_count},
                       .differs = differs,
                       .rooms = {old_room, new_room}};
    const Case *cases = suspects->cases.data;
    double row_size = MAX(diff->row_sizes[OLD], diff->row_sizes[NEW]) +
                      (double)(sizeof(guint32) * diff->column_count + BYTES_PER_SUSPECT);
    for (gsize start = 0, end = 0; start < count; start = end) {
        for (double size = 0; end < count && size < (double)room; end++)
            size += row_size *
                    (cases[order[end].code].counts[OLD] + cases[order[end].code].counts[NEW]);
        if (!hear(hearing, cases, order + start, end - start, error))
            return false;
    }
    return true;
}
