/* Threads take the tasks of a phase in runs of neighbours, because those tend to share partitions.
 * No thread supervises the others. Whichever worker finds that a report is due makes it. */
#include "worker_pool.h"

#include "base/parallel.h"

enum {
    RUNS_PER_PHASE = 4096,
    ARRAYS_PER_THREAD = 4, /* of a number for each row */
    REPORT_INTERVAL = G_USEC_PER_SEC / 20,
    TIME_TO_ESTIMATE = 2 * G_USEC_PER_SEC, /* before this, a phase's speed says too little */
    LONG_SEARCH_TIME = 30 * G_USEC_PER_SEC,
};

/* The shared partitions are read in order, so they lose little in a file. When memory is short,
 * they leave it to the arrays that are read at random. */
static void spill_if_short_of_memory(const WorkerPool *pool, Partition *partition)
{
    gsize arrays = pool->table.column_count + ARRAYS_PER_THREAD * pool->settings->threads;
    if (arrays * sizeof(guint32) * pool->table.row_count >
        budget_working_memory(pool->settings->budget) / 2)
        partition_spill(partition);
}

static void renumber_columns(WorkerPool *pool, const CodedTable *table)
{
    guint count = table->column_count;
    pool->positions = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        pool->positions[i] = i;
    coded_table_sort_by_cardinality(table, pool->positions, count);
    Codes *columns = g_new(Codes, count);
    for (guint i = 0; i < count; i++)
        columns[i] = table->columns[pool->positions[i]];
    pool->table = (CodedTable){columns, count, table->row_count};
    pool->set_words = count / 64 + 1;
}

/* The named columns of a template go into the base partition. The search then need not know of
 * them. */
static void choose_columns(WorkerPool *pool)
{
    const CandidateTemplate *template = pool->template;
    g_auto(CodeCounter) counter = code_counter_new(pool->settings->budget);
    pool->base = partition_of_all_rows(pool->table.row_count, pool->settings->budget);
    for (guint column = 0; column < pool->table.column_count; column++) {
        guint position = pool->positions[column];
        if (template && column_list_has(template->named, position)) {
            g_auto(Partition) coarse = pool->base;
            pool->base = partition_split(&coarse, &pool->table.columns[column], &counter);
            continue;
        }
        if (!template || column_list_has(template->addable, position))
            column_set_add(pool->addable, column);
        if (pool->settings->finds_dependencies &&
            (!template || column_list_has(template->dependents, position)))
            column_set_add(pool->targets, column);
    }
    if (pool->settings->finds_keys)
        column_set_add(pool->targets, pool->table.column_count);
    spill_if_short_of_memory(pool, &pool->base);
}

static void partition_by_column(Worker *worker, gsize column, void *context G_GNUC_UNUSED)
{
    const WorkerPool *pool = worker->pool;
    if (!column_set_has(pool->addable, (guint)column))
        return;
    pool->by_column[column] =
        partition_split(&pool->base, &pool->table.columns[column], &worker->violations.codes);
    spill_if_short_of_memory(pool, &pool->by_column[column]);
}

WorkerPool *worker_pool_new(const CodedTable *table, const SearchSettings *settings,
                            const CandidateTemplate *template)
{
    g_assert(table->column_count <= CODED_TABLE_MAX_COLUMNS && settings->threads > 0);
    WorkerPool *pool = g_new(WorkerPool, 1);
    *pool = (WorkerPool){settings,
                         template,
                         .low_bytes.budget = settings->budget,
                         .found = constraints_new(settings->budget),
                         .by_column = g_new0(Partition, table->column_count),
                         .workers = g_new(Worker, settings->threads),
                         .began_at = g_get_monotonic_time()};
    g_mutex_init(&pool->lock);
    renumber_columns(pool, table);
    choose_columns(pool);
    guint max_violations = template ? template->max_violations : MAX_VIOLATIONS;
    ViolationUnit unit = template ? VIOLATION_PER_GROUP : VIOLATION_PER_VALUE;
    /* Only a search of several columns reads the partition by one column more than once. */
    const Partition *shared = settings->max_columns > 1 ? pool->by_column : NULL;
    for (guint i = 0; i < settings->threads; i++)
        pool->workers[i] = (Worker){pool, partition_cache_new(&pool->table, &pool->base, shared),
                                    violation_counter_new(max_violations, unit, settings->budget)};
    if (!shared)
        return pool;
    worker_pool_run(pool,
                    (SearchPhase){"grouping", partition_by_column, table->column_count, NULL, 0});
    /* The counters have grown to the size of the table, which few later groups come near. */
    for (guint i = 0; i < settings->threads; i++)
        code_counter_clear(&pool->workers[i].violations.codes);
    return pool;
}

void worker_pool_free(WorkerPool *pool)
{
    for (guint i = 0; i < pool->settings->threads; i++) {
        partition_cache_free(pool->workers[i].partitions);
        violation_counter_clear(&pool->workers[i].violations);
    }
    for (guint i = 0; i < pool->table.column_count; i++)
        partition_clear(&pool->by_column[i]);
    g_free(pool->by_column);
    partition_clear(&pool->base);
    buffer_clear(&pool->low_bytes);
    g_clear_pointer(&pool->found, constraints_free);
    g_mutex_clear(&pool->lock);
    g_free(pool->workers);
    g_free((Codes *)pool->table.columns);
    g_free(pool->positions);
    g_free(pool);
}

/* Assumes that the tasks of the phase are alike, and that the first is at least a quarter done. */
static bool will_take_long(const WorkerPool *pool, gint64 now)
{
    double in_phase = (double)(now - pool->phase_began_at);
    double before_phase = (double)(pool->phase_began_at - pool->began_at);
    double fraction = MAX((double)pool->tasks_done, 0.25) / (double)pool->phase->task_count;
    double from_phase_on = in_phase / fraction * (1 + pool->phase->work_to_follow);
    return before_phase + (in_phase > TIME_TO_ESTIMATE ? from_phase_on : 0) > LONG_SEARCH_TIME;
}

static void report(WorkerPool *pool, gint64 now)
{
    const SearchSettings *settings = pool->settings;
    double fraction = (double)pool->tasks_done / (double)pool->phase->task_count;
    if (settings->progress)
        settings->progress->report(settings->progress->context,
                                   (ProgressUpdate){pool->phase->name, fraction, 0});
    if (settings->on_long_search && !pool->has_warned && will_take_long(pool, now)) {
        pool->has_warned = true;
        settings->on_long_search(settings->context);
    }
}

bool worker_pool_has_stopped(const WorkerPool *pool)
{
    return pool->is_over_budget || cancel_is_requested(pool->settings->budget->cancel);
}

bool worker_pool_pulse(WorkerPool *pool)
{
    gint64 now = g_get_monotonic_time();
    if (now >= pool->next_report_at) {
        pool->next_report_at = now + REPORT_INTERVAL;
        g_mutex_lock(&pool->lock);
        report(pool, now);
        g_mutex_unlock(&pool->lock);
    }
    return !worker_pool_has_stopped(pool);
}

static void run_worker(void *context, gsize number)
{
    WorkerPool *pool = context;
    Worker *worker = &pool->workers[number];
    const SearchPhase *phase = pool->phase;
    gsize run_length = phase->task_count / RUNS_PER_PHASE + 1;
    while (worker_pool_pulse(pool)) {
        gsize first = atomic_fetch_add(&pool->tasks_taken, run_length);
        if (first >= phase->task_count)
            break;
        gsize end = MIN(first + run_length, phase->task_count);
        for (gsize i = first; i < end && !worker_pool_has_stopped(pool); i++)
            phase->run_task(worker, i, phase->context);
        pool->tasks_done += end - first;
    }
}

void worker_pool_run(WorkerPool *pool, SearchPhase phase)
{
    pool->phase = &phase;
    pool->tasks_taken = pool->tasks_done = 0;
    pool->phase_began_at = g_get_monotonic_time();
    guint threads = pool->settings->threads;
    parallel_for(threads, MIN(threads, phase.task_count), run_worker, pool);
    pool->phase = NULL;
}

/* Half of the budget may be claimed. The rest is for partitions, and for sorting what was claimed.
 * A template is exempt: its caller has limited its candidates, and they spill like any buffer. */
bool worker_pool_claim(WorkerPool *pool, gsize bytes)
{
    gsize claimed = atomic_fetch_add(&pool->claimed, bytes) + bytes;
    if (claimed > pool->settings->budget->limit / 2 && !pool->template)
        pool->is_over_budget = true;
    return !pool->is_over_budget;
}

void worker_pool_release(WorkerPool *pool, gsize bytes)
{
    pool->claimed -= bytes;
}

void worker_pool_record(WorkerPool *pool, const guint *columns, guint count, guint target,
                        guint32 violating_rows, const GArray *violations)
{
    guint positions[CODED_TABLE_MAX_COLUMNS];
    for (guint i = 0; i < count; i++)
        positions[i] = pool->positions[columns[i]];
    int dependent = target < pool->table.column_count ? (int)pool->positions[target] : NO_DEPENDENT;
    ConstraintParts parts = {positions, count, dependent,
                             (guint32)pool->table.row_count - violating_rows, violations};
    if (!worker_pool_claim(pool, constraint_size(&parts) + sizeof(Constraint *)))
        return;
    g_mutex_lock(&pool->lock);
    constraints_add(pool->found, &parts);
    g_mutex_unlock(&pool->lock);
}
