/* One pass over the events, in the order in which they were written. Within an execution, a start
 * opens a run of its executable, the next end closes it, and an error between them fails it. Loops
 * and parallel tasks then need no special care. A missing event is never made up.
 *
 * A child package that runs twice at once has two open runs of each task. An end then closes the
 * later one. The sum is the same either way, and a lost end does not shift all the pairs after it.
 *
 * Three things are logged twice:
 *  - A package has PackageStart and PackageEnd around its own OnPreExecute and OnPostExecute.
 *  - A child package's "plain" events come again with "User:" in front.
 *  - Windows has its own lines for a package's start and end. executions.c merges those. */
#include "timing.h"

/* What an event and its "User:" copy have in common. */
typedef struct {
    gint64 second;
    StringId source_id;
    guint32 role;
} EventIdentity;

typedef struct {
    Timing *timing;
    StringPool *strings;
    EventKind *kinds;      /* by the string id of an event's name */
    Execution **by_id;     /* by the string id of the execution's id */
    Execution **by_name;   /* for executions without an id: the latest open one, by the string id of
                              its package */
    Execution *last_named; /* the latest of these */
    /* A set of EventIdentity. It is NULL if no start or end has the prefix "User:". */
    GHashTable *plain_events;
    GString *scratch;
} RunPairer;

static guint mix(guint64 a, guint64 b)
{
    return (guint)((a * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15) + b) *
                       G_GUINT64_CONSTANT(0xD6E8FEB86659FD93) >>
                   32);
}

static guint hash_executable(const void *key)
{
    const Executable *executable = key;
    return mix((guint64)executable->name << 32 | executable->source_id, executable->path);
}

static gboolean are_same_executable(const void *first, const void *second)
{
    const Executable *a = first;
    const Executable *b = second;
    return a->name == b->name && a->source_id == b->source_id && a->path == b->path;
}

static guint hash_total(const void *key)
{
    const TaskTotal *total = key;
    return mix((guintptr)total->execution, (guintptr)total->executable);
}

static gboolean are_same_total(const void *first, const void *second)
{
    const TaskTotal *a = first;
    const TaskTotal *b = second;
    return a->execution == b->execution && a->executable == b->executable;
}

static guint hash_identity(const void *key)
{
    const EventIdentity *identity = key;
    return mix((guint64)identity->second, (guint64)identity->source_id << 32 | identity->role);
}

static gboolean are_same_identity(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(EventIdentity)) == 0;
}

/* Returns the member of the set that equals `wanted`, after adding a copy if there is none. */
static void *find_or_add(GHashTable *set, const void *wanted, gsize size)
{
    void *found = g_hash_table_lookup(set, wanted);
    if (!found)
        g_hash_table_add(set, found = g_memdup2(wanted, size));
    return found;
}

static EventKind kind_of(const RunPairer *pairer, const Event *event)
{
    return event_kind(pairer->timing->log, event, pairer->kinds);
}

static EventIdentity identity_of(const Event *event, EventRole role)
{
    return (EventIdentity){event->start / TICKS_PER_SECOND, event->strings[FIELD_SOURCE_ID], role};
}

static void free_execution(void *item)
{
    g_array_unref(((Execution *)item)->runs);
    g_free(item);
}

/* Without an id, each PackageStart begins an execution. */
static Execution *execution_of(RunPairer *pairer, const Event *event, EventRole role)
{
    StringId id = event->strings[FIELD_EXECUTION_ID];
    bool is_of_package = role == ROLE_PACKAGE_START || role == ROLE_PACKAGE_END;
    Execution **slot =
        id ? &pairer->by_id[id]
           : (is_of_package ? &pairer->by_name[event->strings[FIELD_SOURCE]] : &pairer->last_named);
    if (!*slot || (!id && role == ROLE_PACKAGE_START)) {
        Execution begun = {id,
                           0,
                           event->start,
                           event->start,
                           g_array_new(false, false, sizeof(TaskRun)),
                           .open_before = *slot};
        *slot = g_memdup2(&begun, sizeof begun);
        g_ptr_array_add(pairer->timing->executions, *slot);
    }
    Execution *execution = *slot;
    execution->start = MIN(execution->start, event->start);
    execution->end = MAX(execution->end, MAX(event->start, event->end));
    if (!id && role == ROLE_PACKAGE_START)
        pairer->last_named = execution;
    else if (!id && role == ROLE_PACKAGE_END)
        *slot = execution->open_before;
    return execution;
}

/* SSIS allows no bracket in a name, so each one opens the number of an iteration. */
static StringId drop_iterations(const RunPairer *pairer, StringId path)
{
    Text text = string_pool_text(pairer->strings, path);
    if (!memchr(text.bytes, '[', text.length))
        return path;
    g_string_truncate(pairer->scratch, 0);
    bool is_in_brackets = false;
    for (const char *at = text.bytes; at < text_end(text); at++) {
        if (!is_in_brackets && *at != '[')
            g_string_append_c(pairer->scratch, *at);
        is_in_brackets = is_in_brackets ? *at != ']' : *at == '[';
    }
    return string_pool_add(pairer->strings, text_of_string(pairer->scratch));
}

static Executable *executable_of(const RunPairer *pairer, const Event *event)
{
    StringId path = drop_iterations(pairer, event->strings[FIELD_PATH]);
    Executable wanted = {event->strings[FIELD_SOURCE], path ? 0 : event->strings[FIELD_SOURCE_ID],
                         .path = path};
    return find_or_add(pairer->timing->executables, &wanted, sizeof wanted);
}

static TaskTotal *total_of(const RunPairer *pairer, Execution *execution, const Event *event)
{
    TaskTotal wanted = {execution, executable_of(pairer, event), .run_count = 0};
    return find_or_add(pairer->timing->totals, &wanted, sizeof wanted);
}

/* Collects the plain events, but only if the log has "User:" copies to compare with them. */
static void note_plain_events(RunPairer *pairer)
{
    const EventLog *log = pairer->timing->log;
    for (guint i = 0; i < log->events->len && !pairer->plain_events; i++) {
        EventKind kind = kind_of(pairer, event_log_at(log, i));
        if (kind.has_user_prefix && is_start_or_end(kind.role))
            pairer->plain_events =
                g_hash_table_new_full(hash_identity, are_same_identity, g_free, NULL);
    }
    for (guint i = 0; i < log->events->len && pairer->plain_events; i++) {
        EventKind kind = kind_of(pairer, event_log_at(log, i));
        EventIdentity identity = identity_of(event_log_at(log, i), kind.role);
        if (!kind.has_user_prefix && kind.role != ROLE_NONE)
            find_or_add(pairer->plain_events, &identity, sizeof identity);
    }
}

/* The copy may carry the parent's execution id, and may fall into a neighbouring second. */
static bool repeats_plain_event(const RunPairer *pairer, const Event *event, EventRole role)
{
    EventIdentity identity = identity_of(event, role);
    gint64 second = identity.second;
    for (identity.second--; pairer->plain_events && identity.second <= second + 1;
         identity.second++)
        if (g_hash_table_contains(pairer->plain_events, &identity))
            return true;
    return false;
}

/* Indexes count from 1 here, and 0 gives NULL. */
static TaskRun *run_at(const TaskTotal *total, guint slot)
{
    return slot ? execution_run(total->execution, slot - 1) : NULL;
}

static TaskRun *open_run(TaskTotal *total, guint position, gint64 start)
{
    TaskRun run = {total, start, NO_TIME, position, .open_before = total->last_open};
    g_array_append_val(total->execution->runs, run);
    total->last_open = total->execution->runs->len;
    return run_at(total, total->last_open);
}

/* A run that lies within another and has the same times is the same run, logged twice. */
static void close_run(TaskTotal *total, gint64 end, guint position)
{
    TaskRun *run = run_at(total, total->last_open);
    TaskRun *inner = run_at(total, total->last_closed);
    if (inner && inner > run && inner->start == run->start && inner->end == end) {
        inner->is_duplicate = true;
        run->status = MAX(run->status, inner->status);
        run->error = run->error ? run->error : inner->error;
    }
    run->end = end;
    run->closed = position;
    total->last_closed = total->last_open;
    total->last_open = run->open_before;
}

static void take_start(TaskTotal *total, const Event *event, guint position, bool is_of_package)
{
    TaskRun *open = run_at(total, total->last_open);
    bool is_running = open && open->start != NO_TIME && !open->closed;
    if (open && open->start == NO_TIME)
        total->last_open = open->open_before;
    bool is_known =
        is_running && (is_of_package ? !open->awaits_package_end && open->start == event->start
                                     : open->awaits_package_end);
    if (!is_known)
        open = open_run(total, position, event->start);
    open->awaits_package_end |= is_of_package;
}

static TaskRun *take_end(TaskTotal *total, const Event *event, guint position, bool is_of_package)
{
    TaskRun *open = run_at(total, total->last_open);
    TaskRun *last = run_at(total, total->last_closed);
    bool extends_last =
        last && (is_of_package && last->awaits_package_end ? !open || last > open
                                                           : !open && last->end == event->end);
    TaskRun *run = extends_last ? last : (open ? open : open_run(total, position, NO_TIME));
    /* A package's OnPostExecute is its end only until its PackageEnd comes. */
    if (extends_last || (run->awaits_package_end && !is_of_package)) {
        run->end = event->end;
        run->closed = position;
    } else {
        close_run(total, event->end, position);
    }
    run->awaits_package_end = !is_of_package;
    return run;
}

/* An error may be written just after the end, or where starts and ends are not logged at all. */
static void take_error(TaskTotal *total, const Event *event, guint position)
{
    TaskRun *run = run_at(total, total->last_open);
    TaskRun *last = run_at(total, total->last_closed);
    bool is_package = total->executable->kind == TASK_PACKAGE;
    if (last &&
        (run ? last > run && last->end == event->start : is_package || last->end == event->start))
        run = last;
    run = run ? run : open_run(total, position, NO_TIME);
    run->status = run->has_result ? run->status : RUN_FAILED;
    run->error = run->error ? run->error : position;
}

/* A package may handle an error and succeed, so its stated result overrules errors. */
static void take_result(const RunPairer *pairer, TaskRun *run, const Event *event)
{
    static const char *const codes[] = {"0", "Success",   "1",        "Failure",
                                        "3", "Cancelled", "Canceled", NULL};
    int slot = text_find(string_pool_text(pairer->strings, event->strings[FIELD_DATA_CODE]), codes);
    if (slot < 0)
        return;
    run->status = slot < 2 ? RUN_SUCCEEDED : (slot < 4 ? RUN_FAILED : RUN_CANCELLED);
    run->has_result = true;
}

/* If two extracts were joined, the earlier may have the same run without its end. */
static void take_whole_run(const RunPairer *pairer, TaskTotal *total, const Event *event,
                           guint position)
{
    TaskRun *run = run_at(total, total->last_closed);
    bool is_known =
        run && run->start == event->start && (run->end == NO_TIME || event->end == NO_TIME);
    if (is_known && event->end == NO_TIME)
        return;
    if (!is_known) {
        run = open_run(total, position, event->start);
        total->last_closed = total->last_open;
        total->last_open = run->open_before;
    }
    run->end = event->end;
    run->closed = event->end == NO_TIME ? 0 : run->opened;
    take_result(pairer, run, event);
}

static void take_event(RunPairer *pairer, const Event *event, guint position)
{
    EventKind kind = kind_of(pairer, event);
    EventRole role = kind.role;
    if (role == ROLE_DATA_FLOW)
        executable_of(pairer, event)->moves_data = true;
    else if (kind.has_user_prefix && repeats_plain_event(pairer, event, role))
        return;
    Execution *execution = execution_of(pairer, event, role);
    if (role == ROLE_NONE || role == ROLE_DATA_FLOW)
        return;
    TaskTotal *total = total_of(pairer, execution, event);
    if (kind.has_user_prefix && total->has_plain_events && is_start_or_end(role))
        return;
    total->has_plain_events |= !kind.has_user_prefix && (role == ROLE_START || role == ROLE_END);
    if (role == ROLE_PACKAGE_START || role == ROLE_PACKAGE_END) {
        total->executable->kind = TASK_PACKAGE;
        total->executable->basis = BASIS_EVENTS;
    }
    if (role == ROLE_START || role == ROLE_PACKAGE_START) {
        take_start(total, event, position, role == ROLE_PACKAGE_START);
    } else if (role == ROLE_END) {
        take_end(total, event, position, false);
    } else if (role == ROLE_PACKAGE_END) {
        take_result(pairer, take_end(total, event, position, true), event);
    } else if (role == ROLE_ERROR) {
        take_error(total, event, position);
    } else {
        take_whole_run(pairer, total, event, position);
    }
}

static void remove_duplicates(const Execution *execution)
{
    guint kept = 0;
    for (guint i = 0; i < execution->runs->len; i++)
        if (!execution_run(execution, i)->is_duplicate)
            *execution_run(execution, kept++) = *execution_run(execution, i);
    g_array_set_size(execution->runs, kept);
}

Timing *timing_pair(EventLog *log)
{
    Timing *timing = g_new(Timing, 1);
    *timing = (Timing){log, g_ptr_array_new_with_free_func(free_execution),
                       g_hash_table_new_full(hash_executable, are_same_executable, g_free, NULL),
                       g_hash_table_new_full(hash_total, are_same_total, g_free, NULL)};
    g_autofree EventKind *kinds = g_new0(EventKind, string_pool_limit(log->strings));
    g_autofree Execution **by_id = g_new0(Execution *, string_pool_limit(log->strings));
    g_autofree Execution **by_name = g_new0(Execution *, string_pool_limit(log->strings));
    g_autoptr(GString) scratch = g_string_new(NULL);
    RunPairer pairer = {timing, log->strings, kinds, by_id, by_name, .scratch = scratch};
    note_plain_events(&pairer);
    for (guint i = 0; i < log->events->len; i++)
        take_event(&pairer, event_log_at(log, i), i + 1);
    g_clear_pointer(&pairer.plain_events, g_hash_table_unref);
    for (guint i = 0; i < timing->executions->len; i++)
        remove_duplicates(timing->executions->pdata[i]);
    executions_conclude(timing);
    return timing;
}

void timing_free(Timing *timing)
{
    g_ptr_array_unref(timing->executions);
    g_hash_table_unref(timing->executables);
    g_hash_table_unref(timing->totals);
    g_free(timing);
}
