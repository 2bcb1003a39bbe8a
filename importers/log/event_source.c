#include "event_log.h"

enum {
    COLUMN_POSITION,
    COLUMN_START,
    COLUMN_END,
    FIRST_WORD_COLUMN,
    COLUMN_COUNT = FIRST_WORD_COLUMN + WORD_FIELD_COUNT,
};

/* Those of the words are in the order of LogField. */
static const char *const NAMES[COLUMN_COUNT] = {
    "position",    "start_time", "end_time",     "event",          "computer",  "operator",
    "source_name", "source_id",  "execution_id", "execution_path", "data_code", "message"};

typedef struct {
    Source source;
    const EventLog *log;
    guint next_event;
    guint next_skipped;
    GString *room;
} EventSource;

static Cell time_cell(const EventSource *events, Batch *batch, gint64 ticks)
{
    if (ticks == NO_TIME)
        return (Cell){0};
    g_string_truncate(events->room, 0);
    temporal_append_canonical(events->room, ticks, TYPE_DATETIME, events->log->has_zone);
    return batch_copy(batch, text_of_string(events->room), true);
}

static Cell number_cell(Batch *batch, guint number)
{
    char digits[sizeof "4294967295"];
    char *first = digits + sizeof digits;
    for (; number; number /= 10)
        *--first = (char)('0' + number % 10);
    return batch_copy(batch, text_between(first, digits + sizeof digits), true);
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
    for (LogField field = 0; field < WORD_FIELD_COUNT; field++) {
        Cell cell = words_cell(events->log->words, event->words[field]);
        batch_column(batch, FIRST_WORD_COLUMN + field)[row] = cell;
        batch->byte_count += cell.length;
    }
}

static bool event_source_read(Source *source, Batch *batch, GError **error)
{
    EventSource *events = (EventSource *)source;
    const GArray *skipped = events->log->aside->skipped;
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
    g_string_free(((EventSource *)source)->room, true);
    g_free(source);
}

Source *event_source_open(const EventLog *log)
{
    static const SourceMethods methods = {event_source_read, NULL, event_source_free};
    EventSource *events = g_new(EventSource, 1);
    *events = (EventSource){.log = log, .room = g_string_new(NULL)};
    Source *source = &events->source;
    source_init(source, &methods);
    Cell names[COLUMN_COUNT];
    for (guint i = 0; i < COLUMN_COUNT; i++)
        names[i] = (Cell){NAMES[i], (guint32)strlen(NAMES[i]), true};
    source_name_columns(source, names, COLUMN_COUNT);
    g_string_assign(source->layout, log->layout);
    source->digest = g_strdup(log->digest);
    for (guint i = 0; i < log->notices->len; i++)
        source_notice(source, "%s", (const char *)log->notices->pdata[i]);
    return source;
}
