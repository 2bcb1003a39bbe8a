/* The partition by a list of columns comes from splitting each group of the partition by all but
 * the last, with a counting sort on the last one's codes. Groups split independently, so a reader
 * pulls them through the trail a stretch at a time, and one that has seen enough costs no more. */
#include "partition.h"

#include "group_counter.h"

enum {
    STRETCH_ROWS = 1024 /* a stretch ends with the group that reaches this */
};

typedef struct {
    guint column;
    const Partition *shared; /* from the trailhead, in place of `own` */
    Partition own;
    guint32 next_to_split; /* among the groups of the step before */
} Step;

struct Trail {
    const CodedTable *table;
    const Trailhead *head;
    GroupCounter census;
    guint depth;
    Step steps[]; /* steps[n] has the partition by n columns */
};

static Partition partition_new(Budget *budget)
{
    return (Partition){.rows.budget = budget, .starts.budget = budget};
}

void partition_clear(Partition *partition)
{
    buffer_clear(&partition->rows);
    buffer_clear(&partition->starts);
}

void partition_spill(Partition *partition)
{
    buffer_spill(&partition->rows);
    buffer_spill(&partition->starts);
}

/* Appends the parts of a group to a partition that has room for them and for one row more. */
static inline void split_group(Partition *finer, const GroupCounter *census, const guint32 *rows,
                               const guint32 *codes, guint32 size)
{
    guint32 *placed = finer->rows.data;
    guint32 *starts = finer->starts.data;
    guint32 group_count = finer->group_count;
    guint32 end = starts[group_count];
    if (size == 2) {
        memcpy(placed + end, rows, 2 * sizeof *rows);
        starts[group_count + 1] = end + 2;
        finer->group_count += codes[0] == codes[1];
        return;
    }
    /* Each count becomes the place of its code's next row. Lone rows land past all the others. */
    guint32 *places = census->counts;
    guint32 distinct = group_counter_count(census, codes, size);
    guint32 discard = end + size;
    for (guint32 i = 0; i < distinct; i++) {
        guint32 *place = &places[codes[census->firsts[i]]];
        guint32 count = *place;
        guint32 if_kept = -(guint32)(count > 1); /* a mask, as no branch would be predictable */
        *place = (end & if_kept) | (discard & ~if_kept);
        end += count & if_kept;
        starts[group_count + 1] = end;
        group_count += count > 1;
    }
    if (group_count > finer->group_count)
        for (guint32 i = 0; i < size; i++)
            placed[places[codes[i]]++] = rows[i];
    for (guint32 i = 0; i < distinct; i++)
        places[codes[census->firsts[i]]] = 0;
    finer->group_count = group_count;
}

static void split_stretch(Partition *finer, GroupCounter *census, const Codes *column,
                          const Stretch *coarse)
{
    gsize added = stretch_row_count(coarse);
    const guint32 *starts =
        buffer_reserve(&finer->starts, sizeof *starts * (finer->group_count + added / 2 + 2));
    buffer_reserve(&finer->rows, sizeof(guint32) * (starts[finer->group_count] + added + 1));
    group_counter_gather(census, column, coarse);
    const guint32 *codes = census->codes;
    for (guint32 g = 0; g < coarse->group_count; g++) {
        guint32 size = coarse->starts[g + 1] - coarse->starts[g];
        split_group(finer, census, coarse->rows + coarse->starts[g], codes, size);
        codes += size;
    }
}

void trailhead_init(Trailhead *head, gsize row_count, Budget *budget)
{
    *head = (Trailhead){.whole = partition_new(budget)};
    guint32 *rows = buffer_reserve_all(&head->whole.rows, sizeof *rows * row_count);
    guint32 *starts = buffer_reserve(&head->whole.starts, sizeof *starts * 2);
    for (gsize row = 0; row < row_count; row++)
        rows[row] = (guint32)row;
    starts[1] = (guint32)row_count;
    head->whole.group_count = row_count > 1;
}

void trailhead_clear(Trailhead *head)
{
    partition_clear(&head->whole);
}

Trail *trail_new(const CodedTable *table, const Trailhead *head)
{
    Budget *budget = head->whole.rows.budget;
    Trail *trail = g_malloc0(sizeof *trail + sizeof(Step) * (table->column_count + 1));
    *trail = (Trail){table, head, group_counter_new(budget), 0};
    for (guint i = 0; i <= table->column_count; i++)
        trail->steps[i].own = partition_new(budget);
    trail->steps[0].shared = &head->whole;
    return trail;
}

void trail_free(Trail *trail)
{
    for (guint i = 0; i <= trail->table->column_count; i++)
        partition_clear(&trail->steps[i].own);
    group_counter_clear(&trail->census);
    g_free(trail);
}

void trail_follow(Trail *trail, const guint *columns, guint count)
{
    g_assert(count <= trail->table->column_count);
    guint kept = 0;
    while (kept < MIN(count, trail->depth) && trail->steps[kept + 1].column == columns[kept])
        kept++;
    for (guint i = kept; i < count; i++) {
        Step *step = &trail->steps[i + 1];
        step->column = columns[i];
        step->shared = i == 0 && trail->head->singles ? &trail->head->singles[columns[i]] : NULL;
        step->own.group_count = step->next_to_split = 0;
    }
    trail->depth = count;
}

static int compare_variety(const void *a, const void *b, void *table)
{
    const Codes *columns = ((const CodedTable *)table)->columns;
    gsize first = columns[*(const guint *)a].limit;
    gsize second = columns[*(const guint *)b].limit;
    return (first < second) - (first > second);
}

void coded_table_sort_by_variety(const CodedTable *table, guint *columns, guint count)
{
    g_qsort_with_data(columns, (int)count, sizeof *columns, compare_variety, (void *)table);
}

void trail_follow_quickest(Trail *trail, const guint *columns, guint count)
{
    g_autofree guint *sorted = g_memdup2(columns, sizeof *columns * count);
    coded_table_sort_by_variety(trail->table, sorted, count);
    trail_follow(trail, sorted, count);
}

static bool read_step(Trail *trail, Step *step, guint32 *next_group, Stretch *stretch)
{
    const Partition *partition = step->shared ? step->shared : &step->own;
    while (*next_group == partition->group_count) {
        if (step->shared || !read_step(trail, step - 1, &step->next_to_split, stretch))
            return false;
        split_stretch(&step->own, &trail->census, &trail->table->columns[step->column], stretch);
    }
    const guint32 *starts = (const guint32 *)partition->starts.data + *next_group;
    guint32 available = partition->group_count - *next_group;
    guint32 count = 1;
    while (count < available && starts[count] - starts[0] < STRETCH_ROWS)
        count++;
    *stretch = (Stretch){partition->rows.data, starts, count};
    *next_group += count;
    return true;
}

bool trail_read(Trail *trail, guint32 *next_group, Stretch *stretch)
{
    return read_step(trail, &trail->steps[trail->depth], next_group, stretch);
}

Partition trail_take_single(Trail *trail, guint column)
{
    const Partition *whole = &trail->head->whole;
    Partition single = partition_new(whole->rows.budget);
    Stretch all = {whole->rows.data, whole->starts.data, whole->group_count};
    split_stretch(&single, &trail->census, &trail->table->columns[column], &all);
    return single;
}

gsize partition_number_rows(const CodedTable *table, guint32 *numbers, Budget *budget)
{
    g_auto(Trailhead) head;
    trailhead_init(&head, table->row_count, budget);
    g_autoptr(Trail) trail = trail_new(table, &head);
    g_autofree guint *columns = g_new(guint, table->column_count);
    for (guint i = 0; i < table->column_count; i++)
        columns[i] = i;
    trail_follow_quickest(trail, columns, table->column_count);

    /* Each row first names the row that opens its group, whose number it can then copy. */
    for (gsize row = 0; row < table->row_count; row++)
        numbers[row] = (guint32)row;
    Stretch stretch;
    for (guint32 next = 0; trail_read(trail, &next, &stretch);)
        for (guint32 g = 0; g < stretch.group_count; g++)
            for (guint32 i = stretch.starts[g] + 1; i < stretch.starts[g + 1]; i++)
                numbers[stretch.rows[i]] = stretch.rows[stretch.starts[g]];
    guint32 group_count = 0;
    for (gsize row = 0; row < table->row_count; row++)
        numbers[row] = numbers[row] == row ? group_count++ : numbers[numbers[row]];
    return group_count;
}
