/* Decides what can be known only when a whole log has been read. event_log_finish, at the end of
 * this file, takes these steps:
 *  1. It chooses the order of day and month, and repairs times from their neighbours.
 *  2. It turns a log that runs backward, and puts joined logs in order.
 *  3. It drops the records that came twice where joined logs overlap.
 *  4. It sorts by time, but only if the log's own order is plainly wrong. */
#include "event_log.h"

#include <math.h>
#include <xxhash.h>

enum {
    LAST_YEAR = 9999,
    ZONE_STEP_SECONDS = 15 * 60,
    SUSPECT_WHOLE_MINUTES = 8, /* in a row */
    MAX_LENGTHS_TRIED = 256,
    MAX_CLOCK_CHANGES = 2,
};

/* Dropping repeats. drop_overlaps explains the method. */

/* Counts the events that are equal to each other. */
typedef struct {
    guint pass; /* the latest pass that has any */
    guint count;
    guint max_before; /* the greatest count in an earlier pass */
} EqualEvents;

typedef struct {
    gint64 first;
    gint64 last;
} TimeRange;

static guint hash_event(const void *event)
{
    return (guint)XXH3_64bits(event, EVENT_COMPARED_BYTES);
}

static gboolean are_equal(const void *a, const void *b)
{
    return event_equals(a, b);
}

static bool begins_pass(const Event *event)
{
    return event->part != event[-1].part || event_written(event) < event_written(event - 1);
}

/* Returns a range that holds every start time which more than one pass covers. In most logs it is
 * empty. */
static TimeRange find_revisited(const EventLog *log)
{
    TimeRange period = {G_MAXINT64, NO_TIME};
    gint64 latest = NO_TIME;
    gint64 before_pass = NO_TIME;
    for (guint i = 0; i < log->events->len; i++) {
        const Event *event = event_log_at(log, i);
        before_pass = i && begins_pass(event) ? latest : before_pass;
        latest = MAX(latest, event->start);
        if (event->start <= before_pass)
            period = (TimeRange){MIN(period.first, event->start), MAX(period.last, event->start)};
    }
    return period;
}

/* Returns an array that has, for each event that may be a repeat, the first event equal to it. */
static const Event **find_originals(const EventLog *log, TimeRange period, bool is_each_a_pass)
{
    const Event **originals = g_new0(const Event *, log->events->len);
    g_autofree EqualEvents *by_first = g_new0(EqualEvents, log->events->len);
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_event, are_equal);
    for (guint i = 0, pass = 0; i < log->events->len; i++) {
        const Event *event = event_log_at(log, i);
        pass += i && (is_each_a_pass || begins_pass(event));
        if (event->start < period.first || event->start > period.last)
            continue;
        const Event *first = g_hash_table_lookup(firsts, event);
        if (!first)
            g_hash_table_add(firsts, (void *)(first = event));
        EqualEvents *equals = &by_first[first - event_log_at(log, 0)];
        if (equals->pass != pass)
            *equals = (EqualEvents){pass, 0, MAX(equals->max_before, equals->count)};
        originals[i] = ++equals->count <= equals->max_before ? first : NULL;
    }
    return originals;
}

static bool copies_those_before(const Event *stretch, guint length)
{
    for (guint i = 0; i < length; i++)
        if (!event_equals(stretch + i, stretch + i - length))
            return false;
    return stretch->part != stretch[-1].part || stretch->start != stretch[length - 1].start;
}

/* Returns how many events at the start of a stretch are repeats. `latest` is the latest time before
 * the stretch. Close to that time a loop or threads could also explain equal events, so there the
 * stretch must be an exact copy of what precedes it. */
static guint count_repeated(const Event *stretch, guint length, guint index, const Event *original,
                            gint64 latest)
{
    if (latest - stretch->start > JITTER)
        return length > 1 || stretch->part != original->part ? length : 0;
    length = MIN(length, index);
    for (guint tries = 0; length && tries < MAX_LENGTHS_TRIED; tries++, length--)
        if (copies_those_before(stretch, length))
            return length;
    return 0;
}

static void drop_repeats(EventLog *log, const Event *const *originals)
{
    guint count = 0;
    guint64 first_line = G_MAXUINT64;
    for (guint i = 0; i < log->events->len; i++) {
        Event *event = &g_array_index(log->events, Event, i);
        if (!originals[i])
            continue;
        g_autofree char *reason =
            g_strdup_printf("the same record as on line %" G_GUINT64_FORMAT, originals[i]->line);
        event_log_ignore(log, event->line,
                         string_pool_text(log->strings, event->strings[FIELD_EVENT]), reason);
        event->is_dropped = true;
        first_line = MIN(first_line, event->line);
        count++;
    }
    if (!count)
        return;
    event_log_compact(log);
    event_log_notice(log,
                     "%s record%s came twice, as where overlapping logs are joined, the first on "
                     "line %" G_GUINT64_FORMAT
                     ". Each counts once; assay_skipped lists the repeats.",
                     COUNT_TEXT(count), plural(count), first_line);
}

/* Drops the records that came twice because overlapping logs were joined. Each part of the log must
 * run forward.
 *
 * A quick loop writes equal events too, so equality alone proves nothing. The log is cut into
 * passes, wherever its header comes again or its time steps back. An event may be a repeat if an
 * earlier pass had at least as many like it. The whole stretch of such events around it then
 * decides. */
static void drop_overlaps(EventLog *log)
{
    TimeRange period = find_revisited(log);
    if (period.last == NO_TIME)
        return;
    g_autofree const Event **originals = find_originals(log, period, false);
    gint64 latest = NO_TIME;
    for (guint i = 0; i < log->events->len;) {
        guint length = 0;
        while (i + length < log->events->len && originals[i + length])
            length++;
        guint kept_from =
            i +
            (length ? count_repeated(event_log_at(log, i), length, i, originals[i], latest) : 0);
        for (guint stop = i + MAX(length, 1); i < stop; i++) {
            latest = MAX(latest, event_log_at(log, i)->start);
            originals[i] = i < kept_from ? originals[i] : NULL;
        }
    }
    drop_repeats(log, originals);
}

/* Drops every repeat. This is for a log in which no two records can be equal, because they are
 * numbered or are whole runs. */
static void drop_all_repeats(EventLog *log)
{
    g_autofree const Event **originals = find_originals(log, (TimeRange){0, G_MAXINT64}, true);
    drop_repeats(log, originals);
}

/* Ordering the events. put_in_order explains the method. */

typedef gint64 (*EventKey)(const Event *event);

static gint64 number_of(const Event *event)
{
    return event->number;
}

static gint64 start_of(const Event *event)
{
    return event->start;
}

static int compare_by(const void *a, const void *b, void *key)
{
    gint64 difference = (*(EventKey *)key)(a) - (*(EventKey *)key)(b);
    return (difference > 0) - (difference < 0);
}

static void sort_by(EventLog *log, EventKey key)
{
    g_array_sort_with_data(log->events, compare_by, (void *)&key);
}

/* Counts the steps between events that go forward, minus those that go backward. */
static gint64 direction(const EventLog *log, EventKey key)
{
    gint64 balance = 0;
    for (guint i = 1; i < log->events->len; i++)
        balance += compare_by(event_log_at(log, i), event_log_at(log, i - 1), (void *)&key);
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

static void reverse_ties(EventLog *log, EventKey time)
{
    for (guint start = 0, stop = 1; start < log->events->len; stop++)
        if (stop == log->events->len ||
            time(event_log_at(log, stop)) != time(event_log_at(log, start))) {
            reverse(log->events, start, stop);
            start = stop;
        }
}

/* How far time goes back from the event before. */
static gint64 step_back_at(const Event *event)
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
    guint steps_back = 0;
    for (guint i = 1; i < log->events->len; i++) {
        gint64 step_back = step_back_at(event_log_at(log, i));
        steps_back += step_back > JITTER;
        if (step_back > TICKS_PER_HOUR + JITTER || steps_back > MAX_CLOCK_CHANGES)
            return DISORDER_CERTAIN;
    }
    return steps_back ? DISORDER_POSSIBLE : DISORDER_NONE;
}

static bool is_numbered(const EventLog *log)
{
    for (guint i = 0; i < log->events->len; i++)
        if (event_log_at(log, i)->number < 0)
            return false;
    return true;
}

/* The open runs of one source, in the execution that last mentioned it. */
typedef struct {
    StringId execution;
    guint open_count;
} SourceActivity;

/* Whether the event starts something that is running, or ends something that is not. While two
 * executions alternate on one source, nothing counts as unpaired. */
static bool is_unpaired(SourceActivity *activity, StringId execution, bool is_start)
{
    bool is_known = activity->execution == execution || !activity->open_count;
    guint open = activity->execution == execution ? activity->open_count : 0;
    *activity = (SourceActivity){execution, is_start ? open + 1 : open - (open > 0)};
    return is_known && is_start == (open > 0);
}

/* Counts the starts and ends that do not pair, as a measure of how wrong an order is. A package's
 * start after other events of its execution counts too, except in a log whose order is trusted,
 * since a child package looks the same. */
static guint count_unpaired(const EventLog *log)
{
    g_autofree EventKind *kinds = g_new0(EventKind, string_pool_limit(log->strings));
    g_autofree SourceActivity *activities =
        g_new0(SourceActivity, 2 * (gsize)string_pool_limit(log->strings));
    g_autofree bool *has_begun = g_new0(bool, string_pool_limit(log->strings));
    guint count = 0;
    for (guint i = 0; i < log->events->len; i++) {
        const StringId *strings = event_log_at(log, i)->strings;
        EventKind kind = event_kind(log, event_log_at(log, i), kinds);
        if (kind.has_user_prefix || !is_start_or_end(kind.role))
            continue;
        StringId execution = strings[FIELD_EXECUTION_ID];
        gsize source = strings[strings[FIELD_SOURCE_ID] ? FIELD_SOURCE_ID : FIELD_SOURCE];
        count += is_unpaired(&activities[2 * source + (kind.role >= ROLE_PACKAGE_START)], execution,
                             kind.role == ROLE_START || kind.role == ROLE_PACKAGE_START);
        count += kind.role == ROLE_PACKAGE_START && has_begun[execution];
        has_begun[execution] = execution && log->record_order != RECORDS_AS_WRITTEN;
    }
    return count;
}

/* A log that was sorted against its own direction has the events of each second backward. This
 * reverses them if they then pair better, and returns whether it did. */
static bool reverse_ties_if_better(EventLog *log, EventKey time)
{
    guint unpaired = count_unpaired(log);
    if (!unpaired)
        return false;
    reverse_ties(log, time);
    bool is_better = count_unpaired(log) < unpaired;
    if (!is_better)
        reverse_ties(log, time);
    return is_better;
}

typedef struct {
    const Event *first;
    guint length;
} LogPart;

static int compare_parts(const void *first, const void *second)
{
    const LogPart *a = first;
    const LogPart *b = second;
    EventKey key = start_of;
    int by_first = compare_by(a->first, b->first, (void *)&key);
    return by_first ? by_first
                    : compare_by(a->first + a->length - 1, b->first + b->length - 1, (void *)&key);
}

/* Whether another log begins here. Without a header, a step back in time begins one if no change of
 * the clocks explains it, or if the events after it run into the start of the previous part. */
static bool begins_part(const EventLog *log, guint index, const LogPart *before)
{
    const Event *event = event_log_at(log, index);
    if (event->part != event[-1].part || step_back_at(event) > TICKS_PER_HOUR + JITTER)
        return true;
    if (step_back_at(event) <= JITTER)
        return false;
    const Event *stop = event_log_at(log, 0) + log->events->len;
    for (; before->length > 1 && event + 1 < stop && step_back_at(event + 1) <= JITTER; event++)
        if (event_equals(event, before->first) && event_equals(event + 1, before->first + 1))
            return true;
    return false;
}

/* Logs may have been joined in any order. */
static void order_parts(EventLog *log)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(LogPart));
    for (guint i = 0; i < log->events->len; i++) {
        if (!i || begins_part(log, i, &g_array_index(parts, LogPart, parts->len - 1)))
            g_array_append_vals(parts, &(LogPart){event_log_at(log, i), 0}, 1);
        g_array_index(parts, LogPart, parts->len - 1).length++;
    }
    bool is_in_order = true;
    for (guint i = 1; i < parts->len; i++)
        is_in_order &= compare_parts(&g_array_index(parts, LogPart, i - 1),
                                     &g_array_index(parts, LogPart, i)) <= 0;
    if (is_in_order)
        return;
    g_array_sort(parts, compare_parts);
    g_autoptr(GArray) joined = log->events;
    log->events = g_array_sized_new(false, false, sizeof(Event), joined->len);
    for (guint i = 0; i < parts->len; i++)
        g_array_append_vals(log->events, g_array_index(parts, LogPart, i).first,
                            g_array_index(parts, LogPart, i).length);
}

static void reverse_if_backward(EventLog *log)
{
    gint64 balance = direction(log, event_written);
    if (balance > 0 || (!balance && log->record_order != RECORDS_LIKELY_BACKWARD))
        return;
    if (log->record_order == RECORDS_AS_WRITTEN) {
        if (!count_unpaired(log))
            return;
        event_log_notice(log, "its newest record is first, so it was read from the end.");
        log->record_order = RECORDS_LIKELY_BACKWARD;
    }
    reverse(log->events, 0, log->events->len);
}

/* Sorts by time if the order is plainly wrong, and returns whether it did. A step back that may be
 * a change of the clocks stays, unless the events pair better without it. */
static bool sort_if_needed(EventLog *log)
{
    Disorder disorder = find_disorder(log);
    bool is_certain = disorder == DISORDER_CERTAIN && log->record_order != RECORDS_AS_WRITTEN;
    guint unpaired = disorder && !is_certain ? count_unpaired(log) : 0;
    if (!is_certain && !unpaired)
        return false;
    g_autoptr(GArray) unsorted = is_certain ? NULL : g_array_copy(log->events);
    sort_by(log, start_of);
    reverse_ties_if_better(log, start_of);
    if (is_certain || count_unpaired(log) < unpaired)
        return true;
    g_array_unref(log->events);
    log->events = g_steal_pointer(&unsorted);
    return false;
}

static void order_by_times(EventLog *log)
{
    reverse_if_backward(log);
    order_parts(log);
    drop_overlaps(log);
    if (sort_if_needed(log))
        event_log_notice(
            log, "its records are not in the order in which they were written, so they were sorted "
                 "by time. Starts and ends within one second may pair wrongly.");
    else if (reverse_ties_if_better(log, event_written))
        event_log_notice(
            log, "its records of the same time were reversed, because starts and ends then pair "
                 "better. Sorting a log by time can leave them backward.");
}

/* Puts the events in the order in which they were written.
 *
 * Times are only exact to the second. Sorting on them would scramble the events of a quick task,
 * and those around a change of the clocks. So the log's own numbers decide if it has them, and
 * otherwise its own order, forward or backward. Time is the last resort, for an export that was
 * sorted on another column. */
static void put_in_order(EventLog *log)
{
    if (log->record_order == RECORDS_UNORDERED) {
        drop_all_repeats(log);
        sort_by(log, start_of);
    } else if (!is_numbered(log)) {
        order_by_times(log);
    } else {
        gint64 steps = log->events->len - 1;
        gint64 balance = direction(log, number_of);
        if (balance == -steps) {
            reverse(log->events, 0, log->events->len);
        } else if (balance != steps) {
            drop_all_repeats(log);
            sort_by(log, number_of);
        }
    }
}

/* Resolving dates and times. */

static const char *const ORDER_WORDS[] = {"day", "month"};

static bool refuse_empty(const EventLog *log, GError **error)
{
    for (guint i = 0; i < log->skipped_lines->skipped->len; i++) {
        const Skipped *first = &g_array_index(log->skipped_lines->skipped, Skipped, i);
        if (first->is_rejected)
            return fail(error,
                        "is %s, but none of its SSIS records can be read.\n"
                        "  The first of %s, on line %" G_GUINT64_FORMAT ", %s.",
                        log->layout, COUNT_TEXT(log->rejected_count), first->line, first->reason);
    }
    if (log->foreign_count)
        return fail(error,
                    "is %s, but has no record from SSIS among its %s.\n"
                    "  Their source is SQLISPackage, and a package writes them only if it logs to "
                    "the Windows Event Log.",
                    log->layout, COUNT_TEXT(log->foreign_count));
    return fail(error, "is %s, but has no records.", log->layout);
}

static bool choose_order(EventLog *log, Clock clock, int stated, DateOrder *order, GError **error)
{
    bool may_be_dmy = order_evidence_allows(&log->evidence, clock, ORDER_DMY);
    bool may_be_mdy = order_evidence_allows(&log->evidence, clock, ORDER_MDY);
    if (may_be_dmy == may_be_mdy && stated < 0)
        return fail(error,
                    "%s may have the day or the month first, and %s.\n"
                    "  Add --date-order dmy or --date-order mdy.",
                    log->first_ambiguous[clock],
                    may_be_dmy ? "no date in the log tells which"
                               : "the log has dates of both kinds");
    *order = may_be_dmy == may_be_mdy ? (DateOrder)stated : (may_be_dmy ? ORDER_DMY : ORDER_MDY);
    if (stated >= 0 && *order != (DateOrder)stated)
        event_log_notice(log,
                         "%s was read with the %s first, against --date-order, since "
                         "other dates in the log allow nothing else.",
                         log->first_ambiguous[clock], ORDER_WORDS[*order]);
    return true;
}

static bool resolve_dates(EventLog *log, int stated, GError **error)
{
    DateOrder orders[CLOCK_COUNT] = {ORDER_DMY, ORDER_DMY};
    for (Clock clock = 0; clock < CLOCK_COUNT; clock++)
        if (log->first_ambiguous[clock] && !choose_order(log, clock, stated, &orders[clock], error))
            return false;
    for (guint i = 0; i < log->events->len; i++) {
        Event *event = &g_array_index(log->events, Event, i);
        if (orders[event->clock] == ORDER_MDY && event->is_start_ambiguous) {
            gint64 shift = timestamp_swap_day_and_month(event->start) - event->start;
            event->start += shift;
            event->end += event->is_end_derived ? shift : 0;
        }
        if (orders[event->clock] == ORDER_MDY && event->is_end_ambiguous)
            event->end = timestamp_swap_day_and_month(event->end);
    }
    return true;
}

/* `before` and `after` are the nearest events that can help. Either may be NULL. */
typedef void (*EventRepair)(EventLog *log, Event *event, const Event *before, const Event *after);

static void repair_by_neighbours(EventLog *log, bool (*can_help)(const Event *), EventRepair repair)
{
    const Event *before = NULL;
    guint next = 0;
    for (guint i = 0; i < log->events->len; i++) {
        while (next < log->events->len && (next < i || !can_help(event_log_at(log, next))))
            next++;
        if (next == i)
            before = event_log_at(log, i);
        else
            repair(log, &g_array_index(log->events, Event, i), before,
                   next < log->events->len ? event_log_at(log, next) : NULL);
    }
}

static gint64 distance_to(const Event *neighbour, const Event *event)
{
    return neighbour ? ABS(event_written(neighbour) - event_written(event)) : G_MAXINT64;
}

static bool has_clock_offset(const Event *event)
{
    return event->has_clock_offset;
}

/* An export may be made in another zone. A record that has only the export's timestamp gets the
 * offset of the nearest record that has both. */
static void move_to_package_clock(EventLog *log, Event *event, const Event *before,
                                  const Event *after)
{
    const Event *nearest = distance_to(before, event) < distance_to(after, event) ? before : after;
    if (event->clock != CLOCK_OF_EXPORT)
        return;
    if (!nearest) {
        log->has_zone |= log->export_has_zone;
        return;
    }
    gint32 clock_offset =
        (gint32)lround((double)nearest->clock_offset / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS;
    gint64 start = event->start + clock_offset * TICKS_PER_SECOND;
    if (start < 0 || start >= temporal_from_date(LAST_YEAR, 12, 31))
        return;
    event->end += event->end == NO_TIME ? 0 : start - event->start;
    event->start = start;
    event->clock_offset = clock_offset;
}

static bool has_time_of_day(const Event *event)
{
    return !event->date_only_text;
}

/* Some programs write midnight as a date alone. Such a record is kept if its neighbours are near
 * midnight. */
static void reject_unless_midnight(EventLog *log, Event *event, const Event *before,
                                   const Event *after)
{
    bool is_between =
        before && after && (before->start < event->start) != (after->start < event->start);
    event->is_dropped =
        !is_between && MIN(distance_to(before, event), distance_to(after, event)) > TICKS_PER_HOUR;
    if (event->is_dropped)
        event_log_reject(
            log,
            &(LogEntry){event->line, string_pool_text(log->strings, event->date_only_text), {{0}}},
            "has a date, but no time of day");
}

/* A spreadsheet may have changed only the dates that its locale can read, so a run of whole minutes
 * is enough. */
static bool has_lost_seconds(const EventLog *log, Clock clock)
{
    guint in_a_row = 0;
    bool has_seconds = false;
    gint64 last = NO_TIME;
    for (guint i = 0; i < log->events->len && in_a_row < SUSPECT_WHOLE_MINUTES; i++) {
        const Event *event = event_log_at(log, i);
        if (event->clock != clock || event->start == last)
            continue;
        last = event->start;
        bool is_whole = last % TICKS_PER_MINUTE == 0 &&
                        (event->end == NO_TIME || event->end % TICKS_PER_MINUTE == 0);
        in_a_row = is_whole ? in_a_row + 1 : 0;
        has_seconds |= !is_whole;
    }
    return in_a_row >= (has_seconds ? SUSPECT_WHOLE_MINUTES : 2);
}

static bool has_any_code(const EventLog *log)
{
    for (guint i = 0; i < log->events->len; i++)
        if (event_log_at(log, i)->strings[FIELD_DATA_CODE])
            return true;
    return false;
}

bool event_log_finish(EventLog *log, int stated, GError **error)
{
    if (log->events->len && !resolve_dates(log, stated, error))
        return false;
    repair_by_neighbours(log, has_clock_offset, move_to_package_clock);
    repair_by_neighbours(log, has_time_of_day, reject_unless_midnight);
    event_log_compact(log);
    if (!log->events->len)
        return refuse_empty(log, error);
    put_in_order(log);
    if (log->record_order == RECORDS_UNORDERED && !has_any_code(log))
        event_log_notice(log, "has no execution_result, so no run is known to have failed.");
    if (has_lost_seconds(log, CLOCK_OF_PACKAGE) || has_lost_seconds(log, CLOCK_OF_EXPORT))
        event_log_notice(log, "has times without seconds, as after saving from Excel, so a run may "
                              "be out by up to a minute. The original log is exact.");
    return true;
}
