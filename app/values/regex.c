#include "regex.h"

#include "base/display.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MATCH_LIMIT = 10000000,
    MAX_STACK_BYTES = 64 << 20,
    SHOWN_WIDTH = 40,
};

struct Regex {
    pcre2_code *code;
};

struct RegexMatcher {
    const Regex *regex;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

Regex *regex_new(Text pattern, RegexScope scope, GError **error)
{
    int status = 0;
    PCRE2_SIZE offset = 0;
    guint32 anchors = scope == REGEX_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern.bytes, pattern.length,
                      PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | anchors, &status, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(status, message, sizeof message);
        error_set(error, "the regular expression is wrong at byte %zu: %s.", offset, message);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    return g_memdup2(&(Regex){code}, sizeof(Regex));
}

void regex_free(Regex *regex)
{
    pcre2_code_free(regex->code);
    g_free(regex);
}

RegexMatcher *regex_matcher_new(const Regex *regex)
{
    RegexMatcher *matcher = g_new(RegexMatcher, 1);
    *matcher =
        (RegexMatcher){regex, pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL),
                       pcre2_jit_stack_create(1, MAX_STACK_BYTES, NULL)};
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, MAX_STACK_BYTES >> 10);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    return matcher;
}

void regex_matcher_free(RegexMatcher *matcher)
{
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    g_free(matcher);
}

bool regex_matches(RegexMatcher *matcher, Text text, GError **error)
{
    int result = pcre2_match(matcher->regex->code, (PCRE2_SPTR)text.bytes, text.length, 0,
                             PCRE2_NO_UTF_CHECK, matcher->match, matcher->context);
    if (result >= PCRE2_ERROR_NOMATCH)
        return result >= 0;
    g_autofree char *shown = format_value(text, SHOWN_WIDTH);
    return fail(error, "the regular expression reached its match limit on %s.", shown);
}
