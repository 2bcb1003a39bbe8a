#include "name_stem.h"

#include "base/name.h"

enum {
    SHORTEST_STEM = 3
};

static const char *const TABLE_PREFIXES[] = {"tbl",     "tb",     "dim",    "fact", "fct",
                                             "lkp",     "lookup", "ref",    "stg",  "stage",
                                             "staging", "raw",    "master", NULL};
static const char *const ID_ENDINGS[] = {"id", "key", "code", "num", "no", "nr", NULL};
static const char *const MEASURES[] = {
    "quantity", "qty",      "count",  "cnt",   "amount",   "total",    "sum",  "price",
    "cost",     "age",      "year",   "month", "day",      "week",     "hour", "minute",
    "quarter",  "level",    "rating", "rank",  "score",    "unit",     "size", "length",
    "weight",   "duration", "stock",  "seq",   "sequence", "position", "line", "version",
    "percent",  "rate",     "flag",   "is",    "ha",       NULL};
static const char *const ROLES[] = {
    "parent",  "manager", "mgr",         "supervisor", "superior", "boss",  "report", "mentor",
    "previou", "prev",    "predecessor", "successor",  "ancestor", "super", "reply",  NULL};

/* This is rough, and turns "previous" into "previou". That does no harm, because both sides of a
 * comparison and the lists above get the same treatment. */
static void make_singular(char *word)
{
    Text text = text_of(word);
    if (text.length > strlen("ies") + 1 && text_take_last(&text, "ies"))
        word[text.length++] = 'y';
    else if (g_str_has_suffix(word, "sses") || g_str_has_suffix(word, "xes") ||
             g_str_has_suffix(word, "ches") || g_str_has_suffix(word, "shes") ||
             g_str_has_suffix(word, "tuses"))
        text.length -= 2;
    else if (text.length > 2 && !g_str_has_suffix(word, "ss") && !g_str_has_suffix(word, "tus"))
        text_take_last(&text, "s");
    word[text.length] = '\0';
}

/* Cuts an ending like the "id" of "customerid", but not that of "valid". Returns whether it did. */
static bool cut_id_ending(char *word)
{
    static const char *const ordinary_words[] = {"paid",   "valid", "invalid", "unpaid", "prepaid",
                                                 "grid",   "void",  "fluid",   "liquid", "solid",
                                                 "hybrid", "humid", "turkey",  NULL};
    for (int i = 0; ID_ENDINGS[i] && text_find(text_of(word), ordinary_words) < 0; i++) {
        Text text = text_of(word);
        if (text_take_last(&text, ID_ENDINGS[i]) && text.length >= SHORTEST_STEM) {
            word[text.length] = '\0';
            return true;
        }
    }
    return false;
}

/* Whether a name only numbers its column, like "c3" or "column_3". */
static bool is_only_a_position(GStrv words)
{
    static const char *const generic[] = {"column", "col", "field", "attr", "var", "unnamed", NULL};
    int first = words[0] && text_find(text_of(words[0]), generic) >= 0;
    return words[first] && !words[first + 1] && is_digit(*words[first]);
}

static NameStem stem_of(const char *name, bool is_table)
{
    g_auto(GStrv) words = name_words(name);
    NameStem stem = {0};
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (int i = 0; words[i]; i++) {
        char *word = words[i];
        bool is_last = !words[i + 1];
        if (!is_table && word_means_id(word) &&
            (is_last || (i == 0 && !g_str_has_prefix(word, "n")))) {
            stem.is_like_id = true;
            continue;
        }
        if (is_table && words[1] && text_find(text_of(word), TABLE_PREFIXES) >= 0)
            continue;
        /* Some schemas begin each name with the initials of its table. */
        if (i == 0 && !is_last && strlen(word) < SHORTEST_STEM && !g_str_equal(word, "is") &&
            !(word_means_id(words[1]) && !words[2]))
            continue;
        stem.is_like_id |= !is_table && is_last && cut_id_ending(word);
        make_singular(word);
        stem.is_measure |= text_find(text_of(word), MEASURES) >= 0;
        stem.is_role |= text_find(text_of(word), ROLES) >= 0;
        g_strv_builder_add(kept, word);
    }
    stem.words = g_strv_builder_end(kept);
    if (is_only_a_position(stem.words)) {
        g_strfreev(stem.words);
        stem.words = g_new0(char *, 1);
    }
    stem.text = g_strjoinv("", stem.words);
    return stem;
}

NameStem name_stem_of_column(const char *name)
{
    return stem_of(name, false);
}

NameStem name_stem_of_table(const char *dataset)
{
    const char *dot = strrchr(dataset, '.');
    return stem_of(dot ? dot + 1 : dataset, true);
}

void name_stem_clear(NameStem *stem)
{
    g_strfreev(stem->words);
    g_free(stem->text);
}

/* Whether the last words of a stem make up the text, as "billing address" ends with "address". */
static bool ends_with(const NameStem *stem, const char *text)
{
    const char *rest = stem->text;
    for (int i = 0; *text && stem->words[i]; rest += strlen(stem->words[i++]))
        if (*rest == *text && g_str_equal(rest, text))
            return true;
    return false;
}

bool name_stem_is_named_after(const NameStem *column, const NameStem *target)
{
    return ends_with(column, target->text);
}

/* Whether one word is short for another, as "dept" is for "department". */
static bool abbreviates(const char *brief, const char *full)
{
    if (strlen(brief) < SHORTEST_STEM || *brief != *full)
        return false;
    for (; *brief && *full; full++)
        brief += *brief == *full;
    return !*brief;
}

double name_stem_affinity(const NameStem *column, const NameStem *target)
{
    if (!*column->text || !*target->text)
        return 0;
    if (name_stem_is_named_after(column, target))
        return g_str_equal(column->text, target->text) ? 1 : CLEAR_AFFINITY;
    const char *last = column->words[g_strv_length(column->words) - 1];
    if (column->is_like_id && (ends_with(target, column->text) || abbreviates(last, target->text)))
        return 0.7;
    for (int i = 0; column->words[i]; i++)
        if (strlen(column->words[i]) > SHORTEST_STEM &&
            g_str_has_prefix(target->text, column->words[i]))
            return 0.5;
    return 0;
}
