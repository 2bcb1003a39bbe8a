/* Cuts SQL into tokens, by SQLite's rules. */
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

/* The first token at or after a place in NUL-terminated SQL, past white space and comments. */
Token token_at(const char *place);

static inline Token token_after(Token token)
{
    return token_at(text_end(token.text));
}

/* Whether it is one of these keywords or symbols, whatever its case. They are given in upper case,
 * with spaces between them. */
bool word_is(Text word, const char *choices);

static inline bool token_is(Token token, const char *choices)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) && word_is(token.text, choices);
}

/* What a name or a string says, without its quotes. */
char *token_unquote(Token token);
