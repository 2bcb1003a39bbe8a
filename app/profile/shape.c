#include "shape.h"

#include "base/cell.h"
#include "packing.h"

enum {
    MAX_EXACT_SHAPE = 128,
    MAX_COARSE_SHAPE = 48,
    STRIDE = sizeof(Bytes),
    MAX_WRITTEN_REPEATS = 6, /* SSIS writes \d\d\d for \d{3} */
};

#define SPECIAL "\\^$.|?*+()[]{}"
#define SPECIAL_IN_A_SET "\\^-[]"

/* The kinds of non-ASCII letters, except capitals. */
static const struct {
    GUnicodeType kind;
    const char *regex;
} OTHER_LETTERS[] = {
    {G_UNICODE_LOWERCASE_LETTER, "\\p{Ll}"}, {G_UNICODE_OTHER_LETTER, "\\p{Lo}"},
    {G_UNICODE_MODIFIER_LETTER, "\\p{Lm}"},  {G_UNICODE_TITLECASE_LETTER, "\\p{Lt}"},
    {G_UNICODE_NON_SPACING_MARK, "\\p{Mn}"}, {G_UNICODE_SPACING_MARK, "\\p{Mc}"},
};

static inline bool is_class(guchar symbol)
{
    return symbol == '9' || (symbol | 0x20) == 'a';
}

void shaper_set_level(Shaper *shaper, ShapeLevel level)
{
    shaper->level = level;
    for (int c = 0; c < 256; c++)
        shaper->symbols[c] = (guchar)c;
    memset(&shaper->symbols['a'], 'a', 26);
    memset(&shaper->symbols['A'], level >= SHAPE_LETTERS ? 'a' : 'A', 26);
    memset(&shaper->symbols['0'], level >= SHAPE_ALPHANUMERIC ? 'a' : '9', 10);
    shaper->symbols[' '] = level >= SHAPE_WORDS ? 'a' : ' ';
    const Vocabulary *vocabulary = shaper->vocabulary;
    if (vocabulary && vocabulary->ignores_case)
        shaper->symbols['a'] = shaper->symbols['A'];
    for (int i = 0; vocabulary && level >= SHAPE_ALPHANUMERIC && vocabulary->joiners[i]; i++)
        shaper->symbols[(guchar)vocabulary->joiners[i]] = 'a';
}

/* Writes whole strides, so `out` needs space past the text's length. */
static void write_exact_ascii(char *out, Text text)
{
    for (gsize done = 0; done < text.length; done += STRIDE) {
        Bytes bytes = bytes_load(text.bytes + done);
        Bytes digits = (Bytes)(bytes - '0' < 10);
        Bytes letters = (Bytes)((bytes | 0x20) - 'a' < 26);
        bytes = (digits & '9') | (letters & ((bytes & 0x20) | 'A')) | (bytes & ~(digits | letters));
        memcpy(out + done, &bytes, STRIDE);
    }
}

/* Returns the ASCII letter that stands for a non-ASCII letter, or 0 for any other character. */
static guchar classify(Shaper *shaper, const char *character)
{
    GUnicodeType kind = g_unichar_type(g_utf8_get_char(character));
    guchar letter = kind == G_UNICODE_UPPERCASE_LETTER ? 'A' : 0;
    for (gsize i = 0; i < G_N_ELEMENTS(OTHER_LETTERS); i++)
        if (kind == OTHER_LETTERS[i].kind)
            letter = 'a';
    if (letter)
        shaper->letter_kinds |= 1U << kind;
    return letter;
}

static inline guchar stand_in(Shaper *shaper, const char *character)
{
    if ((guchar)*character >= 0xE0)
        return classify(shaper, character);
    guchar *known = &shaper->stand_ins[(character[0] & 0x1F) << 6 | (character[1] & 0x3F)];
    return *known ? *known : (*known = classify(shaper, character));
}

/* Stops once the shape is longer than `longest`, and returns its length. */
static gsize write_shape(char *out, Shaper *shaper, Text text, gsize max_length)
{
    bool drops_repeats = shaper->level != SHAPE_EXACT;
    gsize length = 0;
    guchar previous = 0;
    for (const char *at = text.bytes; at < text_end(text) && length <= max_length; at++) {
        guchar c = (guchar)*at;
        if (G_UNLIKELY(c >= 0xC0)) {
            guchar letter = stand_in(shaper, at);
            at += letter ? 1 + (c >= 0xE0) + (c >= 0xF0) : 0;
            c = letter ? letter : c;
        }
        guchar symbol = shaper->symbols[c];
        out[length] = (char)symbol;
        length += !((symbol == previous) & is_class(symbol) & drops_repeats);
        previous = symbol;
    }
    return length;
}

bool shaper_append_shape(GString *out, Text text, guint32 code, void *context)
{
    (void)code;
    Shaper *shaper = context;
    gsize start = out->len;
    if (out->allocated_len < start + MAX_EXACT_SHAPE + STRIDE + 1)
        g_string_truncate(g_string_set_size(out, start + MAX_EXACT_SHAPE + STRIDE), start);

    gsize max_length = shaper->level == SHAPE_EXACT ? MAX_EXACT_SHAPE : MAX_COARSE_SHAPE;
    gsize length = text.length;
    if (shaper->level == SHAPE_EXACT && length <= max_length && padded_is_ascii(text))
        write_exact_ascii(out->str + start, text);
    else
        length = write_shape(out->str + start, shaper, text, max_length);
    out->len += length <= max_length ? length : 0;
    return length <= max_length;
}

static void append_literal(GString *regex, const Shaper *shaper, gunichar c, const char *special)
{
    const Vocabulary *ssis = shaper->vocabulary;
    bool is_visible = c == ' ' || (g_unichar_isgraph(c) && !g_unichar_isspace(c));
    if (ssis && c - FIRST_TAG_CHARACTER < ssis->tags->len)
        g_string_append_printf(regex, "LookupTag=%s",
                               (const char *)ssis->tags->pdata[c - FIRST_TAG_CHARACTER]);
    else if (c == '\t' || c == '\n' || c == '\r')
        g_string_append(regex, c == '\t' ? "\\t" : (c == '\n' ? "\\n" : "\\r"));
    else if (!is_visible && (!ssis || c <= 0xFFFF))
        g_string_append_printf(regex, c <= 0xFF ? "\\x%02x" : (ssis ? "\\u%04x" : "\\x{%x}"), c);
    else if (c < 0x80 && strchr(special, (int)c))
        g_string_append_printf(regex, "\\%c", c);
    else
        g_string_append_unichar(regex, c);
}

static void append_letters(GString *set, const Shaper *shaper, char symbol)
{
    const Vocabulary *ssis = shaper->vocabulary;
    bool has_properties = shaper->letter_kinds || ssis;
    guint32 marks = 1U << G_UNICODE_NON_SPACING_MARK | 1U << G_UNICODE_SPACING_MARK;
    if (ssis && (ssis->ignores_case || shaper->level >= SHAPE_LETTERS)) {
        g_string_append(set, shaper->letter_kinds & marks ? "\\p{L}\\p{M}" : "\\p{L}");
        return;
    }
    if (symbol == 'A' || shaper->level >= SHAPE_LETTERS)
        g_string_append(set, has_properties ? "\\p{Lu}" : "A-Z");
    if (symbol == 'a')
        g_string_append(set, has_properties ? OTHER_LETTERS[0].regex : "a-z");
    for (gsize i = 1; symbol == 'a' && i < G_N_ELEMENTS(OTHER_LETTERS); i++)
        if (shaper->letter_kinds & 1U << OTHER_LETTERS[i].kind)
            g_string_append(set, OTHER_LETTERS[i].regex);
}

static void append_class(GString *regex, const Shaper *shaper, char symbol)
{
    if (symbol == '9') {
        g_string_append(regex, "\\d");
        return;
    }
    const Vocabulary *ssis = shaper->vocabulary;
    g_autoptr(GString) set = g_string_new(NULL);
    append_letters(set, shaper, symbol);
    if (shaper->level >= SHAPE_ALPHANUMERIC)
        g_string_append(set, ssis ? "\\d" : "0-9");
    for (int i = 0; ssis && shaper->level >= SHAPE_ALPHANUMERIC && ssis->joiners[i]; i++)
        append_literal(set, shaper, (guchar)ssis->joiners[i], SPECIAL_IN_A_SET);
    if (shaper->level >= SHAPE_WORDS)
        g_string_append_c(set, ' ');
    bool is_one_property = *set->str == '\\' && set->len <= strlen("\\p{Lu}");
    g_string_append_printf(regex, is_one_property ? "%s" : "[%s]", set->str);
}

char *shaper_regex(const Shaper *shaper, Text shape)
{
    GString *regex = g_string_new(shape.length ? "" : "^$");
    for (const char *at = shape.bytes, *next = NULL; at < text_end(shape); at = next) {
        int repeats = 1;
        for (next = g_utf8_next_char(at); next < text_end(shape) && *next == *at && *at >> 7 == 0;
             next++)
            repeats++;
        int copies = shaper->vocabulary && repeats <= MAX_WRITTEN_REPEATS ? repeats : 1;
        for (int i = 0; i < copies; i++)
            if (is_class((guchar)*at))
                append_class(regex, shaper, *at);
            else
                append_literal(regex, shaper, g_utf8_get_char(at), SPECIAL);
        if (is_class((guchar)*at) && shaper->level != SHAPE_EXACT)
            g_string_append_c(regex, '+');
        else if (repeats > copies)
            g_string_append_printf(regex, "{%d}", repeats);
    }
    return g_string_free(regex, false);
}

char *shaper_literal(const Shaper *shaper, Text value)
{
    GString *regex = g_string_new(NULL);
    for (const char *at = value.bytes; at < text_end(value); at = g_utf8_next_char(at))
        append_literal(regex, shaper, g_utf8_get_char(at), SPECIAL);
    return g_string_free(regex, false);
}

static bool has_any(const bool seen[256], int first, int last)
{
    return memchr(seen + first, true, (gsize)last - (gsize)first + 1) != NULL;
}

char *shaper_alphabet(const Shaper *shaper, const bool seen[256], bool allows_empty)
{
    static const char *const ranges[] = {"A-Z", "a-z", "0-9"};
    GString *regex = g_string_new("[");
    for (gsize i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (has_any(seen, ranges[i][0], ranges[i][2]))
            g_string_append(regex, ranges[i]);
    for (gunichar c = 0; c < 0x80; c++)
        if (seen[c] && !g_ascii_isalnum(c)) /* [.x.], [:x:] and [=x=] mean more in a set */
            append_literal(regex, shaper, c,
                           regex->len == 1 ? SPECIAL_IN_A_SET ".:=" : SPECIAL_IN_A_SET);
    if (has_any(seen, 0x80, 0xFF))
        g_string_append(regex, shaper->vocabulary ? "\\u0080-\\uffff" : "[:^ascii:]");
    g_string_append(regex, allows_empty ? "]*" : "]+");
    return g_string_free(regex, false);
}
