/* A record ends where the next one starts. Until then the window stays at its first line, and a
 * copy of the window looks ahead; after a slide, the record is read again. */
#include "line_log.h"

#include "importers/records/footer.h"
#include "windows_record.h"

typedef struct {
    EventLog *log;
    const LineLayout *layout;
    Text header;
    Entry entry;             /* so far */
    LineRole role;           /* of its first line; LINE_CONTINUES while there is no entry */
    const char *quote_close; /* where its message's quotes end, if it has good ones */
    GString *source;
    GString *message;
} Gathering;

static void gathering_clear(Gathering *gathering)
{
    g_string_free(gathering->source, true);
    g_string_free(gathering->message, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

/* Past the empty cells that a spreadsheet may have added. */
static const char *skip_delimiters(const char *at, char delimiter)
{
    while (*at == delimiter)
        at++;
    return at;
}

/* The first quote that is not doubled. */
static const char *find_lone_quote(const char *at, const char *end)
{
    while ((at = memchr(at, '"', (gsize)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at;
}

/* The partner of the quote at `open`, if that ends a line. */
static const char *find_closing_quote(const char *open, const char *end, char delimiter)
{
    const char *at = find_lone_quote(open + 1, end);
    return at && is_line_end(*skip_delimiters(at + 1, delimiter)) ? at : NULL;
}

static GString *append_undoubled(GString *out, Text text)
{
    for (const char *quote; (quote = memmem(text.bytes, text.length, "\"\"", 2));) {
        g_string_append_len(out, text.bytes, quote + 1 - text.bytes);
        text = text_between(quote + 2, text_end(text));
    }
    return g_string_append_len(out, text.bytes, (gssize)text.length);
}

static Text unquote(Text text, GString *room)
{
    Text inner = text;
    if (!text_take(&inner, "\"") || !text_take_last(&inner, "\""))
        return text;
    return text_of_string(append_undoubled(g_string_truncate(room, 0), inner));
}

/* The length of the quoted cell that the text begins with, or 0. */
static gsize measure_quoted(Text text, char delimiter)
{
    const char *end = text_end(text);
    const char *at = text_starts_with(text, "\"") ? find_lone_quote(text.bytes + 1, end) : NULL;
    return at && (at + 1 == end || at[1] == delimiter) ? (gsize)(at + 1 - text.bytes) : 0;
}

/* A program that saved a bare log again has cut its texts into cells at each delimiter, and has put
 * quotes around some or all. */
static Text unquote_cells(Text text, char delimiter, GString *room)
{
    if (!memchr(text.bytes, '"', text.length))
        return text;
    g_string_truncate(room, 0);
    while (text.length) {
        gsize length = measure_quoted(text, delimiter);
        if (length) {
            append_undoubled(room, (Text){text.bytes + 1, length - 2});
        } else {
            const char *stop = memchr(text.bytes, delimiter, text.length);
            length = stop ? (gsize)(stop + 1 - text.bytes) : text.length;
            g_string_append_len(room, text.bytes, (gssize)length);
        }
        text = text_between(text.bytes + length, text_end(text));
    }
    return text_of_string(room);
}

/* A message may be in quotes of its own, so they go only if CSV would have needed them, or has them
 * everywhere. */
static bool was_quoted_later(Text message, Text record, char delimiter)
{
    if (!message.length || measure_quoted(message, delimiter) != message.length)
        return false;
    bool is_needed = false;
    for (const char *at = message.bytes + 1; at + 1 < text_end(message); at++)
        is_needed |= *at == '"' || *at == delimiter || is_line_end(*at);
    return is_needed || text_starts_with(record, "\"");
}

/* A spreadsheet makes a row of each line of a bare description. It saves that with quotes around
 * some of the cells, and fills it up with empty ones. */
static Text undo_spreadsheet(Text text, char delimiter, GString *room)
{
    if (!text_take_last(&(Text){text.bytes, text.length}, (char[]){delimiter, delimiter, 0}))
        return text;
    g_string_truncate(room, 0);
    bool is_quoted = false;
    for (gsize i = 0; i <= text.length; i++) {
        const char *at = i < text.length ? text.bytes + i : "\n";
        while (is_line_end(*at) && room->len && room->str[room->len - 1] == delimiter)
            g_string_truncate(room, room->len - 1);
        if (*at != '"' || (!is_quoted && i && at[-1] == '"'))
            g_string_append_c(room, *at);
        is_quoted ^= *at == '"';
    }
    return text_of_string(room);
}

static void finish_entry(Gathering *gathering)
{
    Entry *entry = &gathering->entry;
    Text *fields = entry->fields;
    LayoutKind kind = gathering->layout->kind;
    char delimiter = gathering->layout->delimiter;
    if (gathering->role == LINE_IS_BROKEN)
        event_log_reject(gathering->log, entry,
                         "begins like a record, but is cut off or lacks a field");
    if (gathering->role != LINE_STARTS)
        return;
    const char *close = gathering->quote_close;
    const char *end = text_end(entry->raw);
    if (close && skip_delimiters(close + 1, delimiter) >= end)
        end = close + 1;
    Text message = text_trim(text_between(fields[FIELD_MESSAGE].bytes, end));
    if (kind == LAYOUT_OLD_VIEWER && !close)
        message = undo_spreadsheet(message, delimiter, gathering->source);
    if (kind <= LAYOUT_SYSSSISLOG)
        fields[FIELD_SOURCE] = unquote_cells(fields[FIELD_SOURCE], delimiter, gathering->source);
    fields[FIELD_MESSAGE] =
        kind == LAYOUT_TEXT_LOG && !was_quoted_later(message, entry->raw, delimiter)
            ? message
            : text_trim(unquote(text_trim(message), gathering->message));
    (kind >= LAYOUT_OLD_VIEWER ? windows_record_add : event_log_add)(gathering->log, entry);
}

static bool is_filler(Text line, char delimiter)
{
    return skip_delimiters(text_trim(line).bytes, delimiter) >= text_end(text_trim(line));
}

/* Returns whether all before this line is done with. */
static bool take_line(Gathering *gathering, Text line, guint64 number, const TextWindow *view)
{
    const LineLayout *layout = gathering->layout;
    bool is_quoted = gathering->quote_close && line.bytes <= gathering->quote_close;
    Entry next = {number, line, {{0}}};
    text_take(&line, "\uFEFF");
    bool is_header = !is_quoted && line.length && text_equal(line, gathering->header);
    /* Only after quotes is it sure that a message has ended. */
    bool is_below = !is_quoted && gathering->quote_close && is_known_footer(line);
    bool is_aside = is_header || is_below;
    LineRole role =
        is_quoted || is_aside ? LINE_CONTINUES : line_layout_read(layout, line, next.fields);
    bool is_empty = role == LINE_CONTINUES && is_filler(line, layout->delimiter);
    if (role == LINE_CONTINUES && !is_aside && gathering->role != LINE_CONTINUES) {
        if (!is_empty)
            gathering->entry.raw = text_between(gathering->entry.raw.bytes, text_end(line));
        return false;
    }
    finish_entry(gathering);
    if (is_header)
        event_log_begin_part(gathering->log, number, line);
    else if (role == LINE_CONTINUES && !is_empty)
        event_log_set_aside(gathering->log, number, line,
                            is_below ? "below the log" : "no part of a record");
    Text message = next.fields[FIELD_MESSAGE];
    bool opens_quote =
        role == LINE_STARTS && layout->kind != LAYOUT_TEXT_LOG && text_starts_with(message, "\"");
    gathering->quote_close =
        opens_quote ? find_closing_quote(message.bytes, view->end, layout->delimiter) : NULL;
    gathering->entry = next;
    gathering->role = role;
    return true;
}

static void begin(EventLog *log, LayoutKind kind)
{
    static const struct {
        const char *layout;
        Sequence sequence;
    } kinds[] = {
        [LAYOUT_TEXT_LOG] = {"an SSIS text log", SEQUENCE_AS_WRITTEN},
        [LAYOUT_SYSSSISLOG] = {"a copy of sysssislog", SEQUENCE_LIKELY_FORWARD},
        [LAYOUT_OLD_VIEWER] = {"an export from the old Event Viewer", SEQUENCE_LIKELY_BACKWARD},
        [LAYOUT_NEW_VIEWER] = {"an export from Event Viewer", SEQUENCE_LIKELY_BACKWARD},
    };
    log->layout = kinds[kind].layout;
    log->sequence = kinds[kind].sequence;
}

bool log_read_lines(EventLog *log, TextWindow *window, const LineLayout *layout, const char *header,
                    GError **error)
{
    g_auto(Gathering) gathering = {log, layout, text_of(header), .source = g_string_new(NULL),
                                   .message = g_string_new(NULL)};
    begin(log, layout->kind);
    while (true) {
        TextWindow view = *window;
        for (Text line; view.is_last || !window_is_running_out(&view);) {
            guint64 number = view.line;
            if (!window_next_line(&view, &line))
                break;
            if (take_line(&gathering, line, number, &view)) {
                bool is_done_with = gathering.role == LINE_CONTINUES;
                window->at = is_done_with ? view.at : line.bytes;
                window->line = is_done_with ? view.line : number;
            }
        }
        if (window->is_last)
            break;
        gathering.role = LINE_CONTINUES;
        gathering.quote_close = NULL;
        if (!window_slide(window, error) || !event_log_advance(log, window->fraction_read, error))
            return false;
    }
    finish_entry(&gathering);
    return true;
}
