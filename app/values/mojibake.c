#include "mojibake.h"

enum {
    REPLACEMENT_CHARACTER = 0xFFFD
};

/* Whether Windows-1252 gives this character for a continuation byte of UTF-8. */
static bool is_misread_continuation(gunichar c)
{
    return (c >= 0xA0 && c <= 0xBF) ||
           (c > 0xFF && g_utf8_strchr("€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ", -1, c));
}

/* Only some lead characters count. Others, like the É of "CAFÉ®", precede such a character in
 * correct text too. */
static bool is_misread_pair(gunichar lead, gunichar next)
{
    if (lead == L'â')
        return next == L'€' || next == L'‚' || next == L'„';
    return ((lead >= L'Â' && lead <= L'Å' && next != L'’' && next != L'”') || lead == L'Ð' ||
            (lead == L'ï' && next == L'»') || (lead == L'ð' && next == L'Ÿ')) &&
           is_misread_continuation(next);
}

bool text_has_mojibake(Text text)
{
    const char *end = text_end(text);
    for (const char *at = text.bytes; at < end; at++) {
        /* Only these bytes begin a character that is evidence. */
        if ((*at & 0xFE) != 0xC2 && (guchar)*at != 0xEF)
            continue;
        gunichar c = g_utf8_get_char(at);
        const char *next = g_utf8_next_char(at);
        if (c == REPLACEMENT_CHARACTER || c < 0xA0 ||
            (next < end && *next & 0x80 && is_misread_pair(c, g_utf8_get_char(next))))
            return true;
    }
    return false;
}
