#include "candidate_rows.h"

#include "base/parallel.h"
#include "cell_match.h"
#include "row_scan.h"
#include "row_store.h"

enum {
    /* Within one key. With more, rows are paired in the order of their values. */
    MAX_PAIRS_TO_WEIGH = 10000,
    BYTES_PER_SUSPECT = sizeof(SortEntry) + sizeof(gsize),
    MIN_ROOM = 512 << 10,
};

static inline gsize case_row_count(const Case *of)
{
    return (gsize)of->counts[SIDE_OLD] + of->counts[SIDE_NEW];
}

static inline const Case *case_after(const Case *one)
{
    return (const Case *)(one->rows + case_row_count(one));
}

Case *suspects_add(Suspects *suspects, const guint32 counts[SIDE_COUNT])
{
    gsize start = suspects->size;
    suspects->size += sizeof(Case) + sizeof(guint32) * ((gsize)counts[SIDE_OLD] + counts[SIDE_NEW]);
    suspects->case_count++;
    char *cases = buffer_reserve(&suspects->cases, suspects->size);
    return memcpy(cases + start, counts, sizeof(Case));
}

/* Some cases, with their rows in memory. */
typedef struct {
    const RowDiff *diff;
    RowCounts *counts;
    Buffer wanted[SIDE_COUNT]; /* of Point, by row; the code is a place in `starts` */
    gsize wanted_counts[SIDE_COUNT];
    gsize fetched[SIDE_COUNT];
    RowStore stores[SIDE_COUNT];
    gsize row_sizes[SIDE_COUNT]; /* that are expected there */
    Buffer starts;               /* of gsize */

    Cell *cells[SIDE_COUNT];
    bool *differs;
    GString *rooms[SIDE_COUNT];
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
    const SortEntry *wanted =
        (const SortEntry *)hearing->wanted[side].data + hearing->fetched[side];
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
    unpack(hearing, old, hearing->cells[SIDE_OLD]);
    unpack(hearing, new, hearing->cells[SIDE_NEW]);
    guint count = 0;
    const RowDiff *diff = hearing->diff;
    for (guint i = diff->key_count; i < diff->column_count - diff->uncompared_count; i++)
        count += hearing->differs[i] = !cells_match(diff, i, hearing->cells[SIDE_OLD][i],
                                                    hearing->cells[SIDE_NEW][i], hearing->rooms);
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
    diff->on_difference(diff->listener,
                        &(RowDifference){ROW_CHANGED,
                                         {old.row + 1, new.row + 1},
                                         {hearing->cells[SIDE_OLD], hearing->cells[SIDE_NEW]},
                                         hearing->differs});
}

static void settle_alone(const Hearing *hearing, Suspect suspect)
{
    RowDifference difference = {.change = suspect.side == SIDE_NEW ? ROW_ADDED : ROW_REMOVED};
    difference.rows[suspect.side] = suspect.row + 1;
    difference.cells[suspect.side] = unpack(hearing, suspect, hearing->cells[suspect.side]);
    hearing->counts->rows[difference.change]++;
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
static void settle_equals(Hearing *hearing, GArray *const sides[SIDE_COUNT])
{
    guint next[SIDE_COUNT] = {0};
    guint kept[SIDE_COUNT] = {0};
    Suspect *lists[SIDE_COUNT] = {(Suspect *)sides[SIDE_OLD]->data,
                                  (Suspect *)sides[SIDE_NEW]->data};
    for (int side = 0; side < SIDE_COUNT; side++)
        g_array_sort_with_data(sides[side], compare_by_values, hearing);
    while (next[SIDE_OLD] < sides[SIDE_OLD]->len && next[SIDE_NEW] < sides[SIDE_NEW]->len) {
        int order = compare_by_values(&lists[SIDE_OLD][next[SIDE_OLD]],
                                      &lists[SIDE_NEW][next[SIDE_NEW]], hearing);
        int side = order < 0 ? SIDE_OLD : SIDE_NEW;
        if (order && (!hearing->diff->tolerance ||
                      count_differences(hearing, lists[SIDE_OLD][next[SIDE_OLD]],
                                        lists[SIDE_NEW][next[SIDE_NEW]])))
            lists[side][kept[side]++] = lists[side][next[side]++];
        else
            settle_pair(hearing, lists[SIDE_OLD][next[SIDE_OLD]++],
                        lists[SIDE_NEW][next[SIDE_NEW]++]);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        g_array_remove_range(sides[side], kept[side], next[side] - kept[side]);
}

/* The pairs that differ least go first. */
static void settle_nearest(const Hearing *hearing, GArray *const sides[SIDE_COUNT])
{
    guint counts[SIDE_COUNT] = {sides[SIDE_OLD]->len, sides[SIDE_NEW]->len};
    if (!counts[SIDE_OLD] || !counts[SIDE_NEW])
        return;
    Suspect *lists[SIDE_COUNT] = {(Suspect *)sides[SIDE_OLD]->data,
                                  (Suspect *)sides[SIDE_NEW]->data};
    g_autofree SortEntry *pairs = g_new(SortEntry, counts[SIDE_OLD] * counts[SIDE_NEW]);
    for (guint old = 0, i = 0; old < counts[SIDE_OLD]; old++)
        for (guint new = 0; new < counts[SIDE_NEW]; new ++, i++)
            pairs[i] = (SortEntry){
                (gint64)count_differences(hearing, lists[SIDE_OLD][old], lists[SIDE_NEW][new]) *
                        MAX_PAIRS_TO_WEIGH +
                    i,
                old, new};
    radix_sort(pairs, counts[SIDE_OLD] * counts[SIDE_NEW], hearing->diff->budget);
    for (const SortEntry *pair = pairs; pair < pairs + counts[SIDE_OLD] * counts[SIDE_NEW]; pair++)
        if (lists[SIDE_OLD][pair->code].side != SIDE_COUNT &&
            lists[SIDE_NEW][pair->count].side != SIDE_COUNT) {
            settle_pair(hearing, lists[SIDE_OLD][pair->code], lists[SIDE_NEW][pair->count]);
            lists[SIDE_OLD][pair->code].side = lists[SIDE_NEW][pair->count].side = SIDE_COUNT;
        }
}

static void settle_case(Hearing *hearing, const Case *next, gsize slot)
{
    const guint32 *rows = next->rows;
    if (next->counts[SIDE_OLD] == 1 && next->counts[SIDE_NEW] == 1) {
        settle_pair(hearing, (Suspect){SIDE_OLD, rows[0], slot},
                    (Suspect){SIDE_NEW, rows[1], slot + 1});
        return;
    }
    g_autoptr(GArray) old = g_array_new(false, false, sizeof(Suspect));
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(Suspect));
    GArray *const sides[SIDE_COUNT] = {old, new};
    for (guint32 i = 0; i < case_row_count(next); i++) {
        int side = i < next->counts[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
        g_array_append_vals(sides[side], &(Suspect){side, rows[i], slot + i}, 1);
    }
    if (old->len && new->len)
        settle_equals(hearing, sides);
    guint paired = 0;
    if ((guint64)old->len * new->len <= MAX_PAIRS_TO_WEIGH)
        settle_nearest(hearing, sides);
    else
        for (; paired < MIN(old->len, new->len); paired++)
            settle_pair(hearing, g_array_index(old, Suspect, paired),
                        g_array_index(new, Suspect, paired));
    for (int side = 0; side < SIDE_COUNT; side++)
        for (guint i = paired; i < sides[side]->len; i++)
            if (g_array_index(sides[side], Suspect, i).side != SIDE_COUNT)
                settle_alone(hearing, g_array_index(sides[side], Suspect, i));
}

static void sort_wanted(void *context, gsize side)
{
    const Hearing *hearing = context;
    radix_sort((SortEntry *)hearing->wanted[side].data, hearing->wanted_counts[side],
               hearing->diff->budget);
}

/* The cases from `first` up to `end`, whose rows `wanted_counts` has counted. */
static bool hear(Hearing *hearing, const Case *first, const Case *end, GError **error)
{
    const RowDiff *diff = hearing->diff;
    g_autofree RowSet *old_rows = row_set_new(diff->row_counts[SIDE_OLD]);
    g_autofree RowSet *new_rows = row_set_new(diff->row_counts[SIDE_NEW]);
    SortEntry *wanted[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        wanted[side] = buffer_reserve(&hearing->wanted[side],
                                      sizeof(SortEntry) * hearing->wanted_counts[side]);
    guint32 slots = 0;
    for (const Case *next = first; next < end; next = case_after(next))
        for (gsize i = 0; i < case_row_count(next); i++) {
            int side = i < next->counts[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
            *wanted[side]++ = (SortEntry){next->rows[i], slots++, 0};
            row_set_put(side == SIDE_OLD ? old_rows : new_rows, next->rows[i], true);
        }
    buffer_reserve(&hearing->starts, sizeof(gsize) * slots);
    parallel_for(diff->threads, SIDE_COUNT, sort_wanted, hearing);
    if (!row_scan(diff, (const RowSet *[]){old_rows, new_rows}, fetch, hearing, error))
        return false;
    gsize slot = 0;
    for (const Case *next = first;
         next < end && !cancel_is_requested(hearing->diff->budget->cancel);
         next = case_after(next)) {
        settle_case(hearing, next, slot);
        slot += case_row_count(next);
    }
    return cancel_check(hearing->diff->budget->cancel, error);
}

/* Takes as many cases as the memory that is left now has room for, and returns their end. */
static const Case *fill_hearing(Hearing *hearing, const Case *next, const Case *end)
{
    gsize room = MAX(budget_spare(hearing->diff->budget) / 8 * 7, MIN_ROOM);
    for (gsize size = 0; next < end && size < room; next = case_after(next))
        for (int side = 0; side < SIDE_COUNT; side++) {
            hearing->wanted_counts[side] += next->counts[side];
            size += next->counts[side] * (hearing->row_sizes[side] + BYTES_PER_SUSPECT);
        }
    for (int side = 0; side < SIDE_COUNT; side++)
        buffer_reserve(&hearing->stores[side].bytes,
                       hearing->wanted_counts[side] * hearing->row_sizes[side]);
    return next;
}

static gsize with_margin(gsize row_size)
{
    return row_size + row_size / 16 + 1;
}

static void adjourn(Hearing *hearing)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        RowStore *store = &hearing->stores[side];
        if (hearing->fetched[side])
            hearing->row_sizes[side] = with_margin(store->used / hearing->fetched[side]);
        store->used = hearing->fetched[side] = hearing->wanted_counts[side] = 0;
        buffer_clear(&store->bytes);
        buffer_clear(&hearing->wanted[side]);
    }
    buffer_clear(&hearing->starts);
}

/* In the order of their rows, and without those that are one-sided and need not be told of. They
 * are then gone through in order, and so can leave the memory to the rows. */
static void arrange_cases(const RowDiff *diff, Suspects *suspects, RowCounts *counts)
{
    const guint32 *words = suspects->cases.data;
    AUTO_ARRAY SortEntry *order = array_new(diff->budget, sizeof *order * suspects->case_count);
    const Case *next = suspects->cases.data;
    for (gsize i = 0; i < suspects->case_count; i++, next = case_after(next)) {
        gsize word = (gsize)(next->counts - words);
        order[i] = (SortEntry){next->rows[case_row_count(next) - 1], (guint32)word, word >> 32};
    }
    radix_sort(order, suspects->case_count, diff->budget);
    Suspects chosen = {.cases.budget = diff->budget};
    buffer_reserve_sequential(&chosen.cases, suspects->size);
    guint64 told[SIDE_COUNT] = {0};
    for (gsize i = 0; i < suspects->case_count; i++) {
        next = (const Case *)(words + ((gsize)order[i].count << 32 | order[i].code));
        int side = next->counts[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
        if (next->counts[!side] || told[side]++ < diff->max_reported)
            memcpy(suspects_add(&chosen, next->counts)->rows, next->rows,
                   sizeof *next->rows * case_row_count(next));
        else
            counts->rows[side == SIDE_NEW ? ROW_ADDED : ROW_REMOVED] += next->counts[side];
    }
    buffer_clear(&suspects->cases);
    *suspects = chosen;
}

bool suspects_examine(const RowDiff *diff, Suspects *suspects, RowCounts *counts, GError **error)
{
    arrange_cases(diff, suspects, counts);
    g_autofree Cell *cells = g_new(Cell, SIDE_COUNT * diff->column_count);
    g_autofree bool *differs = g_new0(bool, diff->column_count);
    g_autoptr(GString) old_room = g_string_new(NULL);
    g_autoptr(GString) new_room = g_string_new(NULL);
    Buffer none = {.budget = diff->budget};
    Hearing hearing = {diff,
                       counts,
                       .wanted = {none, none},
                       .stores = {{none, 0}, {none, 0}},
                       .starts = none,
                       .cells = {cells, cells + diff->column_count},
                       .differs = differs,
                       .rooms = {old_room, new_room}};
    for (int side = 0; side < SIDE_COUNT; side++)
        hearing.row_sizes[side] =
            with_margin(diff->row_sizes[side] + sizeof(guint32) * diff->column_count);
    const Case *end = (const Case *)((const char *)suspects->cases.data + suspects->size);
    bool ok = true;
    for (const Case *first = suspects->cases.data, *next; ok && first < end; first = next) {
        next = fill_hearing(&hearing, first, end);
        ok = hear(&hearing, first, next, error);
        adjourn(&hearing);
    }
    return ok;
}
