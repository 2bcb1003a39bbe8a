/* Splits SQL into tokens, by SQLite's rules. */
#pragma once

#include "base/text.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,        /* a keyword, or a name without quotes */
    TOKEN_QUOTED_NAME, /* "a", [a] or `a` */
    TOKEN_STRING,
    TOKEN_BLOB,
    TOKEN_NUMBER,
    TOKEN_PARAMETER,
    TOKEN_SYMBOL,
    TOKEN_ILLEGAL,
} TokenKind;

typedef struct {
    TokenKind kind;
    Text text; /* as it is written */
} Token;

/* Returns the first token at or after a position in NUL-terminated SQL. It skips white space and
 * comments. */
Token token_at(const char *position);

static inline Token token_after(Token token)
{
    return token_at(text_end(token.text));
}

/* Whether a word is one of these keywords or symbols, whatever its case. They are given in upper
 * case, with spaces between them. */
bool token_text_is(Text word, const char *choices);

static inline bool token_is(Token token, const char *choices)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           token_text_is(token.text, choices);
}

/* Returns a name or a string without its quotes. */
char *token_unquote(Token token);
