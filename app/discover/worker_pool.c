/* Threads take a stage's tasks in runs of neighbours, which tend to share partitions. There is no
 * supervising thread: whichever worker finds a report due makes it. */
#include "worker_pool.h"

#include "base/error.h"
#include "base/parallel.h"

enum {
    RUNS_PER_STAGE = 4096,
    ARRAYS_PER_THREAD = 4, /* of a number for each row */
    REPORT_INTERVAL = G_USEC_PER_SEC / 20,
    TIME_TO_ESTIMATE = 2 * G_USEC_PER_SEC,
    HUGE_TIME = 30 * G_USEC_PER_SEC,
};

/* Then the shared partitions, which are read in order, make way for what is not. */
static bool is_short_of_memory(const Crew *crew)
{
    gsize arrays = crew->table.column_count + ARRAYS_PER_THREAD * crew->settings->threads;
    return arrays * sizeof(guint32) * crew->table.row_count >
           budget_working_memory(crew->settings->budget) / 2;
}

static void partition_column(Worker *worker, gsize column, void *singles)
{
    Partition *single = (Partition *)singles + column;
    *single = trail_take_single(worker->trail, (guint)column);
    if (is_short_of_memory(worker->crew))
        partition_spill(single);
}

static void renumber_columns(Crew *crew, const CodedTable *table)
{
    guint count = table->column_count;
    crew->positions = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        crew->positions[i] = i;
    coded_table_sort_by_variety(table, crew->positions, count);
    Codes *columns = g_new(Codes, count);
    for (guint i = 0; i < count; i++)
        columns[i] = table->columns[crew->positions[i]];
    crew->table = (CodedTable){columns, count, table->row_count};
}

Crew *crew_new(const CodedTable *table, const SearchSettings *settings)
{
    guint count = table->column_count;
    g_assert(count <= CODED_TABLE_MAX_COLUMNS && settings->threads > 0);
    Crew *crew = g_new0(Crew, 1);
    crew->settings = settings;
    crew->began_at = g_get_monotonic_time();
    crew->found = constraints_new(settings->budget);
    g_mutex_init(&crew->lock);
    renumber_columns(crew, table);
    crew->set_words = count / 64 + 1;
    for (guint target = 0; target <= count; target++)
        if (target == count ? settings->finds_keys : settings->finds_dependencies)
            set_add(crew->targets, target);

    trailhead_init(&crew->head, table->row_count, settings->budget);
    if (is_short_of_memory(crew))
        partition_spill(&crew->head.whole);
    crew->workers = g_new(Worker, settings->threads);
    for (guint i = 0; i < settings->threads; i++)
        crew->workers[i] = (Worker){crew, trail_new(&crew->table, &crew->head),
                                    group_counter_new(settings->budget)};
    crew->head.singles = g_new0(Partition, count);
    crew_run(crew, (Stage){"grouping", partition_column, count, crew->head.singles, 0});
    /* Their tools have grown to the whole table, which few later groups come near. */
    for (guint i = 0; i < settings->threads; i++) {
        trail_free(crew->workers[i].trail);
        crew->workers[i].trail = trail_new(&crew->table, &crew->head);
    }
    return crew;
}

void crew_free(Crew *crew)
{
    for (guint i = 0; i < crew->settings->threads; i++) {
        trail_free(crew->workers[i].trail);
        group_counter_clear(&crew->workers[i].census);
    }
    for (guint i = 0; i < crew->table.column_count; i++)
        partition_clear(&crew->head.singles[i]);
    g_free(crew->head.singles);
    trailhead_clear(&crew->head);
    g_clear_pointer(&crew->found, constraints_free);
    g_mutex_clear(&crew->lock);
    g_free(crew->workers);
    g_free((Codes *)crew->table.columns);
    g_free(crew->positions);
    g_free(crew);
}

/* Supposes that the stage's tasks are alike, and that a first one is at least a quarter done. */
static bool looks_huge(const Crew *crew, gint64 now)
{
    double in_stage = (double)(now - crew->stage_began_at);
    double before_stage = (double)(crew->stage_began_at - crew->began_at);
    double fraction = MAX((double)crew->tasks_done, 0.25) / (double)crew->stage->task_count;
    double from_stage = in_stage / fraction * (1 + crew->stage->work_to_follow);
    return before_stage + (in_stage > TIME_TO_ESTIMATE ? from_stage : 0) > HUGE_TIME;
}

static void report(Crew *crew, gint64 now)
{
    const SearchSettings *settings = crew->settings;
    double fraction = (double)crew->tasks_done / (double)crew->stage->task_count;
    if (settings->progress)
        settings->progress->report(settings->progress->context,
                                   (Advance){crew->stage->name, fraction, 0});
    if (settings->on_long_search && !crew->has_warned && looks_huge(crew, now)) {
        crew->has_warned = true;
        settings->on_long_search(settings->context);
    }
}

bool crew_has_stopped(const Crew *crew)
{
    return crew->is_over_budget || cancel_is_requested(crew->settings->budget->cancel);
}

bool crew_goes_on(Crew *crew)
{
    gint64 now = g_get_monotonic_time();
    if (now >= crew->next_report_at) {
        crew->next_report_at = now + REPORT_INTERVAL;
        g_mutex_lock(&crew->lock);
        report(crew, now);
        g_mutex_unlock(&crew->lock);
    }
    return !crew_has_stopped(crew);
}

static void work(void *context, gsize number)
{
    Crew *crew = context;
    Worker *worker = &crew->workers[number];
    const Stage *stage = crew->stage;
    gsize run = stage->task_count / RUNS_PER_STAGE + 1;
    while (crew_goes_on(crew)) {
        gsize first = atomic_fetch_add(&crew->tasks_taken, run);
        if (first >= stage->task_count)
            break;
        gsize end = MIN(first + run, stage->task_count);
        for (gsize i = first; i < end && !crew_has_stopped(crew); i++)
            stage->task(worker, i, stage->context);
        crew->tasks_done += end - first;
    }
}

void crew_run(Crew *crew, Stage stage)
{
    crew->stage = &stage;
    crew->tasks_taken = crew->tasks_done = 0;
    crew->stage_began_at = g_get_monotonic_time();
    guint threads = crew->settings->threads;
    parallel_for(threads, MIN(threads, stage.task_count), work, crew);
    crew->stage = NULL;
}

/* The other half of the budget is for partitions, and for sorting what was claimed. */
bool crew_claim(Crew *crew, gsize bytes)
{
    if (atomic_fetch_add(&crew->claimed, bytes) + bytes > crew->settings->budget->limit / 2)
        crew->is_over_budget = true;
    return !crew->is_over_budget;
}

void crew_release(Crew *crew, gsize bytes)
{
    crew->claimed -= bytes;
}

const Codes *crew_target_codes(const Crew *crew, guint target)
{
    return target < crew->table.column_count ? &crew->table.columns[target] : NULL;
}

void crew_record(Crew *crew, const guint *columns, guint count, guint target, const Breach *breach)
{
    guint positions[CODED_TABLE_MAX_COLUMNS];
    for (guint i = 0; i < count; i++)
        positions[i] = crew->positions[columns[i]];
    int dependent = crew_target_codes(crew, target) ? (int)crew->positions[target] : NO_DEPENDENT;
    Draft draft = {positions, count, dependent, (guint32)crew->table.row_count, NULL, 0};
    if (breach) {
        draft.holding_rows -= breach->rows;
        draft.violations = breach->violations;
        draft.violation_count = breach->violation_count;
    }
    if (!crew_claim(crew, draft_size(&draft) + sizeof(Constraint *)))
        return;
    g_mutex_lock(&crew->lock);
    constraints_add(crew->found, &draft);
    g_mutex_unlock(&crew->lock);
}
