/* A bare execution is the twin of a package's run of the same name, or else of an execution whose
 * package has logged no name. All pairs that could be are listed, and the closest are taken first,
 * so that runs which overlap or follow each other quickly each find their own. */
#include "windows_lines.h"

#include "executions.h"

enum {
    MAX_RIVALS = 64 /* on either side of a time */
};

/* Windows' lines and the package's own may be so far apart. */
#define LONGEST_LAG (5 * TICKS_PER_MINUTE)
#define COST_OF_DISAGREEING TICKS_PER_MINUTE

typedef struct {
    Execution *execution;
    TaskRun *run; /* NULL for an execution without a name */
    gint64 start;
    gint64 end;
    bool has_failed;
} Logged;

typedef struct {
    Logged logged;
    Execution *bare;
    gint64 cost;
} Match;

static bool is_bare(const Execution *execution)
{
    return !execution->id && execution->runs->len == 1 &&
           execution_run(execution, 0)->total->executable->basis == BASIS_EVENTS;
}

/* A time may have lost its seconds in a spreadsheet. */
static gint64 latest_for(gint64 time)
{
    return time + (time % TICKS_PER_MINUTE ? TICKS_PER_SECOND : TICKS_PER_MINUTE);
}

static bool may_be_namesake(const TaskRun *bare, const Logged *logged)
{
    bool begins_in_time = bare->start <= logged->end + TICKS_PER_SECOND;
    if (!bare->closed)
        return begins_in_time &&
               (!logged->run->closed || logged->start - bare->start <= LONGEST_LAG);
    return begins_in_time && logged->start <= latest_for(bare->end) &&
           (bare->start != NO_TIME || !logged->run->closed ||
            bare->end - logged->end <= LONGEST_LAG);
}

/* Only the times speak for it, so a single line must be close, or tell of the same failure. */
static bool may_be_nameless(const TaskRun *bare, const Logged *logged)
{
    if (bare->start > logged->start + TICKS_PER_SECOND ||
        (bare->closed && logged->end > latest_for(bare->end)))
        return false;
    if (!bare->closed)
        return logged->start - bare->start <= LONGEST_LAG;
    bool fail_both = logged->has_failed && bare->status == RUN_FAILED;
    return bare->start != NO_TIME || bare->end - logged->end <= (fail_both ? LONGEST_LAG : JITTER);
}

static void consider(GArray *matches, const Logged *logged, Execution *execution)
{
    const TaskRun *bare = execution_run(execution, 0);
    const TaskRun *run = logged->run;
    if (run ? run->total->executable->name != bare->total->executable->name ||
                  !may_be_namesake(bare, logged)
            : !may_be_nameless(bare, logged))
        return;
    Match match = {*logged, execution,
                   ABS(bare->closed ? bare->end - logged->end : bare->start - logged->start)};
    if (!run && run_is_whole(bare))
        match.cost += ABS(bare->start - logged->start);
    if (logged->has_failed != (bare->status == RUN_FAILED) ||
        (run && !run->closed != !bare->closed))
        match.cost += COST_OF_DISAGREEING;
    g_array_append_val(matches, match);
}

static guint count_ending_before(const GPtrArray *bares, gint64 time)
{
    guint low = 0;
    for (guint high = bares->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (((const Execution *)bares->pdata[middle])->end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `bares` is in the order of their last events, which for one without an end is its start. */
static void consider_rivals(GArray *matches, Logged logged, const GPtrArray *bares)
{
    guint next = 0;
    for (int edge = 0; edge < 2; edge++) {
        guint place = count_ending_before(bares, edge ? logged.end : logged.start);
        next = MAX(next, place - MIN(place, MAX_RIVALS));
        for (; next < MIN(place + MAX_RIVALS, bares->len); next++)
            consider(matches, &logged, bares->pdata[next]);
    }
}

static void find_matches(GArray *matches, Execution *execution, const GPtrArray *bares,
                         const Words *words)
{
    bool has_failed = false;
    for (guint i = 0; i < execution->runs->len; i++) {
        TaskRun *run = execution_run(execution, i);
        has_failed |= run->status == RUN_FAILED;
        if (run->total->executable->kind == TASK_PACKAGE)
            consider_rivals(
                matches,
                (Logged){execution, run, run->start == NO_TIME ? execution->start : run->start,
                         run->closed ? run->end : execution->end, run->status == RUN_FAILED},
                bares);
    }
    const TaskRun *root = execution_root(execution, words);
    if (!root || root->total->executable->basis == BASIS_NESTING)
        consider_rivals(matches,
                        (Logged){execution, NULL, execution->start, execution->end, has_failed},
                        bares);
}

static void hand_on_result(const TaskRun *bare, TaskRun *run)
{
    if (bare->has_result)
        run->status = run->has_result ? MAX(run->status, bare->status) : bare->status;
}

/* The bare run becomes the execution's root, unless its first run has that name. */
static void adopt(Execution *execution, const Execution *bare)
{
    TaskRun root = *execution_run(bare, 0);
    TaskRun *first = execution->runs->len ? execution_run(execution, 0) : NULL;
    Executable *executable = first ? first->total->executable : NULL;
    if (executable && executable->name == root.total->executable->name && !executable->moves_data) {
        executable->kind = TASK_PACKAGE;
        executable->basis = BASIS_EVENTS;
        hand_on_result(&root, first);
        return;
    }
    root.total->execution = execution;
    root.start = MIN(root.start, execution->start);
    root.end = root.closed ? MAX(root.end, execution->end) : NO_TIME;
    execution->start = MIN(execution->start, bare->start);
    execution->end = MAX(execution->end, bare->end);
    guint place = 0;
    while (place < execution->runs->len && execution_run(execution, place)->opened < root.opened)
        place++;
    g_array_insert_val(execution->runs, place, root);
}

static int compare_ends(const void *a, const void *b)
{
    gint64 difference = (*(const Execution *const *)a)->end - (*(const Execution *const *)b)->end;
    return (difference > 0) - (difference < 0);
}

static int compare_matches(const void *first, const void *second)
{
    const Match *a = first;
    const Match *b = second;
    int by_name = !a->logged.run - !b->logged.run;
    return by_name ? by_name : (a->cost > b->cost) - (a->cost < b->cost);
}

/* Adds to `taken` each side of a match. Those without a name come last, as adopting moves runs. */
static void take_closest(GArray *matches, GHashTable *taken)
{
    g_array_sort(matches, compare_matches);
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        Logged logged = match->logged;
        void *side = logged.run ? (void *)logged.run : logged.execution;
        if (g_hash_table_contains(taken, match->bare) || !g_hash_table_add(taken, side))
            continue;
        g_hash_table_add(taken, match->bare);
        if (!logged.run) {
            adopt(logged.execution, match->bare);
            continue;
        }
        hand_on_result(execution_run(match->bare, 0), logged.run);
        if (logged.run->total->executable->basis == BASIS_NESTING)
            g_hash_table_add(taken, logged.execution);
    }
}

void windows_lines_merge(Timing *timing)
{
    GPtrArray *all = timing->executions;
    g_autoptr(GPtrArray) bares = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (is_bare(all->pdata[i]))
            g_ptr_array_add(bares, all->pdata[i]);
    g_ptr_array_sort(bares, compare_ends);
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Match));
    for (guint i = 0; bares->len && i < all->len; i++)
        if (((const Execution *)all->pdata[i])->id)
            find_matches(matches, all->pdata[i], bares, timing->log->words);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    take_closest(matches, taken);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        Execution *execution = all->pdata[i];
        if (execution->id || !g_hash_table_contains(taken, execution)) {
            all->pdata[i] = all->pdata[kept];
            all->pdata[kept++] = execution;
        }
    }
    g_ptr_array_set_size(all, (int)kept);
}
