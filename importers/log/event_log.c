#include "event_log.h"

#include "base/display.h"

enum {
    QUOTED_WIDTH = 40
};

EventLog *event_log_new(void)
{
    EventLog *log = g_new(EventLog, 1);
    *log = (EventLog){g_array_new(false, false, sizeof(Event)), words_new(), batch_new(1, 1),
                      .notices = g_ptr_array_new_with_free_func(g_free)};
    return log;
}

void event_log_free(EventLog *log)
{
    g_array_unref(log->events);
    words_free(log->words);
    batch_free(log->aside);
    g_free(log->digest);
    for (Clock clock = 0; clock < CLOCK_COUNT; clock++)
        g_free(log->first_ambiguous[clock]);
    g_ptr_array_unref(log->notices);
    g_free(log);
}

void event_log_reject(EventLog *log, const Entry *entry, const char *reason)
{
    batch_skip(log->aside, entry->line, entry->raw, reason, true);
    log->unreadable_count++;
}

void event_log_set_aside(EventLog *log, guint64 line, Text text, const char *reason)
{
    batch_skip(log->aside, line, text, reason, false);
}

void event_log_begin_part(EventLog *log, guint64 line, Text header)
{
    event_log_set_aside(log, line, header, "the header again");
    log->part++;
}

void event_log_notice(EventLog *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(log->notices, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void event_log_compact(EventLog *log)
{
    guint kept = 0;
    for (guint i = 0; i < log->events->len; i++)
        if (!event_log_at(log, i)->is_dropped)
            g_array_index(log->events, Event, kept++) = *event_log_at(log, i);
    g_array_set_size(log->events, kept);
}

void event_log_pass_over(EventLog *log, const Entry *entry)
{
    Stamp stamps[CLOCK_COUNT];
    stamp_parse(text_of(""), &stamps[CLOCK_OF_PACKAGE]);
    stamp_parse(entry->fields[FIELD_LOGGED], &stamps[CLOCK_OF_EXPORT]);
    order_evidence_add(&log->evidence, stamps);
    event_log_set_aside(log, entry->line, entry->raw, "a record of another program");
    log->foreign_count++;
}

static bool spells_null(Text text)
{
    return text_equal(text, text_of("NULL")) || text_equal(text, text_of("(null)"));
}

static Text field_of(const Entry *entry, LogField field)
{
    Text text = entry->fields[field];
    return !text.length || (field != FIELD_SOURCE && spells_null(text)) ? text_of("") : text;
}

/* A reason outlives the rows, so it does not quote the value. */
static void reject_time(EventLog *log, const Entry *entry, Text time)
{
    const char *reason =
        time.length ? "has something else where a date and time should be" : "has no time";
    if (stamp_is_cut_to_minutes(time))
        reason = "has only the minutes and seconds of its time, as Excel saves one with a fraction "
                 "(use the original, or format the cells as yyyy-mm-dd hh:mm:ss.000)";
    event_log_reject(log, entry, reason);
}

static bool note_if_ambiguous(EventLog *log, const Entry *entry, Clock clock, const Stamp *stamp,
                              Text text)
{
    bool is_ambiguous = stamp_is_ambiguous(stamp);
    if (is_ambiguous && !log->first_ambiguous[clock]) {
        g_autofree char *shown = format_value(text, QUOTED_WIDTH);
        log->first_ambiguous[clock] =
            g_strdup_printf("line %" G_GUINT64_FORMAT ": %s", entry->line, shown);
    }
    return is_ambiguous;
}

/* Only a row of statistics has a length. Every other event is an instant. */
static bool read_end(EventLog *log, const Entry *entry, Event *event)
{
    Text text = field_of(entry, FIELD_END);
    bool is_run = text_equal(entry->fields[FIELD_EVENT], text_of(EVENT_OF_STATISTICS));
    gint64 milliseconds = 0;
    if (is_run && !text.length &&
        (!parse_digits(entry->fields[FIELD_MILLISECONDS], &milliseconds) ||
         milliseconds > G_MAXINT32)) {
        event->end = NO_TIME;
        return true;
    }
    event->end = event->start + milliseconds * (TICKS_PER_SECOND / 1000);
    event->is_end_derived = !text.length || event->clock == CLOCK_OF_EXPORT ||
                            text_equal(text, field_of(entry, FIELD_START));
    if (event->is_end_derived)
        return true;
    Stamp stamps[CLOCK_COUNT];
    stamp_parse(text_of(""), &stamps[CLOCK_OF_EXPORT]);
    if (!stamp_parse(text, &stamps[CLOCK_OF_PACKAGE])) {
        reject_time(log, entry, text);
        return false;
    }
    order_evidence_add(&log->evidence, stamps);
    event->end = stamp_ticks(&stamps[CLOCK_OF_PACKAGE]);
    event->is_end_ambiguous =
        note_if_ambiguous(log, entry, CLOCK_OF_PACKAGE, &stamps[CLOCK_OF_PACKAGE], text);
    return true;
}

/* The package's own time comes first. The export's serves where that is missing or garbled. */
static bool read_times(EventLog *log, const Entry *entry, Event *event)
{
    Text start = field_of(entry, FIELD_START);
    Text texts[CLOCK_COUNT] = {start.length ? start : field_of(entry, FIELD_END),
                               field_of(entry, FIELD_LOGGED)};
    Stamp stamps[CLOCK_COUNT];
    bool has_own = stamp_parse(texts[CLOCK_OF_PACKAGE], &stamps[CLOCK_OF_PACKAGE]);
    if (!stamp_parse(texts[CLOCK_OF_EXPORT], &stamps[CLOCK_OF_EXPORT]) && !has_own) {
        reject_time(log, entry, texts[texts[CLOCK_OF_PACKAGE].length ? 0 : 1]);
        return false;
    }
    order_evidence_add(&log->evidence, stamps);
    has_own &= stamps[CLOCK_OF_PACKAGE].has_time_of_day || !stamps[CLOCK_OF_EXPORT].has_time_of_day;
    Clock clock = event->clock = has_own ? CLOCK_OF_PACKAGE : CLOCK_OF_EXPORT;
    event->has_lead = stamps_find_lead(stamps, &event->lead);
    event->bare_date = stamps[clock].has_time_of_day ? 0 : words_add(log->words, entry->raw);
    event->start = stamp_ticks(&stamps[clock]);
    event->is_start_ambiguous = note_if_ambiguous(log, entry, clock, &stamps[clock], texts[clock]);
    *(has_own ? &log->has_zone : &log->export_has_zone) |= stamps[clock].has_zone;
    return read_end(log, entry, event);
}

void event_log_add(EventLog *log, const Entry *entry)
{
    Event event = {.start = NO_TIME, .line = entry->line, .part = log->part};
    if (!field_of(entry, FIELD_EVENT).length) {
        event_log_reject(log, entry, "names no event");
        return;
    }
    if (!read_times(log, entry, &event))
        return;
    if (!parse_digits(entry->fields[FIELD_NUMBER], &event.number))
        event.number = -1;
    for (LogField field = 0; field < WORD_FIELD_COUNT; field++) {
        bool is_id = field == FIELD_SOURCE_ID || field == FIELD_EXECUTION_ID;
        Text text = field_of(entry, field);
        text = is_id || field == FIELD_DATA_CODE ? drop_zero_fraction(text) : text;
        event.words[field] = (is_id ? words_add_id : words_add)(log->words, text);
    }
    g_array_append_val(log->events, event);
}

bool event_log_advance(const EventLog *log, double fraction, GError **error)
{
    if (log->on_advance)
        log->on_advance(log->listener, fraction, log->events->len);
    if (log->events->len + log->aside->skipped->len > MAX_EVENTS)
        return fail(error, "has more than %s records, which is the limit.", COUNT_TEXT(MAX_EVENTS));
    return cancel_check(log->cancel, error);
}
