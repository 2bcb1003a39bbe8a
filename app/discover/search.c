/* Exact constraints are searched for first, and approximate ones after them. The approximate ones
 * come from the lattice. So do the exact ones while the sets are small, because the lattice shares
 * each partition among all targets. Larger exact ones come from hitting sets. */
#include "search.h"

#include "hitting.h"
#include "lattice.h"

enum {
    MAX_COLUMNS_FOR_EXACT_LATTICE = 2,
    THREAD_BYTES_PER_ROW = 16, /* of the arrays that a thread reads at random */
};

/* Returns how many rows may violate a constraint that has the strength. The test is a division,
 * because that rounds as the strength did when it was parsed. A product may fall on either side of
 * a whole number. */
static guint32 allowance_for(double strength, gsize row_count)
{
    gsize holding = (gsize)(strength * (double)row_count);
    while ((double)holding / (double)row_count < strength)
        holding++;
    return (guint32)(row_count - holding);
}

static guint threads_that_fit(guint wanted, const Budget *budget, gsize row_count)
{
    gsize fitting = budget_working_memory(budget) / THREAD_BYTES_PER_ROW / row_count;
    return (guint)CLAMP(fitting, 1, wanted);
}

static bool check_finished(const WorkerPool *pool, const char *further_advice, GError **error)
{
    if (!cancel_check(pool->settings->budget->cancel, error))
        return false;
    if (!pool->is_over_budget)
        return true;
    g_autofree char *limit =
        g_format_size_full(pool->settings->budget->limit, G_FORMAT_SIZE_IEC_UNITS);
    return fail(error,
                "the search for keys and dependencies would outgrow its %s of memory.\n"
                "  Narrow it with a lower --max-columns%s, or raise --memory.",
                limit, further_advice);
}

static Constraints *take_results(WorkerPool *pool, GError **error)
{
    if (!worker_pool_has_stopped(pool))
        constraints_sort(pool->found);
    return check_finished(pool, " or with --strength 1", error) ? g_steal_pointer(&pool->found)
                                                                : NULL;
}

Constraints *search_run(const CodedTable *table, const SearchSettings *settings, GError **error)
{
    g_assert(settings->strength > 0 && settings->strength <= 1);
    if (!table->row_count)
        return constraints_new(settings->budget);
    SearchSettings fitted = *settings;
    fitted.threads = threads_that_fit(settings->threads, settings->budget, table->row_count);
    g_autoptr(WorkerPool) pool = worker_pool_new(table, &fitted, NULL);
    if (settings->max_columns <= MAX_COLUMNS_FOR_EXACT_LATTICE || table->row_count == 1)
        lattice_search(pool, 0);
    else
        hitting_search(pool);
    if (!check_finished(pool, "", error))
        return NULL;
    guint32 allowance = allowance_for(settings->strength, table->row_count);
    if (allowance)
        lattice_search(pool, allowance);
    return take_results(pool, error);
}

Constraints *search_template(const LoadedTable *table, const CandidateTemplate *template,
                             guint wildcard_count, GError **error)
{
    g_autofree Codes *columns = table_codes(table);
    SearchSettings settings = {
        .max_columns = wildcard_count,
        .finds_keys = !template->dependents,
        .finds_dependencies = template->dependents,
        .threads = threads_that_fit(table->threads, table->budget, table->row_count),
        .budget = table->budget,
        .progress = table->progress,
    };
    g_autoptr(WorkerPool) pool = worker_pool_new(
        &(CodedTable){columns, table->column_count, table->row_count}, &settings, template);
    lattice_search(pool, template->allowance);
    return take_results(pool, error);
}

Constraint *search_test(const CodedTable *table, const guint *columns, guint count, int dependent,
                        Budget *budget)
{
    g_auto(Partition) all_rows = partition_of_all_rows(table->row_count, budget);
    g_autoptr(PartitionCache) cache = partition_cache_new(table, &all_rows, NULL);
    partition_cache_select_once(cache, columns, count);
    g_auto(ViolationCounter) counter =
        violation_counter_new(MAX_VIOLATIONS, VIOLATION_PER_VALUE, budget);
    violations_count(&counter, cache, dependent == NO_DEPENDENT ? NULL : &table->columns[dependent],
                     G_MAXUINT32);
    g_autoptr(GArray) violations = violations_list(&counter);
    return constraint_new(&(ConstraintParts){
        columns, count, dependent, (guint32)table->row_count - counter.violating_rows, violations});
}
