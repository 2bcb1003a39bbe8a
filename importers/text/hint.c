#include "hint.h"

#include "values/literal.h"

enum {
    SAMPLE_LINES = 20
};

/* What unusual delimiters are made of. */
static const char SIGNS[] = "~^|;:!*@$\t\x01\x1F";

static bool is_sign(char c)
{
    return c && strchr(SIGNS, c);
}

/* The first run of signs, like "~|~". */
static Text find_signs(Text line)
{
    const char *start = line.bytes;
    while (start < text_end(line) && !is_sign(*start))
        start++;
    const char *end = start;
    while (end < text_end(line) && is_sign(*end))
        end++;
    return text_between(start, end);
}

static bool splits_evenly(const Text *lines, guint count, Text candidate, Text delimiter)
{
    guint first = candidate.length ? text_count(lines[0], candidate) : 0;
    for (guint i = 0; first && i < count; i++)
        if (text_count(lines[i], candidate) != first ||
            (delimiter.length &&
             text_count(lines[i], delimiter) != first * text_count(candidate, delimiter)))
            return false;
    return first && !text_equal(candidate, delimiter);
}

static bool looks_padded(const Text *lines, guint count)
{
    guint padded = 0;
    for (guint i = 0; i < count; i++)
        padded += text_count(text_trim(lines[i]), text_of("  ")) > 0;
    return padded * 2 > count;
}

/* A lone word over "a,b" was taken for the only column's name, and may be a title instead. */
static char *hint_title(const Text *lines, guint count)
{
    for (const char *sign = "\t|;,"; *sign && count > 2; sign++)
        if (*lines[1].bytes != '"' && type_of_value(lines[1]) == TYPE_TEXT &&
            splits_evenly(lines + 1, count - 1, (Text){sign, 1}, text_of("")))
            return g_strdup_printf(
                "was read as one column. If its first line is a title, add --skip 1 --delimiter '%c'.",
                *sign);
    return NULL;
}

char *hint_other_layout(const Window *window, const Dialect *dialect)
{
    Text lines[SAMPLE_LINES];
    guint count = 0;
    Window view = *window;
    for (Text line; count < SAMPLE_LINES && window_next_line(&view, &line);)
        if (line.length)
            lines[count++] = line;
    if (count < 2)
        return NULL;
    if (!dialect->delimiter.length && looks_padded(lines, count))
        return g_strdup("was read as one column. If its columns have fixed widths, add --widths.");
    Text candidates[] = {find_signs(lines[0]), text_of(dialect->delimiter.length ? "" : " ")};
    for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (splits_evenly(lines, count, candidates[i], dialect->delimiter))
            return g_strdup_printf(
                "its lines have '%.*s' alike. If that parts the columns, name it with --delimiter.",
                (int)candidates[i].length, candidates[i].bytes);
    return dialect->delimiter.length ? NULL : hint_title(lines, count);
}
