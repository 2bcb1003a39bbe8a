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
    Buffer critical_ends; /* of gsize: where each column's part of that ends */
    ColumnSet allowed;    /* the columns that may yet be chosen */
    ColumnSet branches;
} Node;

typedef struct {
    Worker *worker;
    guint target;
    guint words; /* in a set */
    guint *chosen;
    Node *nodes;        /* by the count of chosen columns */
    Differences sample; /* from the latest check; none is within another */
} Hunt;

static inline guint64 *difference_at(const Differences *list, gsize index, guint words)
{
    return (guint64 *)list->sets.data + index * words;
}

/* Returns the end of the list, after which `extra` sets may be written. */
static inline guint64 *make_room(Differences *list, gsize extra, guint words)
{
    buffer_reserve(&list->sets, sizeof(guint64) * words * (list->count + extra));
    return difference_at(list, list->count, words);
}

static void add_to_sample(Hunt *hunt, guint32 row, guint32 other_row)
{
    const CodedTable *table = &hunt->worker->crew->table;
    Differences *sample = &hunt->sample;
    guint words = hunt->words;
    guint64 *added = memset(make_room(sample, 1, words), 0, sizeof *added * words);
    for (guint c = 0; c < table->column_count; c++) {
        const Codes *column = &table->columns[c];
        added[c / 64] |= (guint64)(codes_get(column, row) != codes_get(column, other_row))
                         << c % 64;
    }
    set_remove(added, hunt->target);
    for (gsize i = 0; i < sample->count; i++)
        if (set_is_within(difference_at(sample, i, words), added, words))
            return;
    gsize kept = 0;
    for (gsize i = 0; i <= sample->count; i++) {
        const guint64 *difference = difference_at(sample, i, words);
        if (difference == added || !set_is_within(added, difference, words))
            set_copy(difference_at(sample, kept++, words), difference, words);
    }
    sample->count = kept;
}

/* Samples neighbours in a group that differ in the target. Returns how many pairs it took. */
static guint sample_stretch(Hunt *hunt, const Stretch *stretch, guint wanted)
{
    const Codes *dependent = crew_target_codes(hunt->worker->crew, hunt->target);
    const guint32 *rows = stretch->rows;
    guint pairs = 0;
    for (guint32 g = 0; g < stretch->group_count; g++) {
        for (guint32 i = stretch->starts[g] + 1; i < stretch->starts[g + 1]; i++) {
            if (dependent && codes_get(dependent, rows[i - 1]) == codes_get(dependent, rows[i]))
                continue;
            add_to_sample(hunt, rows[i - 1], rows[i]);
            if (++pairs == wanted)
                return pairs;
        }
    }
    return pairs;
}

/* If the chosen columns fail on the table, leaves a sample of the differences that they miss. */
static bool holds(Hunt *hunt, guint depth)
{
    Trail *trail = hunt->worker->trail;
    trail_follow(trail, hunt->chosen, depth);
    hunt->sample.count = 0;
    guint pairs = 0;
    Stretch stretch;
    for (guint32 next = 0; pairs < SAMPLED_PAIRS && trail_read(trail, &next, &stretch);)
        pairs += sample_stretch(hunt, &stretch, SAMPLED_PAIRS - pairs);
    return pairs == 0;
}

/* What the chosen columns miss, every shorter choice on the way to them misses too. */
static void learn_sample(Hunt *hunt, guint depth)
{
    gsize count = hunt->sample.count;
    for (guint d = 0; d <= depth; d++) {
        Differences *unhit = &hunt->nodes[d].unhit;
        memcpy(make_room(unhit, count, hunt->words), hunt->sample.sets.data,
               sizeof(guint64) * hunt->words * count);
        unhit->count += count;
    }
}

/* Appends those differences from `start` to `end` that have the column, or those that lack it. */
static inline void sift(Differences *to, const Differences *from, gsize start, gsize end,
                        guint column, bool has_column, guint words)
{
    guint64 *room = make_room(to, end - start, words);
    gsize kept = 0;
    for (gsize i = start; i < end; i++) {
        const guint64 *difference = difference_at(from, i, words);
        set_copy(room + kept * words, difference, words);
        kept += set_has(difference, column) == has_column;
    }
    to->count += kept;
}

/* A column that is in all the critical differences of a chosen one would make that needless. */
static void forbid_rivals(Node *node, gsize first_critical, guint words)
{
    for (guint w = 0; w < words; w++) {
        guint64 rivals = node->allowed[w];
        for (gsize i = first_critical; rivals && i < node->critical.count; i++)
            rivals &= difference_at(&node->critical, i, words)[w];
        node->allowed[w] &= ~rivals;
    }
}

/* Sets up the node after `depth`. */
static void choose(Hunt *hunt, guint depth, guint column)
{
    guint words = hunt->words;
    const Node *parent = &hunt->nodes[depth];
    Node *child = &hunt->nodes[depth + 1];
    hunt->chosen[depth] = column;
    set_copy(child->allowed, parent->allowed, words);
    child->unhit.count = child->critical.count = 0;
    sift(&child->unhit, &parent->unhit, 0, parent->unhit.count, column, false, words);

    const gsize *parent_ends = parent->critical_ends.data;
    gsize *ends = buffer_reserve(&child->critical_ends, sizeof *ends * (depth + 1));
    for (guint i = 0; i <= depth; i++) {
        gsize first = child->critical.count;
        if (i < depth)
            sift(&child->critical, &parent->critical, i ? parent_ends[i - 1] : 0, parent_ends[i],
                 column, false, words);
        else
            sift(&child->critical, &parent->unhit, 0, parent->unhit.count, column, true, words);
        ends[i] = child->critical.count;
        forbid_rivals(child, first, words);
    }
}

/* Branches on the difference that leaves the fewest choices. */
static void pick_branches(Node *node, guint words)
{
    guint fewest = G_MAXUINT;
    for (gsize i = 0; fewest && i < node->unhit.count; i++) {
        const guint64 *difference = difference_at(&node->unhit, i, words);
        guint choices = set_count_shared(difference, node->allowed, words);
        if (choices < fewest) {
            fewest = choices;
            set_copy(node->branches, difference, words);
        }
    }
    set_intersect(node->branches, node->allowed, words);
}

static void explore(Hunt *hunt, guint depth)
{
    Crew *crew = hunt->worker->crew;
    Node *node = &hunt->nodes[depth];
    if (!node->unhit.count) {
        if (holds(hunt, depth)) {
            crew_record(crew, hunt->chosen, depth, hunt->target, NULL);
            return;
        }
        learn_sample(hunt, depth);
    }
    if (depth == crew->settings->max_columns)
        return;
    pick_branches(node, hunt->words);
    set_subtract(node->allowed, node->branches, hunt->words);
    /* The most varied column comes last, so the biggest branch has the smallest partitions. */
    for (guint column = crew->table.column_count; set_step_down(node->branches, &column);) {
        if (!crew_goes_on(crew))
            return;
        choose(hunt, depth, column);
        explore(hunt, depth + 1);
        set_add(node->allowed, column);
    }
}

static void hunt_target(Worker *worker, gsize number, void *targets)
{
    const Crew *crew = worker->crew;
    guint count = crew->table.column_count;
    Buffer empty = {.budget = crew->settings->budget};
    g_autofree guint *chosen = g_new(guint, count);
    g_autofree Node *nodes = g_new(Node, count + 1);
    for (guint i = 0; i <= count; i++)
        nodes[i] = (Node){.unhit.sets = empty, .critical.sets = empty, .critical_ends = empty};
    for (guint column = 0; column < count; column++)
        set_add(nodes[0].allowed, column);
    Hunt hunt = {worker, ((guint *)targets)[number], crew->set_words, chosen, nodes, {empty, 0}};
    explore(&hunt, 0);
    for (guint i = 0; i <= count; i++) {
        buffer_clear(&nodes[i].unhit.sets);
        buffer_clear(&nodes[i].critical.sets);
        buffer_clear(&nodes[i].critical_ends);
    }
    buffer_clear(&hunt.sample.sets);
}

void hitting_search(Crew *crew)
{
    g_assert(crew->table.row_count > 1);
    g_autofree guint *targets = g_new(guint, crew->table.column_count + 1);
    gsize count = 0;
    for (guint target = crew->table.column_count + 1; set_step_down(crew->targets, &target);)
        targets[count++] = target;
    crew_run(crew, (Stage){"searching", hunt_target, count, targets, 0});
}
