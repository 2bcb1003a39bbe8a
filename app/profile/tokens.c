/* Each distinct value is normalized by replacing its delimiters and terms. The common normalized
 * texts are listed literally, and the others by their shapes. */
#include "tokens.h"

#include "top_k.h"

enum {
    ROWS_PER_LITERAL = 20
};

struct Glossary {
    bool ignores_case;
    GPtrArray *tags;
    GHashTable *tag_numbers; /* by tag, its index plus 1 */
    GHashTable *terms;       /* by term, a GArray of its tags' indexes */
};

static inline void append_character(GString *out, gunichar c, bool ignores_case)
{
    if (c < 0x80)
        g_string_append_c(out, ignores_case && c - 'a' < 26 ? (char)(c ^ 0x20) : (char)c);
    else
        g_string_append_unichar(out, ignores_case ? g_unichar_toupper(c) : c);
}

Glossary *glossary_new(bool ignores_case)
{
    Glossary *glossary = g_new(Glossary, 1);
    *glossary = (Glossary){
        ignores_case, g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    return glossary;
}

void glossary_free(Glossary *glossary)
{
    g_hash_table_unref(glossary->terms);
    g_hash_table_unref(glossary->tag_numbers);
    g_ptr_array_unref(glossary->tags);
    g_free(glossary);
}

bool glossary_add(Glossary *glossary, Text tag, Text term)
{
    g_autofree char *name = g_strndup(tag.bytes, tag.length);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(glossary->tag_numbers, name));
    if (!number) {
        number = glossary->tags->len + 1;
        g_hash_table_insert(glossary->tag_numbers, name, GUINT_TO_POINTER(number));
        g_ptr_array_add(glossary->tags, g_steal_pointer(&name));
    }
    g_autoptr(GString) key = g_string_new(NULL);
    for (const char *at = term.bytes; at < text_end(term); at = g_utf8_next_char(at))
        append_character(key, g_utf8_get_char(at), glossary->ignores_case);
    GArray *tags = g_hash_table_lookup(glossary->terms, key->str);
    if (!tags) {
        tags = g_array_new(false, false, sizeof(guint));
        g_hash_table_insert(glossary->terms, g_strdup(key->str), tags);
    }
    g_array_append_vals(tags, &(guint){number - 1}, 1);
    return number <= MAX_TAGS;
}

typedef enum {
    IN_TOKEN,
    DELIMITER,
    SYMBOL,
} CharacterRole;

typedef struct {
    const TokenRules *rules;
    const Dictionary *dictionary;
    guint8 ascii_roles[0x80];
    guint64 *hits; /* by tag, the rows with one of its terms */
    bool counts_hits;
} Tokenizer;

static CharacterRole find_role(const TokenRules *rules, gunichar c)
{
    if (c && (g_utf8_strchr(" \t\r\n", -1, c) || g_utf8_strchr(rules->delimiters, -1, c)))
        return DELIMITER;
    return c && g_utf8_strchr(rules->symbols, -1, c) ? SYMBOL : IN_TOKEN;
}

/* Replaces the token at the end of `out` by its tag, if it is a term. If the term has several tags,
 * the most common one in the column is used. */
static void replace_term(Tokenizer *tokenizer, GString *out, gsize start, guint32 code)
{
    GHashTable *terms = tokenizer->rules->glossary->terms;
    const GArray *tags = out->len > start ? g_hash_table_lookup(terms, out->str + start) : NULL;
    if (!tags)
        return;
    guint best = g_array_index(tags, guint, 0);
    for (guint i = 0; i < tags->len; i++) {
        guint tag = g_array_index(tags, guint, i);
        tokenizer->hits[tag] +=
            tokenizer->counts_hits ? dictionary_count(tokenizer->dictionary, code) : 0;
        best = tokenizer->hits[tag] > tokenizer->hits[best] ? tag : best;
    }
    g_string_append_unichar(g_string_truncate(out, start), FIRST_TAG_CHARACTER + best);
}

static bool append_tokens(GString *out, Text text, guint32 code, void *context)
{
    Tokenizer *tokenizer = context;
    gsize first = out->len;
    gsize token = first;
    bool needs_space = false;
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char(at);
        CharacterRole role = c < 0x80 ? tokenizer->ascii_roles[c] : find_role(tokenizer->rules, c);
        if (role != IN_TOKEN && tokenizer->hits)
            replace_term(tokenizer, out, token, code);
        if (role != DELIMITER && needs_space)
            token = g_string_append_c(out, ' ')->len;
        needs_space = role == DELIMITER && out->len > first;
        if (role != DELIMITER)
            append_character(out, c, tokenizer->rules->ignores_case);
        token = role == IN_TOKEN ? token : out->len;
    }
    if (tokenizer->hits)
        replace_term(tokenizer, out, token, code);
    if (text.length && out->len == first)
        g_string_append_c(out, ' ');
    return text.length;
}

static void tokenize(Dictionary *tokenized, Tokenizer *tokenizer)
{
    const Dictionary *dictionary = tokenizer->dictionary;
    g_autoptr(GString) unused = g_string_new(NULL);
    tokenizer->counts_hits = true;
    for (guint32 code = 1; tokenizer->hits && code < dictionary->size; code++)
        append_tokens(g_string_truncate(unused, 0), DICTIONARY_TEXT(dictionary, code), code,
                      tokenizer);
    tokenizer->counts_hits = false;
    guint32 codes[DICTIONARY_CHUNK];
    for (gsize code = 1; code < dictionary->size;)
        code +=
            dictionary_add_normalized(tokenized, dictionary, code, append_tokens, tokenizer, codes);
}

/* Lists the common texts literally, as at most half of the patterns, and zeroes their counts.
 * Returns the number of rows that are left. */
static guint64 list_literals(GArray *patterns, Dictionary *dictionary, guint64 rows,
                             PatternRules *rules)
{
    if (rules->max_patterns < 2)
        return rows;
    g_auto(TopK) top;
    top_k_init(&top, dictionary, rules->max_patterns / 2, G_MAXUINT64);
    FOR_EACH_INDEX (code, 1, dictionary->size, dictionary->entries.budget)
        if (dictionary_count(dictionary, code) > 1 &&
            dictionary_count(dictionary, code) * (guint64)ROWS_PER_LITERAL >= rows)
            top_k_offer(&top, top_k_entry_for_code(dictionary, code));
    top_k_sort(&top);
    for (guint i = 0; i < top.kept->len; i++, rules->max_patterns--) {
        TopKEntry value = g_array_index(top.kept, TopKEntry, i);
        Pattern pattern = {shaper_literal(&(Shaper){.vocabulary = rules->vocabulary},
                                          DICTIONARY_TEXT(dictionary, value.code)),
                           NULL, value.count};
        g_array_append_val(patterns, pattern);
        dictionary_entry(dictionary, value.code)->count = 0;
        rows -= value.count;
    }
    return rows;
}

guint64 tokens_list_patterns(GArray *patterns, const Dictionary *dictionary,
                             const TokenRules *rules)
{
    const GPtrArray *tags = rules->glossary->tags;
    g_autofree guint64 *hits = g_new0(guint64, tags->len);
    Tokenizer tokenizer = {rules, dictionary, .hits = hits};
    g_autoptr(GString) joiners = g_string_new(NULL);
    for (gunichar c = 0; c < 0x80; c++) {
        tokenizer.ascii_roles[c] = (guint8)find_role(rules, c);
        if (tokenizer.ascii_roles[c] == IN_TOKEN && g_ascii_ispunct(c))
            g_string_append_c(joiners, (char)c);
    }
    g_auto(Dictionary) tokenized;
    dictionary_init(&tokenized, dictionary->entries.budget);
    tokenize(&tokenized, &tokenizer);
    guint64 rows = 0;
    FOR_EACH_INDEX (code, 1, tokenized.size, tokenized.entries.budget)
        rows += dictionary_count(&tokenized, code);

    Vocabulary vocabulary = {rules->ignores_case, joiners->str, tags};
    PatternRules shapes = {rules->max_patterns, rows * (100 - rules->coverage) / 100, false,
                           &vocabulary};
    guint64 rest = list_literals(patterns, &tokenized, rows, &shapes);
    if (rest)
        patterns_list(patterns, &tokenized, rest, &shapes);
    return rows;
}
