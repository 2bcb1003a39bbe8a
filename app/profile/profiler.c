/* Finishing a column is two tasks: one reads its values, and as soon as that knows which spellings
 * are null, another measures the spellings. Big columns start first, and each tally is freed as
 * soon as both are done. Columns whose convention is open wait for a second round, in which they
 * hear what the others decided. */
#include "profiler.h"

#include "base/error.h"
#include "base/parallel.h"
#include "cast_plan.h"
#include "distribution.h"
#include "duplicates.h"
#include "lengths.h"
#include "patterns.h"
#include "personal_scan.h"
#include "statistics.h"
#include "totals_row.h"

typedef struct {
    DictionaryBuilder builder;
    CanonicalCodes classes;
    Evidence evidence;
    ColumnProfile *profile;
    bool is_read; /* so its next task is to measure the spellings */
    bool is_open;
    atomic_int running_tasks;
} Column;

struct Profiler {
    ProfilerSettings settings;
    guint column_count;
    Column *columns;
    atomic_size_t expected_rows;
    atomic_bool has_key;   /* some finished column tells all rows apart */
    GAsyncQueue *tasks;    /* of Column; the engine itself sends a thread home */
    GAsyncQueue *finished; /* of Column, as each leaves the round */
};

Profiler *profiler_new(guint column_count, const Evidence *evidence, ProfilerSettings settings)
{
    Profiler *profiler = g_new0(Profiler, 1);
    profiler->settings = settings;
    profiler->column_count = column_count;
    profiler->columns = g_new0(Column, column_count);
    for (guint i = 0; i < column_count; i++) {
        Column *column = &profiler->columns[i];
        dictionary_builder_init(&column->builder, settings.budget, column_count);
        column->classes.map.budget = settings.budget;
        column->evidence = evidence[i];
    }
    return profiler;
}

void profiler_free(Profiler *profiler)
{
    for (guint i = 0; i < profiler->column_count; i++) {
        dictionary_builder_clear(&profiler->columns[i].builder);
        buffer_clear(&profiler->columns[i].classes.map);
    }
    g_free(profiler->columns);
    g_free(profiler);
}

Budget *profiler_budget(const Profiler *profiler)
{
    return profiler->settings.budget;
}

void profiler_expect(Profiler *profiler, gsize row_count)
{
    profiler->expected_rows = row_count;
}

void profiler_add(Profiler *profiler, guint column, const Cell *cells, gsize count)
{
    DictionaryBuilder *builder = &profiler->columns[column].builder;
    builder->expected_rows = profiler->expected_rows;
    dictionary_builder_add(builder, cells, count);
}

void profiler_pin_point(Profiler *profiler, guint column)
{
    profiler->columns[column].evidence.pinned.mark = VALUE_FORMAT_POINT;
}

bool profiler_adds_up_to(Profiler *profiler, guint column, gsize first_row, Text total)
{
    return total_is_sum(&profiler->columns[column].builder, first_row, total);
}

static void measure_values(Column *column, ParsedColumn *reading)
{
    ColumnProfile *profile = column->profile;
    bool is_measurable =
        reading && (type_is_number(reading->type) || type_is_temporal(reading->type));
    bool is_ordered = reading && type_is_ordered(reading->type);
    SortedValues line = is_ordered ? sorted_values_arrange(reading) : (SortedValues){0};
    if (is_measurable) {
        profile->infinite_count = reading->fit_rows - line.rows;
        if (line.count)
            distribution_measure(profile, &line);
    }
    distinct_measure(profile, &column->classes, &column->builder.dictionary,
                     is_ordered ? &line : NULL, reading, column->evidence.comparison,
                     column->builder.row_count);
    g_free(line.sum);
}

static void measure_spellings(Column *column)
{
    lengths_measure(column->profile, &column->builder.dictionary);
    patterns_find(column->profile, &column->builder.dictionary,
                  column->builder.row_count - column->profile->null_count);
}

static void record_verdict(const Profiler *profiler, Column *column, Verdict *verdict)
{
    ColumnProfile *profile = column->profile;
    bool is_empty = column->builder.dictionary.size == 1 && !column->evidence.pinned_type;
    profile->typing.type = is_empty ? TYPE_EMPTY : TYPE_TEXT;
    profile->typing.convention = verdict->convention;
    profile->typing.comparison = column->evidence.comparison;
    profile->notice = g_steal_pointer(&verdict->notice);
    if (verdict->reading) {
        cast_plan_describe(&profile->typing, verdict->reading);
        if (profiler->settings.finds_lookups)
            cast_plan_find_lookups(&profile->typing, verdict->reading);
        distinct_merge_nulls(profile, &column->classes, &column->builder.dictionary,
                             verdict->reading);
        profile->misfit_count = verdict->reading->misfit_rows;
    }
    profile->null_count = dictionary_count(&column->builder.dictionary, NULL_CODE);
}

/* TYPE_EMPTY unless every value fits one. */
static ValueType find_narrower_type(const Column *column)
{
    Verdict verdict = infer(&column->builder.dictionary, column->builder.row_count, &(Evidence){0});
    const ParsedColumn *reading = verdict.reading;
    ValueType type = reading && !reading->misfit_rows && !reading->nulls->len && reading->fit_rows
                         ? reading->type
                         : TYPE_EMPTY;
    verdict_clear(&verdict);
    return type;
}

static void read_values(Profiler *profiler, Column *column)
{
    if (!column->is_open)
        dictionary_builder_finish(&column->builder);
    Verdict verdict =
        infer(&column->builder.dictionary, column->builder.row_count, &column->evidence);
    if (verdict.was_open && !column->is_open) {
        column->is_open = true;
    } else {
        record_verdict(profiler, column, &verdict);
        column->is_read = true;
        bool is_collated = profiler->settings.finds_lookups && !verdict.reading &&
                           column->evidence.comparison == COMPARE_LIKE_A_SERVER;
        if (!profiler->settings.finds_types_only) {
            column->running_tasks++;
            g_async_queue_push_front(profiler->tasks, column);
            column->profile->narrower_type =
                column->evidence.is_declared_text ? find_narrower_type(column) : TYPE_EMPTY;
        }
        personal_scan(&column->profile->personal, &column->builder.dictionary, verdict.reading);
        if (!profiler->settings.finds_types_only || is_collated)
            measure_values(column, verdict.reading);
        if (is_collated)
            cast_plan_find_case_lookups(&column->profile->typing, &column->builder.dictionary,
                                        &column->classes);
    }
    verdict_clear(&verdict);
}

/* The codes serve only to find duplicate rows, and a key rules those out. */
static void release(Profiler *profiler, Column *column)
{
    if (profile_group_count(column->profile) == column->builder.row_count)
        profiler->has_key = true;
    if (profiler->has_key)
        dictionary_builder_clear(&column->builder);
    else
        dictionary_clear(&column->builder.dictionary);
}

static void run_task(Profiler *profiler, Column *column)
{
    if (!cancel_is_requested(profiler->settings.budget->cancel)) {
        if (column->is_read)
            measure_spellings(column);
        else
            read_values(profiler, column);
    }
    if (--column->running_tasks)
        return;
    if (column->is_read)
        release(profiler, column);
    g_async_queue_push(profiler->finished, column);
}

static void *work(void *context)
{
    Profiler *profiler = context;
    for (void *task = NULL; (task = g_async_queue_pop(profiler->tasks)) != profiler;)
        run_task(profiler, task);
    return NULL;
}

static int compare_work(const void *a, const void *b)
{
    gsize first_bytes = dictionary_builder_weight(&(*(Column *const *)a)->builder);
    gsize second_bytes = dictionary_builder_weight(&(*(Column *const *)b)->builder);
    return (first_bytes < second_bytes) - (first_bytes > second_bytes);
}

static void run_round(Profiler *profiler, const Progress *progress)
{
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    for (guint i = 0; i < profiler->column_count; i++)
        if (!profiler->columns[i].is_read)
            g_ptr_array_add(unread, &profiler->columns[i]);
    g_ptr_array_sort(unread, compare_work);
    for (guint i = 0; i < unread->len; i++) {
        ((Column *)unread->pdata[i])->running_tasks = 1;
        g_async_queue_push(profiler->tasks, unread->pdata[i]);
    }
    for (guint i = 0; i < unread->len; i++) {
        progress->report(progress->context, (Advance){"measuring", (double)i / unread->len, 0});
        g_async_queue_pop(profiler->finished);
    }
}

static ValueFormat unanimous(guint votes, ValueFormat one, ValueFormat other)
{
    bool has_one = votes & 1U << one;
    bool has_other = votes & 1U << other;
    return has_one == has_other ? VALUE_FORMAT_NONE : (has_one ? one : other);
}

static void share_value_formats(Profiler *profiler)
{
    guint votes = 0;
    for (guint i = 0; i < profiler->column_count; i++)
        votes |= 1U << profiler->columns[i].profile->typing.convention;
    ValueFormats agreed = {unanimous(votes, VALUE_FORMAT_POINT, VALUE_FORMAT_COMMA),
                           unanimous(votes, VALUE_FORMAT_DMY, VALUE_FORMAT_MDY)};
    for (guint i = 0; i < profiler->column_count; i++)
        profiler->columns[i].evidence.siblings = agreed;
}

static void run_rounds(Profiler *profiler, const Progress *progress)
{
    guint count = profiler->settings.threads;
    g_autofree GThread **threads = g_new(GThread *, count);
    profiler->tasks = g_async_queue_new();
    profiler->finished = g_async_queue_new();
    for (guint i = 0; i < count; i++)
        threads[i] = g_thread_new("measure", work, profiler);
    run_round(profiler, progress);
    share_value_formats(profiler);
    run_round(profiler, progress);
    for (guint i = 0; i < count; i++)
        g_async_queue_push(profiler->tasks, profiler);
    for (guint i = 0; i < count; i++)
        g_thread_join(threads[i]);
    g_async_queue_unref(profiler->tasks);
    g_async_queue_unref(profiler->finished);
}

static void finish_codes(void *columns, gsize number)
{
    dictionary_builder_finish_codes(&((Column *)columns)[number].builder);
}

static guint64 count_duplicate_rows(Profiler *profiler, guint64 row_count)
{
    if (profiler->has_key)
        return 0;
    if (profiler->column_count == 1)
        return row_count - profile_group_count(profiler->columns[0].profile);
    g_autofree CodedColumn *coded = g_new(CodedColumn, profiler->column_count);
    guint threads = row_count > ROWS_WORTH_A_THREAD ? profiler->settings.threads : 1;
    parallel_for(threads, profiler->column_count, finish_codes, profiler->columns);
    for (guint i = 0; i < profiler->column_count; i++)
        coded[i] =
            (CodedColumn){&profiler->columns[i].builder.codes, &profiler->columns[i].classes};
    return duplicates_count(coded, profiler->column_count, row_count, profiler->settings.threads,
                            profiler->settings.budget);
}

void profiler_seal(Profiler *profiler)
{
    for (guint i = 0; i < profiler->column_count; i++)
        dictionary_builder_seal(&profiler->columns[i].builder);
}

Profile *profiler_finish(Profiler *profiler, const Progress *progress, GError **error)
{
    g_autoptr(Profile) profile = profile_new(profiler->column_count, profiler->settings.budget);
    profile->row_count = profiler->columns[0].builder.row_count;
    for (guint i = 0; i < profiler->column_count; i++) {
        g_assert(profiler->columns[i].builder.row_count == profile->row_count);
        profiler->columns[i].profile = &profile->columns[i];
    }
    profiler_seal(profiler);
    run_rounds(profiler, progress);
    if (!cancel_check(profiler->settings.budget->cancel, error))
        return NULL;
    for (guint i = 0; i < profiler->column_count; i++) {
        CastPlan *typing = &profile->columns[i].typing;
        if (!typing->convention)
            typing->convention =
                inherit_value_format(typing->type, profiler->columns[i].evidence.previous);
    }
    statistics_complete(profile);
    if (!profiler->settings.finds_types_only)
        profile->duplicate_rows = count_duplicate_rows(profiler, profile->row_count);
    return cancel_check(profiler->settings.budget->cancel, error) ? g_steal_pointer(&profile)
                                                                  : NULL;
}

void profiler_take_column(Profiler *profiler, guint column, Dictionary *dictionary, Codes *codes)
{
    DictionaryBuilder *builder = &profiler->columns[column].builder;
    dictionary_builder_finish(builder);
    dictionary_builder_finish_codes(builder);
    *dictionary = builder->dictionary;
    *codes = builder->codes;
    *builder = (DictionaryBuilder){0};
}
