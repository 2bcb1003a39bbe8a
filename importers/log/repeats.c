/* A quick loop writes equal events too, so equality alone proves nothing. The log is cut into
 * passes, wherever its header comes again or its time steps back. An event may be a repeat if an
 * earlier pass had at least as many like it, and the stretch of such events around it decides. */
#include "repeats.h"

#include <xxhash.h>

enum {
    MAX_LENGTHS_TRIED = 256
};

/* Of the events that equal one. */
typedef struct {
    guint pass; /* the latest that has any */
    guint count;
    guint most_before; /* in any earlier pass */
} Equals;

typedef struct {
    gint64 first;
    gint64 last;
} Period;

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

/* Holds all starts that more than one pass may have. In most logs it is empty. */
static Period find_revisited(const EventLog *log)
{
    Period period = {G_MAXINT64, NO_TIME};
    gint64 latest = NO_TIME;
    gint64 before_pass = NO_TIME;
    for (guint i = 0; i < log->events->len; i++) {
        const Event *event = event_log_at(log, i);
        before_pass = i && begins_pass(event) ? latest : before_pass;
        latest = MAX(latest, event->start);
        if (event->start <= before_pass)
            period = (Period){MIN(period.first, event->start), MAX(period.last, event->start)};
    }
    return period;
}

/* For each event that may be a repeat, its first equal. */
static const Event **find_originals(const EventLog *log, Period period, bool is_each_a_pass)
{
    const Event **originals = g_new0(const Event *, log->events->len);
    g_autofree Equals *by_first = g_new0(Equals, log->events->len);
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_event, are_equal);
    for (guint i = 0, pass = 0; i < log->events->len; i++) {
        const Event *event = event_log_at(log, i);
        pass += i && (is_each_a_pass || begins_pass(event));
        if (event->start < period.first || event->start > period.last)
            continue;
        const Event *first = g_hash_table_lookup(firsts, event);
        if (!first)
            g_hash_table_add(firsts, (void *)(first = event));
        Equals *equals = &by_first[first - event_log_at(log, 0)];
        if (equals->pass != pass)
            *equals = (Equals){pass, 0, MAX(equals->most_before, equals->count)};
        originals[i] = ++equals->count <= equals->most_before ? first : NULL;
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

/* How much of a stretch is repeated. `latest` is the furthest that the log had got. Close to that,
 * a loop or threads out of turn could be the cause, so only a copy of what is just before counts.
 */
static guint count_repeated(const Event *stretch, guint length, guint place, const Event *original,
                            gint64 latest)
{
    if (latest - stretch->start > JITTER)
        return length > 1 || stretch->part != original->part ? length : 0;
    length = MIN(length, place);
    for (guint tries = 0; length && tries < MAX_LENGTHS_TRIED; tries++, length--)
        if (copies_those_before(stretch, length))
            return length;
    return 0;
}

static void set_aside(EventLog *log, const Event *const *originals)
{
    guint count = 0;
    guint64 first_line = G_MAXUINT64;
    for (guint i = 0; i < log->events->len; i++) {
        Event *event = &g_array_index(log->events, Event, i);
        if (!originals[i])
            continue;
        g_autofree char *reason =
            g_strdup_printf("the same record as on line %" G_GUINT64_FORMAT, originals[i]->line);
        event_log_set_aside(log, event->line, words_text(log->words, event->words[FIELD_EVENT]),
                            reason);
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

void repeats_remove_stretches(EventLog *log)
{
    Period period = find_revisited(log);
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
    set_aside(log, originals);
}

void repeats_remove_all(EventLog *log)
{
    g_autofree const Event **originals = find_originals(log, (Period){0, G_MAXINT64}, true);
    set_aside(log, originals);
}
