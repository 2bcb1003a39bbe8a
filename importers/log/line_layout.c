#include "line_layout.h"

#include "values/type.h"
#include "windows_record.h"

enum {
    GUID_LENGTH = 36,
    MAX_DELIMITERS_IN_NAME = 32,
};

static Text strip(Text text)
{
    while (text_take(&text, " "))
        ;
    while (text_take_last(&text, " "))
        ;
    return text;
}

bool line_take_field(Text *line, char delimiter, Text *field)
{
    const char *close =
        text_starts_with(*line, "\"") ? memchr(line->bytes + 1, '"', line->length - 1) : NULL;
    const char *from = close ? close : line->bytes;
    const char *stop = memchr(from, delimiter, (gsize)(text_end(*line) - from));
    *field = strip(close ? text_between(line->bytes + 1, close)
                         : text_between(line->bytes, stop ? stop : text_end(*line)));
    *line = text_between(stop ? stop + 1 : text_end(*line), text_end(*line));
    return stop;
}

static bool is_number(Text text)
{
    gint64 number = 0;

    return parse_digits(text, &number);
}

static bool is_time(Text text)
{
    Stamp stamp;
    return stamp_parse(text, &stamp) && stamp.has_time_of_day;
}

/* A glance is enough here, since so much else must fit too. */
static bool may_be_guid(Text text)
{
    if (text_take(&text, "{") && !text_take_last(&text, "}"))
        return false;
    return text.length == GUID_LENGTH && text.bytes[8] == '-' && text.bytes[23] == '-';
}

/* All that follows the source's name. The author of a package can leave any of it blank. */
static bool read_provider_tail(Text line, char delimiter, Text *fields)
{
    guint guid_count = 0;
    for (LogField field = FIELD_SOURCE_ID; field <= FIELD_EXECUTION_ID; field++) {
        if (!line_take_field(&line, delimiter, &fields[field]) ||
            (fields[field].length && !may_be_guid(fields[field])))
            return false;
        guid_count += fields[field].length > 0;
    }
    Text bytes;
    if (!line_take_field(&line, delimiter, &fields[FIELD_START]) ||
        !line_take_field(&line, delimiter, &fields[FIELD_END]) ||
        !line_take_field(&line, delimiter, &fields[FIELD_DATA_CODE]) ||

        !line_take_field(&line, delimiter, &bytes))
        return false;
    fields[FIELD_MESSAGE] = line;
    return guid_count == 2 || is_time(fields[fields[FIELD_START].length ? FIELD_START : FIELD_END]);
}

/* Nothing is quoted, so the source's name ends at the first delimiter after which the rest fits. */
static LineRole read_provider_line(const LineLayout *layout, Text line, Text *fields)
{
    char delimiter = layout->delimiter;
    if (layout->kind == LAYOUT_SYSSSISLOG &&
        !line_take_field(&line, delimiter, &fields[FIELD_NUMBER]))
        return LINE_CONTINUES;
    if (!line_take_field(&line, delimiter, &fields[FIELD_EVENT]))
        return LINE_CONTINUES;
    bool has_more = line_take_field(&line, delimiter, &fields[FIELD_COMPUTER]) &&
                    line_take_field(&line, delimiter, &fields[FIELD_OPERATOR]);
    Text rest = line;
    for (int i = 0; has_more && i <= MAX_DELIMITERS_IN_NAME; i++) {
        Text part;
        has_more = line_take_field(&rest, delimiter, &part);
        if (has_more && read_provider_tail(rest, delimiter, fields)) {
            fields[FIELD_SOURCE] = strip(text_between(line.bytes, rest.bytes - 1));
            return LINE_STARTS;
        }
    }
    return is_event_name(fields[FIELD_EVENT]) ? LINE_IS_BROKEN : LINE_CONTINUES;
}

/* Date, time, source, type, category, event ID, user, computer, description. */
static LineRole read_old_viewer_line(const LineLayout *layout, Text line, Text *fields)
{
    Text date;
    Text time;
    Text unused;
    if (!line_take_field(&line, layout->delimiter, &date) ||
        !line_take_field(&line, layout->delimiter, &time))
        return LINE_CONTINUES;
    fields[FIELD_LOGGED] = text_between(date.bytes, text_end(time));
    if (is_time(date) || !is_time(fields[FIELD_LOGGED]))
        return LINE_CONTINUES;
    Text *const rest[] = {&fields[FIELD_PROVIDER], &unused, &unused,
                          &fields[FIELD_EVENT_ID], &unused, &fields[FIELD_COMPUTER]};
    for (gsize i = 0; i < G_N_ELEMENTS(rest); i++)
        line_take_field(&line, layout->delimiter, rest[i]);
    fields[FIELD_MESSAGE] = line;
    if (is_number(fields[FIELD_EVENT_ID]))
        return LINE_STARTS;
    return text_starts_with(fields[FIELD_PROVIDER], SSIS_PROVIDER) ? LINE_IS_BROKEN
                                                                   : LINE_CONTINUES;
}

/* The headings are in any language and follow the user's view, so each field is told by its look.
 */
static LineRole read_new_viewer_line(const LineLayout *layout, Text line, Text *fields)
{
    Text logged = {0};
    Text id = {0};
    Text provider = text_of("another");
    guint count = 0;
    for (bool has_more = true; has_more && count < layout->heading_count; count++) {
        Text field;
        has_more = line_take_field(&line, layout->delimiter, &field);
        if (text_starts_with(field, SSIS_PROVIDER))
            provider = field;
        else if (!id.length && is_number(field))
            id = field;
        else if (!logged.length && (has_more || count) && is_time(field))
            logged = field;
    }
    fields[FIELD_LOGGED] = logged;
    fields[FIELD_EVENT_ID] = id;
    fields[FIELD_PROVIDER] = provider;
    fields[FIELD_MESSAGE] = line;
    if (logged.length && id.length && count == layout->heading_count)
        return LINE_STARTS;
    return logged.length && text_starts_with(provider, SSIS_PROVIDER) ? LINE_IS_BROKEN
                                                                      : LINE_CONTINUES;
}

LineRole line_layout_read(const LineLayout *layout, Text line, Text fields[FIELD_COUNT])
{
    if (layout->kind == LAYOUT_OLD_VIEWER)
        return read_old_viewer_line(layout, line, fields);
    if (layout->kind == LAYOUT_NEW_VIEWER)
        return read_new_viewer_line(layout, line, fields);
    return read_provider_line(layout, line, fields);
}
