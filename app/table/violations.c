#include "violations.h"

ViolationCounter violation_counter_new(guint max_listed, ViolationUnit unit, Budget *budget)
{
    ViolationCounter counter = {.unit = unit,
                                .allowance = G_MAXUINT32,
                                .codes = code_counter_new(budget),
                                .slots = g_array_new(false, false, sizeof(Violation))};
    top_k_init(&counter.worst, NULL, max_listed, G_MAXUINT64);
    return counter;
}

void violation_counter_clear(ViolationCounter *counter)
{
    code_counter_clear(&counter->codes);
    top_k_clear(&counter->worst);
    g_array_unref(counter->slots);
}

static void keep(ViolationCounter *counter, Violation violation)
{
    /* Once the list is full, each addition drops one entry, whose slot the next addition takes. */
    TopK *worst = &counter->worst;
    guint slot = worst->dropped.count ? worst->dropped.code : worst->kept->len;
    if (slot == counter->slots->len)
        g_array_set_size(counter->slots, slot + 1);
    g_array_index(counter->slots, Violation, slot) = violation;
    top_k_add(worst, (TopKEntry){violation.row, slot, violation.count});
}

static inline void offer(ViolationCounter *counter, Violation violation)
{
    if (counter->violating_rows <= counter->allowance &&
        top_k_may_keep(&counter->worst, violation.count, violation.row))
        keep(counter, violation);
}

GArray *violations_list(ViolationCounter *counter)
{
    top_k_sort(&counter->worst);
    const GArray *kept = counter->worst.kept;
    GArray *list = g_array_sized_new(false, false, sizeof(Violation), kept->len);
    for (guint i = 0; i < kept->len; i++) {
        guint slot = g_array_index(kept, TopKEntry, i).code;
        g_array_append_val(list, g_array_index(counter->slots, Violation, slot));
    }
    return list;
}

static void count_for_key(ViolationCounter *counter, const GroupList *chunk)
{
    for (guint32 g = 0; g < chunk->group_count; g++) {
        guint32 size = chunk->starts[g + 1] - chunk->starts[g];
        counter->violating_rows += size - 1;
        offer(counter, (Violation){.row = chunk->rows[chunk->starts[g]], .count = size});
    }
}

/* Counts a group whose rows do not all have one dependent. `codes` are their dependents. */
static void count_mixed_group(ViolationCounter *counter, const guint32 *rows, const guint32 *codes,
                              guint32 size)
{
    guint32 distinct = code_counter_count(&counter->codes, codes, size);
    const guint32 *firsts = counter->codes.firsts;
    guint32 *counts = counter->codes.counts;
    guint32 usual = 0;
    guint32 usual_count = 0;
    for (guint32 i = 0; i < distinct; i++) {
        guint32 count = counts[codes[firsts[i]]];
        usual = count > usual_count ? firsts[i] : usual;
        usual_count = MAX(count, usual_count);
    }
    counter->violating_rows += size - usual_count;

    bool is_per_value = counter->unit == VIOLATION_PER_VALUE;
    if (!is_per_value)
        offer(counter, (Violation){rows[0], rows[usual], size - usual_count, usual_count, size});
    for (guint32 i = 0; i < distinct; i++) {
        guint32 *count = &counts[codes[firsts[i]]];
        if (is_per_value && firsts[i] != usual)
            offer(counter, (Violation){rows[firsts[i]], rows[usual], *count, usual_count, size});
        *count = 0;
    }
    for (guint32 i = 0; counter->selected && i < size; i++)
        row_set_put(counter->selected, rows[i], codes[i] != codes[usual]);
}

static void count_for_dependency(ViolationCounter *counter, const GroupList *chunk,
                                 const Codes *dependent)
{
    code_counter_gather(&counter->codes, dependent, chunk);
    const guint32 *codes = counter->codes.codes;
    for (guint32 g = 0; g < chunk->group_count; g++) {
        const guint32 *rows = chunk->rows + chunk->starts[g];
        guint32 size = chunk->starts[g + 1] - chunk->starts[g];
        if (size == 2 && codes[0] != codes[1] && counter->unit == VIOLATION_PER_VALUE) {
            /* This is a shortcut for nearly every group of columns that are almost a key. */
            counter->violating_rows++;
            offer(counter, (Violation){rows[1], rows[0], 1, 1, size});
        } else if (size > 1 && memcmp(codes, codes + 1, sizeof *codes * (size - 1)) != 0) {
            count_mixed_group(counter, rows, codes, size);
        }
        codes += size;
    }
}

bool violations_count(ViolationCounter *counter, PartitionCache *cache, const Codes *dependent,
                      guint32 allowance)
{
    counter->violating_rows = 0;
    counter->allowance = allowance;
    top_k_restart(&counter->worst);
    GroupList chunk;
    for (guint32 next = 0;
         counter->violating_rows <= allowance && partition_cache_read(cache, &next, &chunk);)
        if (dependent)
            count_for_dependency(counter, &chunk, dependent);
        else
            count_for_key(counter, &chunk);
    return counter->violating_rows <= allowance;
}

RowSet *violations_select(const Groups *determinant, const RowSet *scope, const Groups *dependent)
{
    Budget *budget = determinant->of_row.budget;
    AUTO_ARRAY guint32 *rows = array_new(budget, sizeof *rows * row_set_count(scope));
    AUTO_ARRAY guint32 *starts = groups_list(determinant, scope, rows);
    GroupList list = {rows, starts, (guint32)determinant->limit};
    Codes codes = {dependent->of_row, dependent->row_count, dependent->limit,
                   .width = sizeof(guint32)};
    g_auto(ViolationCounter) counter = violation_counter_new(0, VIOLATION_PER_GROUP, budget);
    counter.selected = row_set_new(determinant->row_count);
    GroupList chunk;
    for (guint32 next = 0; group_list_read(&list, &next, &chunk);)
        count_for_dependency(&counter, &chunk, &codes);
    return counter.selected;
}

GArray *violations_list_groups(const Groups *groups, const RowSet *rows, guint max_listed)
{
    AUTO_ARRAY guint32 *counts = groups_count(groups, rows);
    g_auto(ViolationCounter) counter =
        violation_counter_new(max_listed, VIOLATION_PER_GROUP, groups->of_row.budget);
    FOR_EACH_ROW_TRIMMING (row, rows, groups->of_row.budget) {
        guint32 *count = &counts[groups_get(groups, row)];
        if (*count)
            offer(&counter, (Violation){.row = (guint32)row, .count = *count});
        *count = 0;
    }
    return violations_list(&counter);
}
