/* Two rows that differ in a target give a *difference*: the other columns in which they differ.
 * A set of columns determines the target exactly if it hits every difference, so the minimal
 * determinants are the minimal hitting sets. Each target has a search of its own.
 *
 * The sets are enumerated depth first, as in MMCS (Murakami and Uno): take a difference that is not
 * yet hit, and try each of its columns. A set stays minimal while each of its columns has a
 * *critical* difference, one that no other hits.
 *
 * There are too many pairs of rows to list, so the search starts with no differences, as in
 * HPIValid (Birnick and others). A set that hits all the known ones is checked on the table. It
 * either holds, or yields pairs of rows whose differences it misses, and the search goes on with
 * those. Pruning by the known differences alone loses nothing, given the order of the branches: a
 * branch may use the columns of earlier ones, so a set's subsets have been refuted before it. */
#include "hitting.h"

enum {
    SAMPLED_PAIRS = 64 /* from a check that fails */
};

typedef struct {
    Buffer sets;
    gsize count;
} Differences;

/* The state of the search with some columns chosen. */
typedef struct {
    Differences unhit;
    Differences critical; /* of the first chosen column, then of the second, and so on */
    Buffer critical_ends; /* of gsize: where each column's part of `critical` ends */
    ColumnSet allowed;    /* the columns that may yet be chosen */
    ColumnSet branches;
} HittingNode;

typedef struct {
    Worker *worker;
    guint target;
    guint words; /* in a set */
    guint *chosen;
    HittingNode *nodes; /* by the count of chosen columns */
    Differences sample; /* from the latest check; none is a subset of another */
} TargetSearch;

static inline guint64 *difference_at(const Differences *list, gsize index, guint words)
{
    return (guint64 *)list->sets.data + index * words;
}

/* Makes space for `extra` more sets, and returns where the first of them goes. */
static inline guint64 *reserve_differences(Differences *list, gsize extra, guint words)
{
    buffer_reserve(&list->sets, sizeof(guint64) * words * (list->count + extra));
    return difference_at(list, list->count, words);
}

/* Adds the difference of two rows. Only minimal differences are kept, because a set that hits one
 * also hits its supersets. */
static void add_to_sample(TargetSearch *search, guint32 row, guint32 other_row)
{
    const CodedTable *table = &search->worker->pool->table;
    Differences *sample = &search->sample;
    guint words = search->words;
    guint64 *added = memset(reserve_differences(sample, 1, words), 0, sizeof *added * words);
    for (guint c = 0; c < table->column_count; c++) {
        const Codes *column = &table->columns[c];
        added[c / 64] |= (guint64)(codes_get(column, row) != codes_get(column, other_row))
                         << c % 64;
    }
    column_set_remove(added, search->target);
    for (gsize i = 0; i < sample->count; i++)
        if (column_set_is_subset(difference_at(sample, i, words), added, words))
            return;
    gsize kept = 0;
    for (gsize i = 0; i <= sample->count; i++) {
        const guint64 *difference = difference_at(sample, i, words);
        if (difference == added || !column_set_is_subset(added, difference, words))
            column_set_copy(difference_at(sample, kept++, words), difference, words);
    }
    sample->count = kept;
}

/* Samples neighbours in a group that differ in the target. Returns how many pairs it took. */
static guint sample_chunk(TargetSearch *search, const GroupList *chunk, guint wanted)
{
    const Codes *dependent = worker_pool_target_codes(search->worker->pool, search->target);
    const guint32 *rows = chunk->rows;
    guint pairs = 0;
    for (guint32 g = 0; g < chunk->group_count; g++) {
        for (guint32 i = chunk->starts[g] + 1; i < chunk->starts[g + 1]; i++) {
            if (dependent && codes_get(dependent, rows[i - 1]) == codes_get(dependent, rows[i]))
                continue;
            add_to_sample(search, rows[i - 1], rows[i]);
            if (++pairs == wanted)
                return pairs;
        }
    }
    return pairs;
}

/* Checks the chosen columns on the table. If they fail, it leaves a sample of the differences that
 * they miss. */
static bool holds(TargetSearch *search, guint depth)
{
    PartitionCache *partitions = search->worker->partitions;
    partition_cache_select(partitions, search->chosen, depth);
    search->sample.count = 0;
    guint pairs = 0;
    GroupList chunk;
    for (guint32 next = 0;
         pairs < SAMPLED_PAIRS && partition_cache_read(partitions, &next, &chunk);)
        pairs += sample_chunk(search, &chunk, SAMPLED_PAIRS - pairs);
    return pairs == 0;
}

/* Adds the sample to every node on the path. A subset misses whatever the chosen columns miss. */
static void learn_sample(TargetSearch *search, guint depth)
{
    gsize count = search->sample.count;
    for (guint d = 0; d <= depth; d++) {
        Differences *unhit = &search->nodes[d].unhit;
        memcpy(reserve_differences(unhit, count, search->words), search->sample.sets.data,
               sizeof(guint64) * search->words * count);
        unhit->count += count;
    }
}

/* Appends those differences from `start` to `end` that have the column, or those that lack it. */
static inline void filter_differences(Differences *to, const Differences *from, gsize start,
                                      gsize end, guint column, bool has_column, guint words)
{
    guint64 *added = reserve_differences(to, end - start, words);
    gsize kept = 0;
    for (gsize i = start; i < end; i++) {
        const guint64 *difference = difference_at(from, i, words);
        column_set_copy(added + kept * words, difference, words);
        kept += column_set_has(difference, column) == has_column;
    }
    to->count += kept;
}

/* Forbids the columns that are in all critical differences of a chosen column. Adding one of them
 * would make the chosen column redundant. */
static void forbid_redundant(HittingNode *node, gsize first_critical, guint words)
{
    for (guint w = 0; w < words; w++) {
        guint64 redundant = node->allowed[w];
        for (gsize i = first_critical; redundant && i < node->critical.count; i++)
            redundant &= difference_at(&node->critical, i, words)[w];
        node->allowed[w] &= ~redundant;
    }
}

/* Adds a column to the `depth` chosen ones, and sets up the next node. */
static void choose(TargetSearch *search, guint depth, guint column)
{
    guint words = search->words;
    const HittingNode *parent = &search->nodes[depth];
    HittingNode *child = &search->nodes[depth + 1];
    search->chosen[depth] = column;
    column_set_copy(child->allowed, parent->allowed, words);
    child->unhit.count = child->critical.count = 0;
    filter_differences(&child->unhit, &parent->unhit, 0, parent->unhit.count, column, false, words);

    const gsize *parent_ends = parent->critical_ends.data;
    gsize *ends = buffer_reserve(&child->critical_ends, sizeof *ends * (depth + 1));
    for (guint i = 0; i <= depth; i++) {
        gsize first = child->critical.count;
        if (i < depth)
            filter_differences(&child->critical, &parent->critical, i ? parent_ends[i - 1] : 0,
                               parent_ends[i], column, false, words);
        else
            filter_differences(&child->critical, &parent->unhit, 0, parent->unhit.count, column,
                               true, words);
        ends[i] = child->critical.count;
        forbid_redundant(child, first, words);
    }
}

/* Branches on the difference that leaves the fewest choices. */
static void pick_branches(HittingNode *node, guint words)
{
    guint fewest = G_MAXUINT;
    for (gsize i = 0; fewest && i < node->unhit.count; i++) {
        const guint64 *difference = difference_at(&node->unhit, i, words);
        guint choices = column_set_count_shared(difference, node->allowed, words);
        if (choices < fewest) {
            fewest = choices;
            column_set_copy(node->branches, difference, words);
        }
    }
    column_set_intersect(node->branches, node->allowed, words);
}

static void explore(TargetSearch *search, guint depth)
{
    WorkerPool *pool = search->worker->pool;
    HittingNode *node = &search->nodes[depth];
    if (!node->unhit.count) {
        if (holds(search, depth)) {
            worker_pool_record(pool, search->chosen, depth, search->target, 0, NULL);
            return;
        }
        learn_sample(search, depth);
    }
    if (depth == pool->settings->max_columns)
        return;
    pick_branches(node, search->words);
    column_set_subtract(node->allowed, node->branches, search->words);
    /* The column of the highest cardinality comes last, so the biggest branch has the smallest
     * partitions. */
    for (guint column = pool->table.column_count; column_set_previous(node->branches, &column);) {
        if (!worker_pool_pulse(pool))
            return;
        choose(search, depth, column);
        explore(search, depth + 1);
        column_set_add(node->allowed, column);
    }
}

static void search_target(Worker *worker, gsize number, void *targets)
{
    const WorkerPool *pool = worker->pool;
    guint count = pool->table.column_count;
    Buffer empty = {.budget = pool->settings->budget};
    g_autofree guint *chosen = g_new(guint, count);
    g_autofree HittingNode *nodes = g_new(HittingNode, count + 1);
    for (guint i = 0; i <= count; i++)
        nodes[i] =
            (HittingNode){.unhit.sets = empty, .critical.sets = empty, .critical_ends = empty};
    for (guint column = 0; column < count; column++)
        column_set_add(nodes[0].allowed, column);
    TargetSearch search = {worker,    ((guint *)targets)[number], pool->set_words, chosen, nodes,
                           {empty, 0}};
    explore(&search, 0);
    for (guint i = 0; i <= count; i++) {
        buffer_clear(&nodes[i].unhit.sets);
        buffer_clear(&nodes[i].critical.sets);
        buffer_clear(&nodes[i].critical_ends);
    }
    buffer_clear(&search.sample.sets);
}

void hitting_search(WorkerPool *pool)
{
    g_assert(pool->table.row_count > 1);
    g_autofree guint *targets = g_new(guint, pool->table.column_count + 1);
    gsize count = 0;
    for (guint target = pool->table.column_count + 1; column_set_previous(pool->targets, &target);)
        targets[count++] = target;
    worker_pool_run(pool, (SearchPhase){"searching", search_target, count, targets, 0});
}
