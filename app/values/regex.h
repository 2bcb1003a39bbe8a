/* Users' regular expressions: PCRE2 on UTF-8, with limits on the time and memory of a match. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Regex Regex;

typedef enum {
    REGEX_WHOLE,    /* it must match all of a text */
    REGEX_ANYWHERE, /* it may match any part */
} RegexScope;

Regex *regex_new(Text pattern, RegexScope scope, GError **error);
void regex_free(Regex *regex);

/* The state that one thread needs to match an expression. The Regex must outlive it. */
typedef struct RegexMatcher RegexMatcher;

RegexMatcher *regex_matcher_new(const Regex *regex);
void regex_matcher_free(RegexMatcher *matcher);

/* The text must be valid UTF-8. If a limit is reached, it returns false and sets the error. */
bool regex_matches(RegexMatcher *matcher, Text text, GError **error);
