/* Times go by the second, so sorting on them would scramble the events of a quick task, and those
 * around a change of the clocks. The log's own numbers decide if it has them, and otherwise its own
 * order, forward or backward. Time is the last resort, for an export that was sorted on some other
 * column. A log that was sorted against its own direction has each second's events the wrong way
 * round, and only their pairing shows that. */
#include "sequence.h"

#include "repeats.h"
#include "roles.h"

enum {
    MAX_CLOCK_CHANGES = 2
};

typedef gint64 (*Measure)(const Event *event);

static gint64 number_of(const Event *event)
{
    return event->number;
}

static gint64 start_of(const Event *event)
{
    return event->start;
}

static int compare_by(const void *a, const void *b, void *measure)
{
    gint64 difference = (*(Measure *)measure)(a) - (*(Measure *)measure)(b);
    return (difference > 0) - (difference < 0);
}

static void sort_by(EventLog *log, Measure measure)
{
    g_array_sort_with_data(log->events, compare_by, (void *)&measure);
}

/* The steps from one event to the next that go forward, less those that go backward. */
static gint64 direction(const EventLog *log, Measure measure)
{
    gint64 balance = 0;
    for (guint i = 1; i < log->events->len; i++)
        balance += compare_by(event_log_at(log, i), event_log_at(log, i - 1), (void *)&measure);
    return balance;
}

static void reverse(GArray *events, guint start, guint stop)
{
    Event *first = &g_array_index(events, Event, start);
    for (Event *last = first + (stop - start) - 1; first < last; first++, last--) {
        Event kept = *first;
        *first = *last;
        *last = kept;
    }
}

static void reverse_ties(EventLog *log, Measure time)
{
    for (guint start = 0, stop = 1; start < log->events->len; stop++)
        if (stop == log->events->len ||
            time(event_log_at(log, stop)) != time(event_log_at(log, start))) {
            reverse(log->events, start, stop);
            start = stop;
        }
}

/* How far time goes back from the event before. */
static gint64 setback_at(const Event *event)
{
    return event_written(event - 1) - event_written(event);
}

typedef enum {
    DISORDER_NONE,
    DISORDER_POSSIBLE,
    DISORDER_CERTAIN, /* time goes back further or more often than the end of summer time explains
                       */
} Disorder;

static Disorder find_disorder(const EventLog *log)
{
    guint setbacks = 0;
    for (guint i = 1; i < log->events->len; i++) {
        gint64 setback = setback_at(event_log_at(log, i));
        setbacks += setback > JITTER;
        if (setback > TICKS_PER_HOUR + JITTER || setbacks > MAX_CLOCK_CHANGES)
            return DISORDER_CERTAIN;
    }
    return setbacks ? DISORDER_POSSIBLE : DISORDER_NONE;
}

static bool is_numbered(const EventLog *log)
{
    for (guint i = 0; i < log->events->len; i++)
        if (event_log_at(log, i)->number < 0)
            return false;
    return true;
}

/* Of one source, in the execution that last told of it. */
typedef struct {
    Word execution;
    guint open_count;
} Activity;

/* Whether it is a start of what is running, or an end of what is not. Where executions take turns,
 * nothing is held against them. */
static bool is_out_of_turn(Activity *activity, Word execution, bool is_start)
{
    bool is_known = activity->execution == execution || !activity->open_count;
    guint open = activity->execution == execution ? activity->open_count : 0;
    *activity = (Activity){execution, is_start ? open + 1 : open - (open > 0)};
    return is_known && is_start == (open > 0);
}

/* Counts the events that are out of turn. So is a package's start after others of its execution,
 * but a child's may be too, and that is no reason to doubt a log that is trusted. */
static guint count_misfits(const EventLog *log)
{
    g_autofree Meaning *meanings = g_new0(Meaning, words_limit(log->words));
    g_autofree Activity *activities = g_new0(Activity, 2 * (gsize)words_limit(log->words));
    g_autofree bool *has_begun = g_new0(bool, words_limit(log->words));
    guint count = 0;
    for (guint i = 0; i < log->events->len; i++) {
        const Word *words = event_log_at(log, i)->words;
        Meaning meaning = event_meaning(log, event_log_at(log, i), meanings);
        if (meaning.is_echo || !is_start_or_end(meaning.role))
            continue;
        Word execution = words[FIELD_EXECUTION_ID];
        gsize source = words[words[FIELD_SOURCE_ID] ? FIELD_SOURCE_ID : FIELD_SOURCE];
        count += is_out_of_turn(&activities[2 * source + (meaning.role >= ROLE_PACKAGE_START)],
                                execution,
                                meaning.role == ROLE_START || meaning.role == ROLE_PACKAGE_START);
        count += meaning.role == ROLE_PACKAGE_START && has_begun[execution];
        has_begun[execution] = execution && log->sequence != SEQUENCE_AS_WRITTEN;
    }
    return count;
}

/* Returns whether it turned them round. */
static bool settle_ties(EventLog *log, Measure time)
{
    guint misfits = count_misfits(log);
    if (!misfits)
        return false;
    reverse_ties(log, time);
    bool is_better = count_misfits(log) < misfits;
    if (!is_better)
        reverse_ties(log, time);
    return is_better;
}

typedef struct {
    const Event *first;
    guint length;
} Part;

static int compare_parts(const void *first, const void *second)
{
    const Part *a = first;
    const Part *b = second;
    Measure measure = start_of;
    int by_first = compare_by(a->first, b->first, (void *)&measure);
    return by_first
               ? by_first
               : compare_by(a->first + a->length - 1, b->first + b->length - 1, (void *)&measure);
}

/* Without a header to tell, a step back begins another log if no change of the clocks explains it,
 * or if what follows it runs into the part before. */
static bool begins_part(const EventLog *log, guint index, const Part *before)
{
    const Event *event = event_log_at(log, index);
    if (event->part != event[-1].part || setback_at(event) > TICKS_PER_HOUR + JITTER)
        return true;
    if (setback_at(event) <= JITTER)
        return false;
    const Event *stop = event_log_at(log, 0) + log->events->len;
    for (; before->length > 1 && event + 1 < stop && setback_at(event + 1) <= JITTER; event++)
        if (event_equals(event, before->first) && event_equals(event + 1, before->first + 1))
            return true;
    return false;
}

/* Logs may have been joined in any order. */
static void order_parts(EventLog *log)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
    for (guint i = 0; i < log->events->len; i++) {
        if (!i || begins_part(log, i, &g_array_index(parts, Part, parts->len - 1)))
            g_array_append_vals(parts, &(Part){event_log_at(log, i), 0}, 1);
        g_array_index(parts, Part, parts->len - 1).length++;
    }
    bool is_in_order = true;
    for (guint i = 1; i < parts->len; i++)
        is_in_order &=
            compare_parts(&g_array_index(parts, Part, i - 1), &g_array_index(parts, Part, i)) <= 0;
    if (is_in_order)
        return;
    g_array_sort(parts, compare_parts);
    g_autoptr(GArray) joined = log->events;
    log->events = g_array_sized_new(false, false, sizeof(Event), joined->len);
    for (guint i = 0; i < parts->len; i++)
        g_array_append_vals(log->events, g_array_index(parts, Part, i).first,
                            g_array_index(parts, Part, i).length);
}

static void face_forward(EventLog *log)
{
    gint64 balance = direction(log, event_written);
    if (balance > 0 || (!balance && log->sequence != SEQUENCE_LIKELY_BACKWARD))
        return;
    if (log->sequence == SEQUENCE_AS_WRITTEN) {
        if (!count_misfits(log))
            return;
        event_log_notice(log, "its newest record is first, so it was read from the end.");
        log->sequence = SEQUENCE_LIKELY_BACKWARD;
    }
    reverse(log->events, 0, log->events->len);
}

/* A step back that may be a change of the clocks stays, unless the events pair better without it.
 * Returns whether it sorted them. */
static bool sort_if_needed(EventLog *log)
{
    Disorder disorder = find_disorder(log);
    bool is_certain = disorder == DISORDER_CERTAIN && log->sequence != SEQUENCE_AS_WRITTEN;
    guint misfits = disorder && !is_certain ? count_misfits(log) : 0;
    if (!is_certain && !misfits)
        return false;
    g_autoptr(GArray) unsorted = is_certain ? NULL : g_array_copy(log->events);
    sort_by(log, start_of);
    settle_ties(log, start_of);
    if (is_certain || count_misfits(log) < misfits)
        return true;
    g_array_unref(log->events);
    log->events = g_steal_pointer(&unsorted);
    return false;
}

static void follow_times(EventLog *log)
{
    face_forward(log);
    order_parts(log);
    repeats_remove_stretches(log);
    if (sort_if_needed(log))
        event_log_notice(log, "its records are not in the order of their writing, and were sorted "
                              "by time. Those of one second may pair wrongly.");
    else if (settle_ties(log, event_written))
        event_log_notice(log, "its records of the same time were turned round, since they pair "
                              "better so. Sorting a log by time can leave them backward.");
}

void sequence_settle(EventLog *log)
{
    if (log->sequence == SEQUENCE_NONE) {
        repeats_remove_all(log);
        sort_by(log, start_of);
    } else if (!is_numbered(log)) {
        follow_times(log);
    } else {
        gint64 steps = log->events->len - 1;
        gint64 balance = direction(log, number_of);
        if (balance == -steps) {
            reverse(log->events, 0, log->events->len);
        } else if (balance != steps) {
            repeats_remove_all(log);
            sort_by(log, number_of);
        }
    }
}
