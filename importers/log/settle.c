/* What can be decided only when a whole log has been read: its times first, and then its order. */
#include "sequence.h"

#include <math.h>

enum {
    LAST_YEAR = 9999,
    ZONE_STEP_SECONDS = 15 * 60,
    SUSPECT_WHOLE_MINUTES = 8, /* in a row */
};

static const char *const ORDER_WORDS[] = {"day", "month"};

static bool refuse_empty(const EventLog *log, GError **error)
{
    for (guint i = 0; i < log->aside->skipped->len; i++) {
        const Skipped *first = &g_array_index(log->aside->skipped, Skipped, i);
        if (first->is_rejected)
            return fail(error,
                        "is %s, but none of its SSIS records can be read.\n"
                        "  The first of %s, on line %" G_GUINT64_FORMAT ", %s.",
                        log->layout, COUNT_TEXT(log->unreadable_count), first->line, first->reason);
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

static bool settle_dates(EventLog *log, int stated, GError **error)
{
    DateOrder orders[CLOCK_COUNT] = {ORDER_DMY, ORDER_DMY};
    for (Clock clock = 0; clock < CLOCK_COUNT; clock++)
        if (log->first_ambiguous[clock] && !choose_order(log, clock, stated, &orders[clock], error))
            return false;
    for (guint i = 0; i < log->events->len; i++) {
        Event *event = &g_array_index(log->events, Event, i);
        if (orders[event->clock] == ORDER_MDY && event->is_start_ambiguous) {
            gint64 shift = swap_day_and_month(event->start) - event->start;
            event->start += shift;
            event->end += event->is_end_derived ? shift : 0;
        }
        if (orders[event->clock] == ORDER_MDY && event->is_end_ambiguous)
            event->end = swap_day_and_month(event->end);
    }
    return true;
}

/* `before` and `after` are the nearest events that can help. Either may be NULL. */
typedef void (*Repair)(EventLog *log, Event *event, const Event *before, const Event *after);

static void repair_by_neighbours(EventLog *log, bool (*can_help)(const Event *), Repair repair)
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

static bool has_lead(const Event *event)
{
    return event->has_lead;
}

/* An export may be made in another zone. A record with no time of its own, like Windows' line about
 * a package, moves by as much as the nearest one that has both times. */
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
    gint32 lead = (gint32)lround((double)nearest->lead / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS;
    gint64 start = event->start + lead * TICKS_PER_SECOND;
    if (start < 0 || start >= temporal_from_date(LAST_YEAR, 12, 31))
        return;
    event->end += event->end == NO_TIME ? 0 : start - event->start;
    event->start = start;
    event->lead = lead;
}

static bool has_time_of_day(const Event *event)
{
    return !event->bare_date;
}

/* Some programs write midnight as a bare date, so that stands where the neighbours agree. */
static void reject_unless_midnight(EventLog *log, Event *event, const Event *before,
                                   const Event *after)
{
    bool is_between =
        before && after && (before->start < event->start) != (after->start < event->start);
    event->is_dropped =
        !is_between && MIN(distance_to(before, event), distance_to(after, event)) > TICKS_PER_HOUR;
    if (event->is_dropped)
        event_log_reject(log,
                         &(Entry){event->line, words_text(log->words, event->bare_date), {{0}}},
                         "has a date, but no time of day");
}

/* A spreadsheet may have changed only the dates that its locale can read, so a part is enough. */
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
        if (event_log_at(log, i)->words[FIELD_DATA_CODE])
            return true;
    return false;
}

bool event_log_settle(EventLog *log, int stated, GError **error)
{
    if (log->events->len && !settle_dates(log, stated, error))
        return false;
    repair_by_neighbours(log, has_lead, move_to_package_clock);
    repair_by_neighbours(log, has_time_of_day, reject_unless_midnight);
    event_log_compact(log);
    if (!log->events->len)
        return refuse_empty(log, error);
    sequence_settle(log);
    if (log->sequence == SEQUENCE_NONE && !has_any_code(log))
        event_log_notice(log, "has no execution_result, so no run is known to have failed.");
    if (has_lost_seconds(log, CLOCK_OF_PACKAGE) || has_lost_seconds(log, CLOCK_OF_EXPORT))
        event_log_notice(log, "has times without seconds, as after saving from Excel, so a run may "
                              "be out by up to a minute. The original log is exact.");
    return true;
}
