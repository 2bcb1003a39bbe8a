#include "type.h"

#include "number.h"
#include "temporal.h"

const char *const TYPE_NAMES[] = {"empty",    "integer", "decimal", "float",  "boolean", "date",
                                  "datetime", "time",    "uuid",    "binary", "text",    NULL};
const char *const COMPARISON_NAMES[] = {"value", "text", "ignore-case", NULL};

enum {
    UUID_LENGTH = 36,
};

BooleanTraits boolean_parse(Text text, bool *value)
{
    static const char *const pairs[] = {"false", "true", "no", "yes", "f", "t",
                                        "n",     "y",    "0",  "1",   NULL};
    static const BooleanTraits traits[] = {BOOLEAN_WORD, BOOLEAN_WORD, BOOLEAN_T_F, BOOLEAN_Y_N,
                                           BOOLEAN_DIGIT};
    text = text_trim(text);
    int index = text.length <= strlen("false") ? text_find(text, pairs) : -1;
    if (index < 0)
        return 0;
    *value = index % 2;
    return traits[index / 2];
}

/* Counts the hexadecimal digits, in a loop without branches so that compilers vectorise it. */
static inline gsize count_hex(const char *bytes, gsize length, HexTraits *traits)
{
    guint count = 0;
    guchar any_lower = 0;
    guchar any_upper = 0;
    for (gsize i = 0; i < length; i++) {
        guchar lower = (guchar)(bytes[i] - 'a') < 6;
        guchar upper = (guchar)(bytes[i] - 'A') < 6;
        count += ((guchar)(bytes[i] - '0') < 10) | lower | upper;
        any_lower |= lower;
        any_upper |= upper;
    }
    *traits |= (any_lower ? HEX_HAS_LOWER : 0) | (any_upper ? HEX_HAS_UPPER : 0);
    return count;
}

static Text uuid_unwrap(Text text)
{
    text = text_trim(text);
    Text inner = text;
    return text_take(&inner, "{") && text_take_last(&inner, "}") ? inner : text;
}

HexTraits uuid_parse(Text text)
{
    HexTraits traits = HEX_IS_VALID;
    if (text.length > UUID_LENGTH) {
        text = uuid_unwrap(text);
        traits |= HEX_IS_WRAPPED;
    }
    const char *at = text.bytes;
    if (text.length != UUID_LENGTH || at[8] != '-' || at[13] != '-' || at[18] != '-' ||
        at[23] != '-')
        return 0;
    return count_hex(at, UUID_LENGTH, &traits) == UUID_LENGTH - 4 ? traits : 0;
}

const char *const EQUALITY_NAMES[] = {
    "value", "text", "ignore-case", "", "ignore-padding", "", "ignore-case-and-padding", NULL};

static bool has_other_width(gunichar c)
{
    return c == 0x3000 || (c >= 0xFF01 && c <= 0xFFEE);
}

/* Decomposes the text, since a half-width kana has its voicing mark apart. */
static GString *without_variants(Comparison comparison, Text text)
{
    GString *plain = g_string_sized_new(text.length);
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
        gsize count = g_unichar_fully_decompose(
            c, comparison & COMPARE_IGNORE_WIDTH && has_other_width(c), parts, G_N_ELEMENTS(parts));
        for (gsize i = 0; i < count; i++) {
            bool is_katakana = parts[i] >= U'ァ' && parts[i] <= U'ヶ';
            if (comparison & COMPARE_IGNORE_KANA && is_katakana)
                g_string_append_unichar(plain, parts[i] - U'ァ' + U'ぁ');
            else if (!(comparison & COMPARE_IGNORE_ACCENTS) ||
                     g_unichar_type(parts[i]) != G_UNICODE_NON_SPACING_MARK)
                g_string_append_unichar(plain, parts[i]);
        }
    }
    return plain;
}

void comparison_append_form(GString *out, Comparison comparison, Text text)
{
    g_autoptr(GString) plain =
        comparison & COMPARE_IGNORE_VARIANTS ? without_variants(comparison, text) : NULL;
    text = plain ? text_of_string(plain) : text;
    while (comparison & COMPARE_IGNORE_PADDING && text.length && text_end(text)[-1] == ' ')
        text.length--;
    if (comparison & COMPARE_IGNORE_CASE)
        text_append_folded(out, text);
    else
        g_string_append_len(out, text.bytes, (gssize)text.length);
}

HexTraits binary_parse(Text text)
{
    HexTraits traits = HEX_IS_VALID;
    if (!text_take(&text, "0x") || text.length % 2)
        return 0;
    return count_hex(text.bytes, text.length, &traits) == text.length ? traits : 0;
}

void uuid_append_canonical(GString *out, Text text)
{
    text_append_folded(out, uuid_unwrap(text));
}

void binary_append_canonical(GString *out, Text text)
{
    g_string_append(out, "0x");
    for (gsize i = 2; i < text.length; i++)
        g_string_append_c(out, g_ascii_toupper(text.bytes[i]));
}

bool is_placeholder(Text text)
{
    static const char *const placeholders[] = {"NA",   "N/A", "N.A.", "NaN",    "-NaN",   "NaT",
                                               "#N/A", "#NA", "<NA>", "NULL",   "(null)", "None",
                                               "nil",  "\\N", "?",    "-",      "--",     "---",
                                               "–",    "—",   ".",    "<null>", NULL};
    text = text_trim(text);
    return text.length <= strlen("(null)") && text_find(text, placeholders) >= 0;
}

bool stands_in_for_value(Text text)
{
    static const char *const words[] = {
        "unknown",        "tbd",   "tba",     "tbc",  "pending",
        "missing",        "error", "invalid", "n.d.", "not available",
        "not applicable", "??",    "???",     NULL};
    return text_find(text, words) >= 0 || (text_take(&text, "#") && text_take_last(&text, "!")) ||
           (text.length > 1 && strchr("<>~", *text.bytes) && is_digit(text_end(text)[-1]));
}

ValueType type_of_value(Text text)
{
    Number number;
    Temporal temporal;
    bool truth = false;
    if (!text_trim(text).length || is_placeholder(text))
        return TYPE_EMPTY;
    if (number_parse(text, '.', &number) || number_parse(text, ',', &number)) {
        if (number.traits & (NUMBER_HAS_EXPONENT | NUMBER_IS_INFINITE))
            return TYPE_FLOAT;
        return number.traits & NUMBER_HAS_MARK ? TYPE_DECIMAL : TYPE_INTEGER;
    }
    if (temporal_parse(text, ORDER_DMY, &temporal) || temporal_parse(text, ORDER_MDY, &temporal))
        return temporal.type;
    if (boolean_parse(text, &truth) == BOOLEAN_WORD)
        return TYPE_BOOLEAN;
    if (uuid_parse(text))
        return TYPE_UUID;
    return binary_parse(text) ? TYPE_BINARY : TYPE_TEXT;
}
