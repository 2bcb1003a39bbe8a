/* One pass over the events, in the order of their writing. Within an execution, a start opens a run
 * of its executable, the next end closes it, and an error between them fails it. Loops and parallel
 * tasks then need no care of their own. A missing event is never made up.
 *
 * A child package that runs twice at once has two runs of each task open. An end then closes the
 * later one: the sum is the same either way, and a lost end does not shift all pairs after it.
 *
 * Three things are logged twice. A package has PackageStart and PackageEnd around its own
 * OnPreExecute and OnPostExecute. A child package's events come again with "User:" in front. And
 * Windows has a line of its own for a package's start and end, which names no execution. */
#include "timing.h"

#include "containers.h"
#include "executions.h"
#include "importers/log/roles.h"
#include "windows_lines.h"

/* An event, without its execution. */
typedef struct {
    gint64 second;
    Word source_id;
    guint32 role;
} Sighting;

typedef struct {
    Timing *timing;
    Words *words;
    Meaning *meanings;     /* by the word of an event's name */
    Execution **by_id;     /* by word */
    Execution **by_name;   /* the latest open one without an id, by the word of their package */
    Execution *last_named; /* the latest of these */
    GHashTable *sightings; /* of plain events; NULL in a log without echoes */
    GString *room;
} Pairing;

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
    const Total *total = key;
    return mix((guintptr)total->execution, (guintptr)total->executable);
}

static gboolean are_same_total(const void *first, const void *second)
{
    const Total *a = first;
    const Total *b = second;
    return a->execution == b->execution && a->executable == b->executable;
}

static guint hash_sighting(const void *key)
{
    const Sighting *sighting = key;
    return mix((guint64)sighting->second, (guint64)sighting->source_id << 32 | sighting->role);
}

static gboolean are_same_sighting(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Sighting)) == 0;
}

/* The set's member that equals `wanted`, of which it gets a copy if it has none. */
static void *find_or_add(GHashTable *set, const void *wanted, gsize size)
{
    void *found = g_hash_table_lookup(set, wanted);
    if (!found)
        g_hash_table_add(set, found = g_memdup2(wanted, size));
    return found;
}

static Meaning meaning_of(const Pairing *pairing, const Event *event)
{
    return event_meaning(pairing->timing->log, event, pairing->meanings);
}

static Sighting sighting_of(const Event *event, Role role)
{
    return (Sighting){event->start / TICKS_PER_SECOND, event->words[FIELD_SOURCE_ID], role};
}

static void free_execution(void *item)
{
    g_array_unref(((Execution *)item)->runs);
    g_free(item);
}

/* Without an id, each PackageStart begins an execution. */
static Execution *execution_of(Pairing *pairing, const Event *event, Role role)
{
    Word id = event->words[FIELD_EXECUTION_ID];
    bool is_of_package = role == ROLE_PACKAGE_START || role == ROLE_PACKAGE_END;
    Execution **place =
        id ? &pairing->by_id[id]
           : (is_of_package ? &pairing->by_name[event->words[FIELD_SOURCE]] : &pairing->last_named);
    if (!*place || (!id && role == ROLE_PACKAGE_START)) {
        Execution begun = {id,
                           0,
                           event->start,
                           event->start,
                           g_array_new(false, false, sizeof(TaskRun)),
                           .open_before = *place};
        *place = g_memdup2(&begun, sizeof begun);
        g_ptr_array_add(pairing->timing->executions, *place);
    }
    Execution *execution = *place;
    execution->start = MIN(execution->start, event->start);
    execution->end = MAX(execution->end, MAX(event->start, event->end));
    if (!id && role == ROLE_PACKAGE_START)
        pairing->last_named = execution;
    else if (!id && role == ROLE_PACKAGE_END)
        *place = execution->open_before;
    return execution;
}

/* SSIS allows no bracket in a name, so each one opens the number of an iteration. */
static Word drop_iterations(const Pairing *pairing, Word path)
{
    Text text = words_text(pairing->words, path);
    if (!memchr(text.bytes, '[', text.length))
        return path;
    g_string_truncate(pairing->room, 0);
    bool is_in_brackets = false;
    for (const char *at = text.bytes; at < text_end(text); at++) {
        if (!is_in_brackets && *at != '[')
            g_string_append_c(pairing->room, *at);
        is_in_brackets = is_in_brackets ? *at != ']' : *at == '[';
    }
    return words_add(pairing->words, text_of_string(pairing->room));
}

static Executable *executable_of(const Pairing *pairing, const Event *event)
{
    Word path = drop_iterations(pairing, event->words[FIELD_PATH]);
    Executable wanted = {event->words[FIELD_SOURCE], path ? 0 : event->words[FIELD_SOURCE_ID],
                         .path = path};
    return find_or_add(pairing->timing->executables, &wanted, sizeof wanted);
}

static Total *total_of(const Pairing *pairing, Execution *execution, const Event *event)
{
    Total wanted = {execution, executable_of(pairing, event), .run_count = 0};
    return find_or_add(pairing->timing->totals, &wanted, sizeof wanted);
}

/* Only a log with echoes needs to know its plain events beforehand. */
static void note_plain_events(Pairing *pairing)
{
    const EventLog *log = pairing->timing->log;
    for (guint i = 0; i < log->events->len && !pairing->sightings; i++) {
        Meaning meaning = meaning_of(pairing, event_log_at(log, i));
        if (meaning.is_echo && is_start_or_end(meaning.role))
            pairing->sightings =
                g_hash_table_new_full(hash_sighting, are_same_sighting, g_free, NULL);
    }
    for (guint i = 0; i < log->events->len && pairing->sightings; i++) {
        Meaning meaning = meaning_of(pairing, event_log_at(log, i));
        Sighting sighting = sighting_of(event_log_at(log, i), meaning.role);
        if (!meaning.is_echo && meaning.role != ROLE_NONE)
            find_or_add(pairing->sightings, &sighting, sizeof sighting);
    }
}

/* The echo may bear the parent's execution, and fall into the next second. */
static bool repeats_plain_event(const Pairing *pairing, const Event *event, Role role)
{
    Sighting sighting = sighting_of(event, role);
    gint64 second = sighting.second;
    for (sighting.second--; pairing->sightings && sighting.second <= second + 1; sighting.second++)
        if (g_hash_table_contains(pairing->sightings, &sighting))
            return true;
    return false;
}

/* Places count from 1, and 0 gives NULL. */
static TaskRun *run_at(const Total *total, guint place)
{
    return place ? execution_run(total->execution, place - 1) : NULL;
}

static TaskRun *open_run(Total *total, guint position, gint64 start)
{
    TaskRun run = {total, start, NO_TIME, position, .open_before = total->last_open};
    g_array_append_val(total->execution->runs, run);
    total->last_open = total->execution->runs->len;
    return run_at(total, total->last_open);
}

/* A run that lies within another, and has the same times, is that one logged twice. */
static void close_run(Total *total, gint64 end, guint position)
{
    TaskRun *run = run_at(total, total->last_open);
    TaskRun *inner = run_at(total, total->last_closed);
    if (inner && inner > run && inner->start == run->start && inner->end == end) {
        inner->is_double = true;
        run->status = MAX(run->status, inner->status);
        run->error = run->error ? run->error : inner->error;
    }
    run->end = end;
    run->closed = position;
    total->last_closed = total->last_open;
    total->last_open = run->open_before;
}

static void take_start(Total *total, const Event *event, guint position, bool is_of_package)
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

static TaskRun *take_end(Total *total, const Event *event, guint position, bool is_of_package)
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
static void take_error(Total *total, const Event *event, guint position)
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

/* A package may handle an error and succeed, so its result has the last word. */
static void take_result(const Pairing *pairing, TaskRun *run, const Event *event)
{
    static const char *const codes[] = {"0", "Success",   "1",        "Failure",
                                        "3", "Cancelled", "Canceled", NULL};
    int index = text_find(words_text(pairing->words, event->words[FIELD_DATA_CODE]), codes);
    if (index < 0)
        return;
    run->status = index < 2 ? RUN_SUCCEEDED : (index < 4 ? RUN_FAILED : RUN_CANCELLED);
    run->has_result = true;
}

/* Of two extracts that were joined, the earlier may have a run that had not yet ended. */
static void take_whole_run(const Pairing *pairing, Total *total, const Event *event, guint position)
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
    take_result(pairing, run, event);
}

static void take_event(Pairing *pairing, const Event *event, guint position)
{
    Meaning meaning = meaning_of(pairing, event);
    Role role = meaning.role;
    if (role == ROLE_DATA_FLOW)
        executable_of(pairing, event)->moves_data = true;
    else if (meaning.is_echo && repeats_plain_event(pairing, event, role))
        return;
    Execution *execution = execution_of(pairing, event, role);
    if (role == ROLE_NONE || role == ROLE_DATA_FLOW)
        return;
    Total *total = total_of(pairing, execution, event);
    if (meaning.is_echo && total->has_plain_events && is_start_or_end(role))
        return;
    total->has_plain_events |= !meaning.is_echo && (role == ROLE_START || role == ROLE_END);
    if (role == ROLE_PACKAGE_START || role == ROLE_PACKAGE_END) {
        total->executable->kind = TASK_PACKAGE;
        total->executable->basis = BASIS_EVENTS;
    }
    if (role == ROLE_START || role == ROLE_PACKAGE_START) {
        take_start(total, event, position, role == ROLE_PACKAGE_START);
    } else if (role == ROLE_END) {
        take_end(total, event, position, false);
    } else if (role == ROLE_PACKAGE_END) {
        take_result(pairing, take_end(total, event, position, true), event);
    } else if (role == ROLE_ERROR) {
        take_error(total, event, position);
    } else {
        take_whole_run(pairing, total, event, position);
    }
}

static void remove_doubles(const Execution *execution)
{
    guint kept = 0;
    for (guint i = 0; i < execution->runs->len; i++)
        if (!execution_run(execution, i)->is_double)
            *execution_run(execution, kept++) = *execution_run(execution, i);
    g_array_set_size(execution->runs, kept);
}

static void conclude_run(TaskRun *run)
{
    Total *total = run->total;
    run->iteration = ++total->run_count;
    if (run->status == RUN_SUCCEEDED && !run_is_whole(run))
        run->status = run->end == NO_TIME ? RUN_UNFINISHED : RUN_LACKS_START;
    if (run_is_whole(run)) {
        total->seconds += seconds_between(run->start, run->end);
        total->has_seconds = true;
        total->went_back |= run->end < run->start;
    }
    total->status = MAX(total->status, run->status);
}

Timing *timing_pair(EventLog *log)
{
    Timing *timing = g_new(Timing, 1);
    *timing = (Timing){log, g_ptr_array_new_with_free_func(free_execution),
                       g_hash_table_new_full(hash_executable, are_same_executable, g_free, NULL),
                       g_hash_table_new_full(hash_total, are_same_total, g_free, NULL)};
    g_autofree Meaning *meanings = g_new0(Meaning, words_limit(log->words));
    g_autofree Execution **by_id = g_new0(Execution *, words_limit(log->words));
    g_autofree Execution **by_name = g_new0(Execution *, words_limit(log->words));
    g_autoptr(GString) room = g_string_new(NULL);
    Pairing pairing = {timing, log->words, meanings, by_id, by_name, .room = room};
    note_plain_events(&pairing);
    for (guint i = 0; i < log->events->len; i++)
        take_event(&pairing, event_log_at(log, i), i + 1);
    g_clear_pointer(&pairing.sightings, g_hash_table_unref);
    for (guint i = 0; i < timing->executions->len; i++)
        remove_doubles(timing->executions->pdata[i]);
    containers_find(timing);
    windows_lines_merge(timing);
    for (guint i = 0; i < timing->executions->len; i++) {
        Execution *execution = timing->executions->pdata[i];
        for (guint n = 0; n < execution->runs->len; n++)
            conclude_run(execution_run(execution, n));
        execution_conclude(execution, log->words);
    }
    return timing;
}

void timing_free(Timing *timing)
{
    g_ptr_array_unref(timing->executions);
    g_hash_table_unref(timing->executables);
    g_hash_table_unref(timing->totals);
    g_free(timing);
}
