#include "log_columns.h"

#include "windows_record.h"

#define NEEDS(field) (1U << FIELD_##field)

struct LogTableKind {
    const char *layout;
    RecordOrder record_order;
    guint needed;
    const char *names[FIELD_COUNT][5]; /* for each field, in order of preference */
};

static const LogTableKind SYSSSISLOG = {"a copy of sysssislog",
                                        RECORDS_LIKELY_FORWARD,
                                        NEEDS(EVENT) | NEEDS(SOURCE) | NEEDS(EXECUTION_ID) |
                                            NEEDS(START),
                                        {[FIELD_NUMBER] = {"id", "position"},
                                         [FIELD_EVENT] = {"event"},
                                         [FIELD_COMPUTER] = {"computer"},
                                         [FIELD_OPERATOR] = {"operator"},
                                         [FIELD_SOURCE] = {"source", "sourcename"},
                                         [FIELD_SOURCE_ID] = {"sourceid"},
                                         [FIELD_EXECUTION_ID] = {"executionid"},
                                         [FIELD_PATH] = {"executionpath"},
                                         [FIELD_START] = {"starttime"},
                                         [FIELD_END] = {"endtime"},
                                         [FIELD_DATA_CODE] = {"datacode"},
                                         [FIELD_MESSAGE] = {"message"}}};

static const LogTableKind MESSAGES = {"a copy of SSISDB's event messages",
                                      RECORDS_LIKELY_FORWARD,
                                      NEEDS(EVENT) | NEEDS(SOURCE) | NEEDS(EXECUTION_ID) |
                                          NEEDS(START),
                                      {[FIELD_NUMBER] = {"eventmessageid"},
                                       [FIELD_EVENT] = {"eventname"},
                                       [FIELD_SOURCE] = {"messagesourcename"},
                                       [FIELD_SOURCE_ID] = {"messagesourceid"},
                                       [FIELD_EXECUTION_ID] = {"operationid", "executionid"},
                                       [FIELD_PATH] = {"executionpath"},
                                       [FIELD_START] = {"messagetime"},
                                       [FIELD_DATA_CODE] = {"messagecode"},
                                       [FIELD_MESSAGE] = {"message"}}};

static const LogTableKind STATISTICS = {"a copy of SSISDB's statistics",
                                        RECORDS_UNORDERED,
                                        NEEDS(PATH) | NEEDS(EXECUTION_ID) | NEEDS(START),
                                        {[FIELD_EXECUTION_ID] = {"executionid"},
                                         [FIELD_PATH] = {"executionpath"},
                                         [FIELD_START] = {"starttime"},
                                         [FIELD_END] = {"endtime"},
                                         [FIELD_MILLISECONDS] = {"executionduration"},
                                         [FIELD_DATA_CODE] = {"executionresult"}}};

/* Event Viewer's sixth column has no name, so it becomes column_6. */
static const LogTableKind WINDOWS = {
    "an export of the Windows event log",
    RECORDS_LIKELY_BACKWARD,
    NEEDS(LOGGED) | NEEDS(MESSAGE),
    {[FIELD_NUMBER] = {"recordid", "index"},
     [FIELD_LOGGED] = {"timecreated", "timegenerated", "timewritten", "dateandtime"},
     [FIELD_PROVIDER] = {"providername", "source"},
     [FIELD_EVENT_ID] = {"id", "eventid"},
     [FIELD_COMPUTER] = {"machinename", "computer"},
     [FIELD_MESSAGE] = {"message", "description", "column6"}}};

/* Case, spaces and underscores make no difference. `wanted` is in lower case, and has none. */
static bool is_named(Text name, const char *wanted)
{
    for (const char *at = name.bytes; at < text_end(name); at++)
        if (*at != ' ' && *at != '_' && (!*wanted || g_ascii_tolower(*at) != *wanted++))
            return false;
    return !*wanted;
}

static int find_column(const char *const *wanted, const Cell *names, guint count)
{
    for (; *wanted; wanted++)
        for (guint i = 0; i < count; i++)
            if (is_named(cell_text(names[i]), *wanted))
                return (int)i;
    return -1;
}

bool log_columns_find(LogColumns *columns, const Cell *names, guint count)
{
    static const LogTableKind *const kinds[] = {&SYSSSISLOG, &MESSAGES, &STATISTICS, &WINDOWS};
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        guint found = 0;
        columns->kind = kinds[i];
        for (LogField field = 0; field < FIELD_COUNT; field++) {
            columns->indexes[field] = find_column(kinds[i]->names[field], names, count);
            found |= (guint)(columns->indexes[field] >= 0) << field;
        }
        bool has_ends = kinds[i] != &STATISTICS || found & (NEEDS(END) | NEEDS(MILLISECONDS));
        if ((found & kinds[i]->needed) == kinds[i]->needed && has_ends)
            return true;
    }
    return false;
}

void log_columns_begin(const LogColumns *columns, EventLog *log)
{
    log->layout = columns->kind->layout;
    log->record_order = columns->kind->record_order;
    if (columns->kind == &SYSSSISLOG && columns->indexes[FIELD_SOURCE_ID] < 0)
        event_log_notice(log, "has no sourceid, so tasks of one name are taken for one.");
}

/* Returns the last name in a path: "Load" for \Nightly\Each File[3]\Load, and "Each File" for its
 * parent. */
static Text name_in_path(Text path)
{
    const char *start = text_end(path);
    while (start > path.bytes && start[-1] != '\\')
        start--;
    const char *bracket = memchr(start, '[', (gsize)(text_end(path) - start));
    return text_between(start, bracket ? bracket : text_end(path));
}

/* Whether the text is an execution_result, as a number or as a word. An unknown one must be
 * rejected, or it would be taken for a success. */
static bool is_result(Text text)
{
    static const char *const results[] = {"",           "NULL",      "0",        "1",
                                          "2",          "3",         "Success",  "Failure",
                                          "Completion", "Cancelled", "Canceled", NULL};
    return text_find(drop_zero_fraction(text), results) >= 0;
}

void log_columns_add(const LogColumns *columns, EventLog *log, LogEntry *entry, const Cell *cells,
                     gsize stride)
{
    Text *fields = entry->fields;
    for (LogField field = 0; field < FIELD_COUNT; field++) {
        int index = columns->indexes[field];
        fields[field] = index < 0 ? text_of("") : text_trim(cell_text(cells[index * stride]));
    }
    if (columns->kind == &STATISTICS)
        fields[FIELD_EVENT] = text_of(EVENT_OF_STATISTICS);
    if (columns->kind == &STATISTICS || text_starts_with(fields[FIELD_PATH], "\\"))
        fields[FIELD_SOURCE] = name_in_path(fields[FIELD_PATH]);
    /* The catalog's own messages have no event name. */
    if (columns->kind == &MESSAGES &&
        text_find(fields[FIELD_EVENT], (const char *[]){"", "NULL", NULL}) >= 0)
        fields[FIELD_EVENT] = text_of("Message");
    if (columns->kind == &STATISTICS && !is_result(fields[FIELD_DATA_CODE]))
        event_log_reject(log, entry, "has an execution_result that is none of 0, 1, 2 and 3");
    else
        (columns->kind == &WINDOWS ? windows_record_add : event_log_add)(log, entry);
}

static void add_batch(const LogColumns *columns, EventLog *log, const Batch *batch, guint64 *line)
{
    g_autoptr(GString) raw = g_string_new(NULL);
    for (guint i = 0; i < batch->skipped->len; i++) {
        const Skipped *skipped = &g_array_index(batch->skipped, Skipped, i);
        LogEntry entry = {.line = skipped->line, .raw = text_of_string(skipped->text)};
        if (skipped->is_rejected)
            event_log_reject(log, &entry, skipped->reason);
        else
            event_log_ignore(log, entry.line, entry.raw, skipped->reason);
    }
    for (gsize row = 0; row < batch->row_count; row++) {
        g_string_truncate(raw, 0);
        for (guint i = 0; i < batch->column_count; i++) {
            Text text = cell_text(batch_column(batch, i)[row]);
            g_string_append_len(i ? g_string_append_c(raw, ',') : raw, text.bytes,
                                (gssize)text.length);
        }
        LogEntry entry = {.line = ++*line, .raw = text_of_string(raw)};
        log_columns_add(columns, log, &entry, batch->cells + row, batch->capacity);
    }
}

bool log_read_table(EventLog *log, Source *source, const char *refusal, GError **error)
{
    g_autoptr(Batch) batch =
        batch_new(source->column_count, batch_suitable_rows(source->column_count));
    g_autofree Cell *names = g_new(Cell, source->column_count);
    for (guint i = 0; i < source->column_count; i++)
        names[i] = (Cell){source->names[i], (guint32)strlen(source->names[i]), true};
    LogColumns columns;
    if (!log_columns_find(&columns, names, source->column_count))
        return fail(error, "%s", refusal);
    log_columns_begin(&columns, log);
    for (guint64 line = 1; !source->is_drained; batch_reset(batch)) {
        if (!source_read_as_data(source, batch, error))
            return false;
        add_batch(&columns, log, batch, &line);

        if (!event_log_advance(log, source->fraction_read, error))
            return false;
    }
    log->digest = g_strdup(source->digest);
    return true;
}
