#include "package.h"

enum {
    STEP_BYTES = 64 << 10,
    /* Real sheets pack about 10 to 1, and the most repetitive 50 to 1. */
    MAX_INFLATION = 200,
    ALWAYS_ALLOWED = 64 << 20,
};

static const char INFLATES[] = "inflates to more than 200 times its size, which is the limit.\n"
                               "  If it is a real workbook, save its sheets as CSV.";

bool part_stream_open(PartStream *stream, const char *path, const char *part,
                      const XmlHandler *handler, void *context, const CancelToken *cancel,
                      GError **error)
{
    *stream = (PartStream){.input = input_open(path, part, cancel, error)};
    if (!stream->input)
        return false;
    stream->parser = xml_parser_new(handler, context, false);
    stream->allowance = MAX(input_file_size(stream->input) * MAX_INFLATION, ALWAYS_ALLOWED);
    return input_member_size(stream->input) <= stream->allowance || fail(error, INFLATES);
}

void part_stream_clear(PartStream *stream)
{
    g_clear_pointer(&stream->input, input_free);
    g_clear_pointer(&stream->parser, xml_parser_free);
}

bool part_stream_advance(PartStream *stream, GError **error)
{
    char bytes[STEP_BYTES];
    gssize count = input_read(stream->input, bytes, sizeof bytes, error);
    if (count < 0)
        return false;
    /* The size that the zip declares may be false. */
    if ((guint64)count > stream->allowance)
        return fail(error, INFLATES);
    stream->allowance -= (guint64)count;
    stream->is_done = count < STEP_BYTES;
    return xml_parser_feed(stream->parser, (Text){bytes, (gsize)count}, stream->is_done, error);
}

bool part_parse_whole(const char *path, const char *part, const XmlHandler *handler, void *context,
                      const CancelToken *cancel, GError **error)
{
    g_auto(PartStream) stream;
    bool ok = part_stream_open(&stream, path, part, handler, context, cancel, error);
    while (ok && !stream.is_done)
        ok = part_stream_advance(&stream, error);
    return ok;
}

void rich_text_note(RichText *rich, const char *element, bool is_start)
{
    if (g_str_equal(element, "t"))
        rich->is_in_text = is_start && !rich->is_phonetic;
    else if (g_str_equal(element, "rPh"))
        rich->is_phonetic = is_start;
}

void rich_text_unescape(GString *text, gsize start)
{
    const gsize length = strlen("_x000D_");
    if (!memchr(text->str + start, '_', text->len - start))
        return;
    char *out = text->str + start;
    for (const char *at = out; at < text->str + text->len;) {
        bool is_escape = at[0] == '_' && at[1] == 'x' &&
                         strspn(at + 2, "0123456789ABCDEFabcdef") == 4 && at[length - 1] == '_';
        gunichar c = is_escape ? (gunichar)g_ascii_strtoull(at + 2, NULL, 16) : 0;
        if (is_escape && g_unichar_validate(c)) {
            out += g_unichar_to_utf8(c, out);
            at += length;
        } else {
            *out++ = *at++;
        }
    }
    g_string_truncate(text, (gsize)(out - text->str));
}
