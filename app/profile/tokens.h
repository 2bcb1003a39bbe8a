/* Patterns as an SSIS request asks for them: of values that are first cut into tokens. */
#pragma once

#include "patterns.h"

enum {
    MAX_TAGS = 0xFFFD
};

/* Terms, and the tags that patterns show in their place. */
typedef struct Glossary Glossary;

Glossary *glossary_new(bool ignores_case);
void glossary_free(Glossary *glossary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glossary, glossary_free)

/* False once there would be more than MAX_TAGS. */
bool glossary_add(Glossary *glossary, Text tag, Text term);

typedef struct {
    guint most;
    guint coverage; /* in percent */
    bool ignores_case;
    const char *delimiters; /* a run of these becomes one space, and none at the ends */
    const char *symbols;    /* these end a token too, and stay */
    const Glossary *glossary;
} TokenRules;

/* Appends Patterns, of which a value counts for the first that it fits. Returns the count of rows
 * that are neither null nor empty. */
guint64 tokens_list_patterns(GArray *patterns, const Dictionary *dictionary,
                             const TokenRules *rules);
