#include "trailer.h"

enum {
    LONGEST_MESSAGE = 200
};

static const char ROWS_AFFECTED[] = "^\\(\\d+ [\\p{L} ()]+\\)$";
static const char SERVER_ERROR[] = "^Msg \\d+, Level \\d+, State \\d+";

bool line_matches(const char *pattern, Text text)
{
    text = text_trim(text);
    g_autofree char *string =
        text.length <= LONGEST_MESSAGE ? g_strndup(text.bytes, text.length) : NULL;
    return string && g_regex_match_simple(pattern, string, G_REGEX_CASELESS, 0);
}

bool is_server_message(Text line)
{
    return (text_starts_with(line, "(") && line_matches(ROWS_AFFECTED, line) &&
            line_matches("rows?\\)|affect|betroffen|afecta|afeta|interessat", line)) ||
           (text_starts_with(line, "Msg ") && line_matches(SERVER_ERROR, line));
}

bool is_known_trailer(Text line)
{
    return (text_starts_with(line, "(") && is_server_message(line)) ||
           text_starts_with(line, "Completion time: ") ||
           text_starts_with(line, "Warning: Null value is eliminated") ||
           text_equal(text_trim(line), text_of("```"));
}

bool trailer_mark(GPtrArray *records, int footer_lines, GError **error)
{
    bool is_in_trailer = true;
    for (guint i = records->len; i-- > 0;) {
        Record *record = records->pdata[i];
        if (record->aside || !(record->flaw || record_count_filled(record)))
            continue;
        is_in_trailer = is_in_trailer && (footer_lines > 0 || is_known_trailer(record->raw));
        if (is_in_trailer)
            record->aside = "below the table";
        else if (text_starts_with(record->raw, "Msg ") && is_server_message(record->raw))
            record->flaw = "is an error from SQL Server, so rows may be missing";
        footer_lines -= is_in_trailer;
    }
    const Record *first = records->len ? records->pdata[0] : NULL;
    if (footer_lines > 0 && !(first && first->line == 1))
        return fail(error,
                    "--footer reaches back further than the last 64 KB, which is its limit.");
    return true;
}

bool trailer_disputes(Text line, guint64 row_count, guint64 *claimed)
{
    static const char announces[] =
        "\\b(row|record|line|rec|zeile|ligne|fila|count)(s|n|count)?\\b|_count|satz|sätze|"
        "^\\W*(t|trl|tlr|trailer|footer|eof|end)\\W*\\d|^\\W*\\d+\\W*$";
    static const char other_numbers[] = "page \\d+( of \\d+)?|, (19|20)\\d\\d\\b";
    /* Whole numbers, perhaps with thousands marks, that are no part of a date, time or amount. */
    static const char counts[] =
        "(?<![\\d.:/-])(?:\\d{1,3}(?:,\\d{3})+|\\d{1,12})(?![\\d/-]|[.:]\\d)"
        "|(?<=\\p{L}:)\\d{1,12}(?![\\d/-]|[.:]\\d)";
    if (!line_matches(announces, line))
        return false;
    g_autofree char *whole = g_strndup(line.bytes, line.length);
    g_autoptr(GRegex) noise = g_regex_new(other_numbers, G_REGEX_CASELESS, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(noise, whole, -1, 0, "", 0, NULL);
    g_autoptr(GRegex) regex = g_regex_new(counts, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool has_claim = false;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 0);
        /* In "T,3,150" the comma is a delimiter, so the first group counts alone too. */
        if (g_ascii_strtoull(digits, NULL, 10) == row_count)
            return false;
        guint64 count = 0;
        for (const char *at = digits; *at; at++)
            count = is_digit(*at) ? count * 10 + (guint64)(*at - '0') : count;
        if (count == row_count)
            return false;
        *claimed = has_claim ? *claimed : count;
        has_claim = true;
    }
    return has_claim;
}
