#include "tokenizer.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte & 0x80;
}

static const char *skip_word(const char *at)
{
    while (is_word_byte(*at))
        at++;
    return at;
}

static const char *skip_digits(const char *at)
{
    return at + strspn(at, "0123456789");
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\v\f\r");
        if (at[0] == '-' && at[1] == '-') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*' && at[2]) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
            at += strlen(BYTE_ORDER_MARK);
        } else {
            return at;
        }
    }
}

/* `quote` is the opening one, and `start` is where the token begins. */
static Token read_quoted(TokenKind kind, const char *start, const char *quote)
{
    const char *end = strchr(quote + 1, *quote == '[' ? ']' : *quote);
    while (end && *quote != '[' && kind != TOKEN_BLOB && end[1] == *quote)
        end = strchr(end + 2, *quote);
    return end ? (Token){kind, text_between(start, end + 1)}
               : (Token){TOKEN_ILLEGAL, text_of(start)};
}

static Token read_number(const char *start)
{
    if (start[0] == '0' && (start[1] | 0x20) == 'x' && g_ascii_isxdigit(start[2]))
        return (Token){TOKEN_NUMBER, {start, 2 + strspn(start + 2, "0123456789abcdefABCDEF")}};
    const char *at = skip_digits(start);
    if (*at == '.')
        at = skip_digits(at + 1);
    if ((*at | 0x20) == 'e') {
        const char *power = at + 1 + (at[1] == '+' || at[1] == '-');
        at = is_digit(*power) ? skip_digits(power) : at;
    }
    return (Token){is_word_byte(*at) ? TOKEN_ILLEGAL : TOKEN_NUMBER,
                   text_between(start, skip_word(at))};
}

static Token read_symbol(const char *start)
{
    static const char *const longer[] = {"->>", "->", "||", "<<", ">>",
                                         "<=",  ">=", "<>", "!=", "=="};
    for (gsize i = 0; i < G_N_ELEMENTS(longer); i++)
        if (*start == *longer[i] && strncmp(start, longer[i], strlen(longer[i])) == 0)
            return (Token){TOKEN_SYMBOL, {start, strlen(longer[i])}};
    return (Token){strchr("()+-*/%=<>,&|~.;", *start) ? TOKEN_SYMBOL : TOKEN_ILLEGAL, {start, 1}};
}

Token token_at(const char *position)
{
    const char *start = skip_blanks(position);
    if (!*start)
        return (Token){TOKEN_END, {start, 0}};
    if (*start == '\'')
        return read_quoted(TOKEN_STRING, start, start);
    if (strchr("\"[`", *start))
        return read_quoted(TOKEN_QUOTED_NAME, start, start);
    if ((*start | 0x20) == 'x' && start[1] == '\'')
        return read_quoted(TOKEN_BLOB, start, start + 1);
    if (is_digit(*start) || (*start == '.' && is_digit(start[1])))
        return read_number(start);
    if (*start == '?')
        return (Token){TOKEN_PARAMETER, text_between(start, skip_digits(start + 1))};
    if (strchr("$@:", *start))
        return (Token){is_word_byte(start[1]) ? TOKEN_PARAMETER : TOKEN_ILLEGAL,
                       text_between(start, skip_word(start + 1))};
    return is_word_byte(*start) ? (Token){TOKEN_WORD, text_between(start, skip_word(start))}
                                : read_symbol(start);
}

bool token_text_is(Text word, const char *choices)
{
    if (!word.length || memchr(word.bytes, ' ', word.length))
        return false;
    char first = g_ascii_toupper(*word.bytes);
    for (const char *choice = choices; (choice = strchr(choice, first)); choice++)
        if ((choice == choices || choice[-1] == ' ') &&
            g_ascii_strncasecmp(choice, word.bytes, word.length) == 0 &&
            (!choice[word.length] || choice[word.length] == ' '))
            return true;
    return false;
}

char *token_unquote(Token token)
{
    if (token.kind != TOKEN_QUOTED_NAME && token.kind != TOKEN_STRING)
        return g_strndup(token.text.bytes, token.text.length);
    char quote = *token.text.bytes;
    GString *plain = g_string_sized_new(token.text.length);
    for (const char *at = token.text.bytes + 1; at < text_end(token.text) - 1; at++) {
        g_string_append_c(plain, *at);
        at += *at == quote && quote != '[';
    }
    return g_string_free(plain, false);
}
