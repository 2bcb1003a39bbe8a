/* Finishing a column is two tasks: one reads its values, and as soon as that knows which spellings
 * are null, another measures the spellings. Big columns start first, and each tally is freed as
 * soon as both are done. Columns whose convention is open wait for a second round, in which they
 * hear what the others decided. */
#include "profiler.h"

#include "base/error.h"
#include "base/parallel.h"
#include "cast_plan.h"
#include "duplicates.h"
#include "lengths.h"
#include "patterns.h"
#include "personal_scan.h"
#include "statistics.h"
#include "totals_row.h"

typedef struct {
    Counter counter;
    Classes classes;
    Evidence evidence;
    ColumnProfile *profile;
    bool is_read; /* so its next task is to measure the spellings */
    bool is_open;
    atomic_int running_tasks;
} Column;

struct Engine {
    EngineSettings settings;
    guint column_count;
    Column *columns;
    atomic_size_t expected_rows;
    atomic_bool has_key;   /* some finished column tells all rows apart */
    GAsyncQueue *tasks;    /* of Column; the engine itself sends a thread home */
    GAsyncQueue *finished; /* of Column, as each leaves the round */
};

Engine *engine_new(guint column_count, const Evidence *evidence, EngineSettings settings)
{
    Engine *engine = g_new0(Engine, 1);
    engine->settings = settings;
    engine->column_count = column_count;
    engine->columns = g_new0(Column, column_count);
    for (guint i = 0; i < column_count; i++) {
        Column *column = &engine->columns[i];
        counter_init(&column->counter, settings.budget, column_count);
        column->classes.map.budget = settings.budget;
        column->evidence = evidence[i];
    }
    return engine;
}

void engine_free(Engine *engine)
{
    for (guint i = 0; i < engine->column_count; i++) {
        counter_clear(&engine->columns[i].counter);
        region_clear(&engine->columns[i].classes.map);
    }
    g_free(engine->columns);
    g_free(engine);
}

const Budget *engine_budget(const Engine *engine)
{
    return engine->settings.budget;
}

void engine_expect(Engine *engine, gsize row_count)
{
    engine->expected_rows = row_count;
}

void engine_add(Engine *engine, guint column, const Cell *cells, gsize count)
{
    Counter *counter = &engine->columns[column].counter;
    counter->expected_rows = engine->expected_rows;
    counter_add(counter, cells, count);
}

void engine_pin_point(Engine *engine, guint column)
{
    engine->columns[column].evidence.pinned.mark = CONVENTION_POINT;
}

bool engine_adds_up_to(Engine *engine, guint column, gsize first_row, Text total)
{
    return total_is_sum(&engine->columns[column].counter, first_row, total);
}

static void measure_values(Column *column, Reading *reading)
{
    ColumnProfile *profile = column->profile;
    bool is_measurable =
        reading && (type_is_number(reading->type) || type_is_moment(reading->type));
    bool is_ordered = reading && type_is_ordered(reading->type);
    Line line = is_ordered ? line_arrange(reading) : (Line){0};
    if (is_measurable) {
        profile->infinite_count = reading->fit_rows - line.rows;
        profile->statistics = line.count ? statistics_measure(&line) : NULL;
    }
    distinct_measure(profile, &column->classes, &column->counter.tally, is_ordered ? &line : NULL,
                     reading, column->evidence.comparison, column->counter.row_count);
    g_free(line.sum);
}

static void measure_spellings(Column *column)
{
    lengths_measure(column->profile, &column->counter.tally);
    patterns_find(column->profile, &column->counter.tally,
                  column->counter.row_count - column->profile->null_count);
}

static void record_verdict(const Engine *engine, Column *column, Verdict *verdict)
{
    ColumnProfile *profile = column->profile;
    bool is_empty = column->counter.tally.size == 1 && !column->evidence.pinned_type;
    profile->typing.type = is_empty ? TYPE_EMPTY : TYPE_TEXT;
    profile->typing.convention = verdict->convention;
    profile->typing.comparison = column->evidence.comparison;
    profile->notice = g_steal_pointer(&verdict->notice);
    if (verdict->reading) {
        typing_describe(&profile->typing, verdict->reading);
        if (engine->settings.finds_lookups)
            typing_find_lookups(&profile->typing, verdict->reading);
        distinct_merge_nulls(profile, &column->classes, &column->counter.tally, verdict->reading);
        profile->misfit_count = verdict->reading->misfit_rows;
    }
    profile->null_count = tally_count(&column->counter.tally, NULL_CODE);
}

/* TYPE_EMPTY unless every value fits one. */
static ValueType find_narrower_type(const Column *column)
{
    Verdict verdict = infer(&column->counter.tally, column->counter.row_count, &(Evidence){0});
    const Reading *reading = verdict.reading;
    ValueType type = reading && !reading->misfit_rows && !reading->nulls->len && reading->fit_rows
                         ? reading->type
                         : TYPE_EMPTY;
    verdict_clear(&verdict);
    return type;
}

static void read_values(Engine *engine, Column *column)
{
    if (!column->is_open)
        counter_finish(&column->counter);
    Verdict verdict = infer(&column->counter.tally, column->counter.row_count, &column->evidence);
    if (verdict.was_open && !column->is_open) {
        column->is_open = true;
    } else {
        record_verdict(engine, column, &verdict);
        column->is_read = true;
        bool is_collated = engine->settings.finds_lookups && !verdict.reading &&
                           column->evidence.comparison == COMPARE_LIKE_A_SERVER;
        if (!engine->settings.finds_types_only) {
            column->running_tasks++;
            g_async_queue_push_front(engine->tasks, column);
            column->profile->narrower_type =
                column->evidence.is_declared_text ? find_narrower_type(column) : TYPE_EMPTY;
        }
        personal_scan(&column->profile->personal, &column->counter.tally, verdict.reading);
        if (!engine->settings.finds_types_only || is_collated)
            measure_values(column, verdict.reading);
        if (is_collated)
            typing_find_case_lookups(&column->profile->typing, &column->counter.tally,
                                     &column->classes);
    }
    verdict_clear(&verdict);
}

/* The codes serve only to find duplicate rows, and a key rules those out. */
static void release(Engine *engine, Column *column)
{
    if (profile_class_count(column->profile) == column->counter.row_count)
        engine->has_key = true;
    if (engine->has_key)
        counter_clear(&column->counter);
    else
        tally_clear(&column->counter.tally);
}

static void run_task(Engine *engine, Column *column)
{
    if (!interrupt_is_requested()) {
        if (column->is_read)
            measure_spellings(column);
        else
            read_values(engine, column);
    }
    if (--column->running_tasks)
        return;
    if (column->is_read)
        release(engine, column);
    g_async_queue_push(engine->finished, column);
}

static void *work(void *context)
{
    Engine *engine = context;
    for (void *task = NULL; (task = g_async_queue_pop(engine->tasks)) != engine;)
        run_task(engine, task);
    return NULL;
}

static int compare_work(const void *a, const void *b)
{
    gsize first_bytes = counter_weight(&(*(Column *const *)a)->counter);
    gsize second_bytes = counter_weight(&(*(Column *const *)b)->counter);
    return (first_bytes < second_bytes) - (first_bytes > second_bytes);
}

static void run_round(Engine *engine, const Progress *progress)
{
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    for (guint i = 0; i < engine->column_count; i++)
        if (!engine->columns[i].is_read)
            g_ptr_array_add(unread, &engine->columns[i]);
    g_ptr_array_sort(unread, compare_work);
    for (guint i = 0; i < unread->len; i++) {
        ((Column *)unread->pdata[i])->running_tasks = 1;
        g_async_queue_push(engine->tasks, unread->pdata[i]);
    }
    for (guint i = 0; i < unread->len; i++) {
        progress->report(progress->context, (Advance){"measuring", (double)i / unread->len, 0});
        g_async_queue_pop(engine->finished);
    }
}

static Convention unanimous(guint votes, Convention one, Convention other)
{
    bool has_one = votes & 1U << one;
    bool has_other = votes & 1U << other;
    return has_one == has_other ? CONVENTION_NONE : (has_one ? one : other);
}

static void share_conventions(Engine *engine)
{
    guint votes = 0;
    for (guint i = 0; i < engine->column_count; i++)
        votes |= 1U << engine->columns[i].profile->typing.convention;
    Conventions agreed = {unanimous(votes, CONVENTION_POINT, CONVENTION_COMMA),
                          unanimous(votes, CONVENTION_DMY, CONVENTION_MDY)};
    for (guint i = 0; i < engine->column_count; i++)
        engine->columns[i].evidence.siblings = agreed;
}

static void run_rounds(Engine *engine, const Progress *progress)
{
    guint count = engine->settings.threads;
    g_autofree GThread **threads = g_new(GThread *, count);
    engine->tasks = g_async_queue_new();
    engine->finished = g_async_queue_new();
    for (guint i = 0; i < count; i++)
        threads[i] = g_thread_new("measure", work, engine);
    run_round(engine, progress);
    share_conventions(engine);
    run_round(engine, progress);
    for (guint i = 0; i < count; i++)
        g_async_queue_push(engine->tasks, engine);
    for (guint i = 0; i < count; i++)
        g_thread_join(threads[i]);
    g_async_queue_unref(engine->tasks);
    g_async_queue_unref(engine->finished);
}

static void finish_codes(void *columns, gsize number)
{
    counter_finish_codes(&((Column *)columns)[number].counter);
}

static guint64 count_duplicate_rows(Engine *engine, guint64 row_count)
{
    if (engine->has_key)
        return 0;
    if (engine->column_count == 1)
        return row_count - profile_class_count(engine->columns[0].profile);
    g_autofree CodedColumn *coded = g_new(CodedColumn, engine->column_count);
    guint threads = row_count > ROWS_WORTH_A_THREAD ? engine->settings.threads : 1;
    parallel_for(threads, engine->column_count, finish_codes, engine->columns);
    for (guint i = 0; i < engine->column_count; i++)
        coded[i] = (CodedColumn){&engine->columns[i].counter.codes, &engine->columns[i].classes};
    return duplicates_count(coded, engine->column_count, row_count, engine->settings.threads,
                            engine->settings.budget);
}

void engine_seal(Engine *engine)
{
    for (guint i = 0; i < engine->column_count; i++)
        counter_seal(&engine->columns[i].counter);
}

Profile *engine_finish(Engine *engine, const Progress *progress, GError **error)
{
    g_autoptr(Profile) profile = profile_new(engine->column_count, engine->settings.budget);
    profile->row_count = engine->columns[0].counter.row_count;
    for (guint i = 0; i < engine->column_count; i++) {
        g_assert(engine->columns[i].counter.row_count == profile->row_count);
        engine->columns[i].profile = &profile->columns[i];
    }
    engine_seal(engine);
    run_rounds(engine, progress);
    if (!interrupt_check(error))
        return NULL;
    for (guint i = 0; i < engine->column_count; i++) {
        Typing *typing = &profile->columns[i].typing;
        if (!typing->convention)
            typing->convention =
                inherit_convention(typing->type, engine->columns[i].evidence.previous);
    }
    if (!engine->settings.finds_types_only)
        profile->duplicate_rows = count_duplicate_rows(engine, profile->row_count);
    return interrupt_check(error) ? g_steal_pointer(&profile) : NULL;
}

void engine_take_column(Engine *engine, guint column, Tally *tally, Codes *codes)
{
    Counter *counter = &engine->columns[column].counter;
    counter_finish(counter);
    counter_finish_codes(counter);
    *tally = counter->tally;
    *codes = counter->codes;
    *counter = (Counter){0};
}
