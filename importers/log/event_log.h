/* The events of an SSIS run log, flattened to one form whatever the layout. They are all held in
 * memory, since neither their order nor that of day and month is known before the last is read. */
#pragma once

#include "base/cancel.h"
#include "entry.h"
#include "importers/source.h"
#include "string_pool.h"
#include "timestamp.h"

enum {
    MAX_EVENTS = 50 * 1000 * 1000
};

/* Threads may write their events a little out of turn. */
#define JITTER (5 * TICKS_PER_SECOND)

typedef struct {
    gint64 start;  /* in ticks */
    gint64 end;    /* NO_TIME for a run in SSISDB that has not ended */
    gint64 number; /* -1 if the log gives none */
    Word words[WORD_FIELD_COUNT];
    gint32 lead; /* the seconds by which its start is ahead of the export's time for it */
    guint64 line;
    guint part;     /* of joined logs, as far as their headers tell */
    Word bare_date; /* the record's text, if its start has no time of day */
    guint8 clock;
    bool has_lead;
    bool is_dropped;
    bool is_start_ambiguous; /* and so, until the log is settled, read with the day first */
    bool is_end_ambiguous;
    bool is_end_derived; /* from the start, with which it moves */
} Event;

/* Two records are the same if they agree up to the last of their words. */
#define EVENT_COMPARED_BYTES (offsetof(Event, words) + sizeof(Word[WORD_FIELD_COUNT]))

static inline bool event_equals(const Event *a, const Event *b)
{
    return memcmp(a, b, EVENT_COMPARED_BYTES) == 0;
}

/* The time by which its log is in order. */
static inline gint64 event_written(const Event *event)
{
    return event->start - event->lead * TICKS_PER_SECOND;
}

/* How far the order of a layout's records can be trusted. */
typedef enum {
    SEQUENCE_AS_WRITTEN,
    SEQUENCE_LIKELY_FORWARD,
    SEQUENCE_LIKELY_BACKWARD,
    SEQUENCE_NONE,
} Sequence;

typedef struct {
    GArray *events; /* of Event */
    Words *words;
    Batch *aside; /* holds the records that are no events, as skipped lines */
    guint64 unreadable_count;
    guint64 foreign_count; /* records of other programs */
    bool has_zone;         /* so the times are in UTC */

    /* The reader sets these. */
    const char *layout; /* like "an SSIS text log" */
    Sequence sequence;
    char *digest;

    guint part;
    bool export_has_zone;
    OrderEvidence evidence;
    char *first_ambiguous[CLOCK_COUNT]; /* its place and its text */
    GPtrArray *notices;                 /* of strings */

    /* Hears of the reading's advance. May be NULL. */
    void (*on_advance)(const void *listener, double fraction, guint64 count);
    const void *listener;
    const CancelToken *cancel;
} EventLog;

EventLog *event_log_new(void);
void event_log_free(EventLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventLog, event_log_free)

/* Copies what it keeps. An entry without a name or a readable time is rejected. */
void event_log_add(EventLog *log, const Entry *entry);

void event_log_reject(EventLog *log, const Entry *entry, const char *reason);
void event_log_set_aside(EventLog *log, guint64 line, Text text, const char *reason);

/* For the header of a log that was joined to the one before. */
void event_log_begin_part(EventLog *log, guint64 line, Text header);

G_GNUC_PRINTF(2, 3) void event_log_notice(EventLog *log, const char *format, ...);

/* Removes the events that are marked as dropped. */
void event_log_compact(EventLog *log);

/* For a record of another program, whose time still tells of the day order. */
void event_log_pass_over(EventLog *log, const Entry *entry);

/* For a reader to call now and then. Fails on an interrupt, and past the limit of events. */
bool event_log_advance(const EventLog *log, double fraction, GError **error);

/* After the last entry: decides the day order, and puts the events in order, each once.
 * `stated` is a DateOrder for dates that leave it open, or -1 to fail on those. */
bool event_log_settle(EventLog *log, int stated, GError **error);

static inline const Event *event_log_at(const EventLog *log, guint index)
{
    return &g_array_index(log->events, Event, index);
}

/* The settled events as a table, which borrows the log. */
Source *event_source_open(const EventLog *log);
