#include "event_log.h"

#include "base/display.h"
#include "values/native.h"

enum {
    QUOTED_WIDTH = 40
};

EventLog *event_log_new(void)
{
    EventLog *log = g_new(EventLog, 1);
    *log = (EventLog){g_array_new(false, false, sizeof(Event)), string_pool_new(), batch_new(1, 1),
                      .notices = g_ptr_array_new_with_free_func(g_free)};
    return log;
}

void event_log_free(EventLog *log)
{
    g_array_unref(log->events);
    string_pool_free(log->strings);
    batch_free(log->skipped_lines);
    g_free(log->digest);
    for (Clock clock = 0; clock < CLOCK_COUNT; clock++)
        g_free(log->first_ambiguous[clock]);
    g_ptr_array_unref(log->notices);
    g_free(log);
}

void event_log_reject(EventLog *log, const LogEntry *entry, const char *reason)
{
    batch_skip(log->skipped_lines, entry->line, entry->raw, reason, true);
    log->rejected_count++;
}

void event_log_ignore(EventLog *log, guint64 line, Text text, const char *reason)
{
    batch_skip(log->skipped_lines, line, text, reason, false);
}

void event_log_begin_part(EventLog *log, guint64 line, Text header)
{
    event_log_ignore(log, line, header, "the header again");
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

void event_log_ignore_foreign(EventLog *log, const LogEntry *entry)
{
    Timestamp timestamps[CLOCK_COUNT];
    timestamp_parse(text_of(""), &timestamps[CLOCK_OF_PACKAGE]);
    timestamp_parse(entry->fields[FIELD_LOGGED], &timestamps[CLOCK_OF_EXPORT]);
    order_evidence_add(&log->evidence, timestamps);
    event_log_ignore(log, entry->line, entry->raw, "a record of another program");
    log->foreign_count++;
}

static bool is_null_word(Text text)
{
    return text_equal(text, text_of("NULL")) || text_equal(text, text_of("(null)"));
}

static Text field_of(const LogEntry *entry, LogField field)
{
    Text text = entry->fields[field];
    return !text.length || (field != FIELD_SOURCE && is_null_word(text)) ? text_of("") : text;
}

/* The reason is kept even after the rows are pruned, so it must not quote the value. */
static void reject_time(EventLog *log, const LogEntry *entry, Text time)
{
    const char *reason =
        time.length ? "has something else where a date and time should be" : "has no time";
    if (timestamp_is_cut_to_minutes(time))
        reason = "has only the minutes and seconds of its time, as Excel saves one with a fraction "
                 "(use the original, or format the cells as yyyy-mm-dd hh:mm:ss.000)";
    event_log_reject(log, entry, reason);
}

static bool note_if_ambiguous(EventLog *log, const LogEntry *entry, Clock clock,
                              const Timestamp *timestamp, Text text)
{
    bool is_ambiguous = timestamp_is_ambiguous(timestamp);
    if (is_ambiguous && !log->first_ambiguous[clock]) {
        g_autofree char *shown = format_value(text, QUOTED_WIDTH);
        log->first_ambiguous[clock] =
            g_strdup_printf("line %" G_GUINT64_FORMAT ": %s", entry->line, shown);
    }
    return is_ambiguous;
}

/* Only a row of SSISDB's statistics has a duration. Every other event is an instant. */
static bool read_end(EventLog *log, const LogEntry *entry, Event *event)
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
    Timestamp timestamps[CLOCK_COUNT];
    timestamp_parse(text_of(""), &timestamps[CLOCK_OF_EXPORT]);
    if (!timestamp_parse(text, &timestamps[CLOCK_OF_PACKAGE])) {
        reject_time(log, entry, text);
        return false;
    }
    order_evidence_add(&log->evidence, timestamps);
    event->end = timestamp_ticks(&timestamps[CLOCK_OF_PACKAGE]);
    event->is_end_ambiguous =
        note_if_ambiguous(log, entry, CLOCK_OF_PACKAGE, &timestamps[CLOCK_OF_PACKAGE], text);
    return true;
}

/* The package's own timestamp is preferred. The export's is used if that one is missing or
 * unreadable. */
static bool read_times(EventLog *log, const LogEntry *entry, Event *event)
{
    Text start = field_of(entry, FIELD_START);
    Text texts[CLOCK_COUNT] = {start.length ? start : field_of(entry, FIELD_END),
                               field_of(entry, FIELD_LOGGED)};
    Timestamp timestamps[CLOCK_COUNT];
    bool has_own = timestamp_parse(texts[CLOCK_OF_PACKAGE], &timestamps[CLOCK_OF_PACKAGE]);
    if (!timestamp_parse(texts[CLOCK_OF_EXPORT], &timestamps[CLOCK_OF_EXPORT]) && !has_own) {
        reject_time(log, entry, texts[texts[CLOCK_OF_PACKAGE].length ? 0 : 1]);
        return false;
    }
    order_evidence_add(&log->evidence, timestamps);
    has_own &= timestamps[CLOCK_OF_PACKAGE].has_time_of_day ||
               !timestamps[CLOCK_OF_EXPORT].has_time_of_day;
    Clock clock = event->clock = has_own ? CLOCK_OF_PACKAGE : CLOCK_OF_EXPORT;
    event->has_clock_offset = timestamps_find_offset(timestamps, &event->clock_offset);
    event->date_only_text =
        timestamps[clock].has_time_of_day ? 0 : string_pool_add(log->strings, entry->raw);
    event->start = timestamp_ticks(&timestamps[clock]);
    event->is_start_ambiguous =
        note_if_ambiguous(log, entry, clock, &timestamps[clock], texts[clock]);
    *(has_own ? &log->has_zone : &log->export_has_zone) |= timestamps[clock].has_zone;
    return read_end(log, entry, event);
}

void event_log_add(EventLog *log, const LogEntry *entry)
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
    for (LogField field = 0; field < STRING_FIELD_COUNT; field++) {
        bool is_id = field == FIELD_SOURCE_ID || field == FIELD_EXECUTION_ID;
        Text text = field_of(entry, field);
        text = is_id || field == FIELD_DATA_CODE ? drop_zero_fraction(text) : text;
        event.strings[field] = (is_id ? string_pool_add_id : string_pool_add)(log->strings, text);
    }
    g_array_append_val(log->events, event);
}

bool event_log_advance(const EventLog *log, double fraction, GError **error)
{
    if (log->on_advance)
        log->on_advance(log->listener, fraction, log->events->len);
    if (log->events->len + log->skipped_lines->skipped->len > MAX_EVENTS)
        return fail(error, "has more than %s records, which is the limit.", COUNT_TEXT(MAX_EVENTS));
    return cancel_check(log->cancel, error);
}

EventKind event_kind(const EventLog *log, const Event *event, EventKind *known)
{
    static const char *const names[] = {
        "OnPreExecute",      "OnPostExecute", "PackageStart", "PackageEnd",
        EVENT_OF_STATISTICS, "OnError",       "OnTaskFailed", NULL};
    EventKind *kind = &known[event->strings[FIELD_EVENT]];
    if (kind->role == ROLE_UNSEEN) {
        Text name = string_pool_text(log->strings, event->strings[FIELD_EVENT]);
        kind->has_user_prefix = text_take(&name, "User:");
        int index = text_find(name, names);
        kind->role = index < 0 ? ROLE_NONE : MIN(ROLE_START + index, ROLE_ERROR);
        if (text_starts_with(name, "Pipeline") || text_starts_with(name, "OnPipeline"))
            kind->role = ROLE_DATA_FLOW;
    }
    return *kind;
}

enum {
    COLUMN_POSITION,
    COLUMN_START,
    COLUMN_END,
    FIRST_STRING_COLUMN,
    COLUMN_COUNT = FIRST_STRING_COLUMN + STRING_FIELD_COUNT,
};

/* The columns from FIRST_STRING_COLUMN on are in the order of LogField. */
static const char *const NAMES[COLUMN_COUNT] = {
    "position",    "start_time", "end_time",     "event",          "computer",  "operator",
    "source_name", "source_id",  "execution_id", "execution_path", "data_code", "message"};

typedef struct {
    Source source;
    const EventLog *log;
    guint next_event;
    guint next_skipped;
    GString *scratch;
} EventSource;

static Cell time_cell(const EventSource *events, Batch *batch, gint64 ticks)
{
    if (ticks == NO_TIME)
        return (Cell){0};
    g_string_truncate(events->scratch, 0);
    temporal_append_canonical(events->scratch, ticks, TYPE_DATETIME, events->log->has_zone);
    return batch_copy(batch, text_of_string(events->scratch), true);
}

static Cell number_cell(Batch *batch, guint number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return batch_copy(batch, native_format_integer(digits, number), true);
}

static void add_event(EventSource *events, Batch *batch)
{
    const Event *event = event_log_at(events->log, events->next_event++);
    gsize row = batch->row_count++;
    Cell *starts = batch_column(batch, COLUMN_START);
    batch_column(batch, COLUMN_POSITION)[row] = number_cell(batch, events->next_event);
    starts[row] = row && event[-1].start == event->start ? starts[row - 1]
                                                         : time_cell(events, batch, event->start);
    batch_column(batch, COLUMN_END)[row] =
        event->end == event->start ? starts[row] : time_cell(events, batch, event->end);
    for (LogField field = 0; field < STRING_FIELD_COUNT; field++) {
        Cell cell = string_pool_cell(events->log->strings, event->strings[field]);
        batch_column(batch, FIRST_STRING_COLUMN + field)[row] = cell;
        batch->byte_count += cell.length;
    }
}

static bool event_source_read(Source *source, Batch *batch, GError **error)
{
    EventSource *events = (EventSource *)source;
    const GArray *skipped = events->log->skipped_lines->skipped;
    guint count = events->log->events->len;
    while (!batch_is_full(batch) && events->next_skipped < skipped->len) {
        const Skipped *line = &g_array_index(skipped, Skipped, events->next_skipped++);
        batch_skip(batch, line->line, text_of_string(line->text), line->reason, line->is_rejected);
        batch->byte_count += line->text->len;
    }
    while (!batch_is_full(batch) && events->next_event < count)
        add_event(events, batch);
    source->fraction_read = (double)events->next_event / count;
    source->is_drained = events->next_event == count;
    return cancel_check(events->log->cancel, error);
}

static void event_source_free(Source *source)
{
    g_string_free(((EventSource *)source)->scratch, true);
    g_free(source);
}

Source *event_source_open(const EventLog *log)
{
    static const SourceMethods methods = {event_source_read, NULL, event_source_free};
    EventSource *events = g_new(EventSource, 1);
    *events = (EventSource){.log = log, .scratch = g_string_new(NULL)};
    Source *source = &events->source;
    source_init(source, &methods);
    source_set_names(source, NAMES, COLUMN_COUNT);
    g_string_assign(source->layout, log->layout);
    source->digest = g_strdup(log->digest);
    for (guint i = 0; i < log->notices->len; i++)
        source_notice(source, "%s", (const char *)log->notices->pdata[i]);
    return source;
}
