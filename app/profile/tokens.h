/* Finds patterns as an SSIS request defines them, where each value is first split into tokens. */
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

/* Returns false once there are more than MAX_TAGS tags. */
bool glossary_add(Glossary *glossary, Text tag, Text term);

typedef struct {
    guint max_patterns;
    guint coverage; /* in percent */
    bool ignores_case;
    const char *delimiters; /* a run of these becomes one space, except at the ends */
    const char *symbols;    /* these also end a token, but are kept */
    const Glossary *glossary;
} TokenRules;

/* Appends Pattern structs. A value counts toward the first pattern that it matches. Returns the
 * number of rows that are neither null nor empty. */
guint64 tokens_list_patterns(GArray *patterns, const Dictionary *dictionary,
                             const TokenRules *rules);
