/* The events of an SSIS run log, in one form whatever the layout. They are all held in memory,
 * because neither their order nor the order of day and month is known before the last is read. */
#pragma once

#include "base/cancel.h"
#include "base/text.h"
#include "importers/source.h"
#include "string_pool.h"
#include "timestamp.h"

/* The fields of a record. The reader of each layout fills those that it has. */
typedef enum {
    /* An event keeps these in the string pool. */
    FIELD_EVENT,
    FIELD_COMPUTER,
    FIELD_OPERATOR,
    FIELD_SOURCE,
    FIELD_SOURCE_ID,
    FIELD_EXECUTION_ID,
    FIELD_PATH,
    FIELD_DATA_CODE,
    FIELD_MESSAGE,
    STRING_FIELD_COUNT,

    FIELD_START = STRING_FIELD_COUNT,
    FIELD_END,
    FIELD_MILLISECONDS,
    FIELD_NUMBER, /* rises in the order of writing */

    /* What Windows says of a record. */
    FIELD_LOGGED,
    FIELD_PROVIDER,
    FIELD_EVENT_ID,
    FIELD_COUNT,
} LogField;

/* One record of a log, cut into fields that are still raw text. */
typedef struct {
    guint64 line;
    Text raw;
    Text fields[FIELD_COUNT];
} LogEntry;

/* The event that stands for a row of SSISDB's statistics, which is a whole run. */
#define EVENT_OF_STATISTICS "ExecutableStatistics"

/* Whether a word looks like the name of an SSIS event: OnError, PackageStart, User:Anything. */
static inline bool is_event_name(Text word)
{
    return (text_take(&word, "User:") || text_take(&word, "On") || text_take(&word, "Package")) &&
           word.length && g_ascii_isupper(*word.bytes) && !memchr(word.bytes, ' ', word.length);
}

/* A program that saved the log again may have turned 7 into 7.0. */
static inline Text drop_zero_fraction(Text number)
{
    text_take_last(&number, ".0");
    return number;
}

/* Fails unless the text is 1 to 18 digits. */
static inline bool parse_digits(Text text, gint64 *number)
{
    *number = 0;
    text = drop_zero_fraction(text);
    if (!text.length || text.length > 18)
        return false;
    for (gsize i = 0; i < text.length; i++) {
        if (!is_digit(text.bytes[i]))
            return false;
        *number = *number * 10 + (text.bytes[i] - '0');
    }
    return true;
}

enum {
    MAX_EVENTS = 50 * 1000 * 1000
};

/* Threads may write their events out of order by this much. */
#define JITTER (5 * TICKS_PER_SECOND)

typedef struct {
    gint64 start;  /* in ticks */
    gint64 end;    /* NO_TIME for a run in SSISDB that has not ended */
    gint64 number; /* -1 if the log gives none */
    StringId strings[STRING_FIELD_COUNT];
    gint32 clock_offset; /* the seconds by which the package's clock is ahead of the export's */
    guint64 line;
    guint part; /* which of several joined logs it is in, as far as their headers tell */
    StringId date_only_text; /* the record's text, if its start has no time of day */
    guint8 clock;
    bool has_clock_offset;
    bool is_dropped;
    bool is_start_ambiguous; /* it is read with the day first until the log is finished */
    bool is_end_ambiguous;
    bool is_end_derived; /* the end was computed from the start, and moves with it */
} Event;

/* Two events are equal if they agree in all fields up to and including `strings`. */
#define EVENT_COMPARED_BYTES (offsetof(Event, strings) + sizeof(StringId[STRING_FIELD_COUNT]))

static inline bool event_equals(const Event *a, const Event *b)
{
    return memcmp(a, b, EVENT_COMPARED_BYTES) == 0;
}

/* The event's time on the export's clock, by which the log is ordered. */
static inline gint64 event_written(const Event *event)
{
    return event->start - event->clock_offset * TICKS_PER_SECOND;
}

/* How far the order of a layout's records can be trusted. */
typedef enum {
    RECORDS_AS_WRITTEN,
    RECORDS_LIKELY_FORWARD,
    RECORDS_LIKELY_BACKWARD,
    RECORDS_UNORDERED,
} RecordOrder;

typedef struct {
    GArray *events; /* of Event */
    StringPool *strings;
    Batch *skipped_lines; /* holds the records that are not events */
    guint64 rejected_count;
    guint64 foreign_count; /* records of other programs */
    bool has_zone;         /* so the times are in UTC */

    /* The reader sets these. */
    const char *layout; /* like "an SSIS text log" */
    RecordOrder record_order;
    char *digest;

    guint part;
    bool export_has_zone;
    OrderEvidence evidence;
    char *first_ambiguous[CLOCK_COUNT]; /* for messages: its line and its text */
    GPtrArray *notices;                 /* of strings */

    /* Is told of the reading's progress. May be NULL. */
    void (*on_advance)(const void *listener, double fraction, guint64 count);
    const void *listener;
    const CancelToken *cancel;
} EventLog;

EventLog *event_log_new(void);
void event_log_free(EventLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventLog, event_log_free)

/* Adds an event, and copies its texts. An entry without a name or a readable time is rejected. */
void event_log_add(EventLog *log, const LogEntry *entry);

void event_log_reject(EventLog *log, const LogEntry *entry, const char *reason);
void event_log_ignore(EventLog *log, guint64 line, Text text, const char *reason);

/* Call this for the header of a log that was joined to the one before. */
void event_log_begin_part(EventLog *log, guint64 line, Text header);

G_GNUC_PRINTF(2, 3) void event_log_notice(EventLog *log, const char *format, ...);

/* Removes the events that are marked as dropped. */
void event_log_compact(EventLog *log);

/* Ignores a record of another program. Its timestamp still counts as evidence of the day order. */
void event_log_ignore_foreign(EventLog *log, const LogEntry *entry);

/* A reader calls this now and then. It fails if the work is cancelled, or if there are too many
 * records. */
bool event_log_advance(const EventLog *log, double fraction, GError **error);

/* Call this after the last entry. It decides the day order, puts the events in order, and drops
 * repeats. `stated` is the DateOrder to use if the dates leave it open, or -1 to fail in that case.
 * It is in event_order.c. */
bool event_log_finish(EventLog *log, int stated, GError **error);

static inline const Event *event_log_at(const EventLog *log, guint index)
{
    return &g_array_index(log->events, Event, index);
}

/* Returns the events of a finished log as a table, which borrows the log. */
Source *event_source_open(const EventLog *log);

/* What an event's name means for the run of its source. */
typedef enum {
    ROLE_UNSEEN,
    ROLE_NONE,
    ROLE_START,
    ROLE_END,
    ROLE_PACKAGE_START,
    ROLE_PACKAGE_END,
    ROLE_WHOLE_RUN,
    ROLE_ERROR,
    ROLE_DATA_FLOW,
} EventRole;

typedef struct {
    guint8 role;
    bool has_user_prefix; /* "User:", as on a child package's repeated event */
} EventKind;

/* `known` caches the results by the string id of the event's name. It must start as zeros. */
EventKind event_kind(const EventLog *log, const Event *event, EventKind *known);

static inline bool is_start_or_end(EventRole role)
{
    return role >= ROLE_START && role <= ROLE_PACKAGE_END;
}
