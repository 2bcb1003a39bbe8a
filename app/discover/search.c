/* Exact and approximate constraints are searched for one after the other. The approximate ones
 * come from the lattice. So do the exact ones while sets are small, since it shares each partition
 * among all targets; beyond that they come from hitting sets. */
#include "search.h"

#include "base/error.h"
#include "hitting.h"
#include "lattice.h"

enum {
    MAX_COLUMNS_FOR_EXACT_LATTICE = 2,
    THREAD_BYTES_PER_ROW = 16, /* in which it leaps about */
};

/* The most rows that may be in breach. The division decides, since it rounds as the strength did
 * when that was parsed: a product may fall on either side of a whole number. */
static guint32 allowance_for(double strength, gsize row_count)
{
    gsize holding = (gsize)(strength * (double)row_count);
    while ((double)holding / (double)row_count < strength)
        holding++;
    return (guint32)(row_count - holding);
}

static bool check_finished(const Crew *crew, const char *further_advice, GError **error)
{
    if (!cancel_check(crew->settings->budget->cancel, error))
        return false;
    if (!crew->is_over_budget)
        return true;
    g_autofree char *limit =
        g_format_size_full(crew->settings->budget->limit, G_FORMAT_SIZE_IEC_UNITS);
    return fail(error,
                "the search for keys and dependencies would outgrow its %s of memory.\n"
                "  Narrow it with a lower --max-columns%s, or raise --memory.",
                limit, further_advice);
}

Constraints *search_run(const CodedTable *table, const SearchSettings *settings, GError **error)
{
    g_assert(settings->strength > 0 && settings->strength <= 1);
    if (!table->row_count)
        return constraints_new(settings->budget);
    guint32 allowance = allowance_for(settings->strength, table->row_count);
    bool is_small = settings->max_columns <= MAX_COLUMNS_FOR_EXACT_LATTICE || table->row_count == 1;
    SearchSettings affordable = *settings;
    gsize max_threads =
        budget_working_memory(settings->budget) / THREAD_BYTES_PER_ROW / table->row_count;
    affordable.threads = (guint)CLAMP(max_threads, 1, settings->threads);
    g_autoptr(Crew) crew = crew_new(table, &affordable);
    g_auto(Sketch) sketch = is_small || allowance ? sketch_new(crew) : (Sketch){0};

    if (is_small)
        lattice_search(crew, &sketch, 0);
    else
        hitting_search(crew);
    if (!check_finished(crew, "", error))
        return NULL;
    if (allowance)
        lattice_search(crew, &sketch, allowance);
    if (!crew_has_stopped(crew))
        constraints_sort(crew->found);
    if (!check_finished(crew, " or with --strength 1", error))
        return NULL;
    return g_steal_pointer(&crew->found);
}

Constraint *search_test(const CodedTable *table, const guint *columns, guint count, int dependent,
                        Budget *budget)
{
    g_auto(Trailhead) head;
    trailhead_init(&head, table->row_count, budget);
    g_autoptr(Trail) trail = trail_new(table, &head);
    g_auto(GroupCounter) census = group_counter_new(budget);
    trail_follow_quickest(trail, columns, count);
    Breach breach;
    breach_measure(&breach, trail, &census,
                   dependent == NO_DEPENDENT ? NULL : &table->columns[dependent], G_MAXUINT32);
    Draft draft = {columns,           count,
                   dependent,         (guint32)table->row_count - breach.rows,
                   breach.violations, breach.violation_count};
    Constraint *constraint = g_malloc(draft_size(&draft));
    draft_write(&draft, constraint);
    return constraint;
}
