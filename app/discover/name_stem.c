#include "name_stem.h"

#include "base/name.h"

enum {
    SHORTEST_STEM = 3
};

static const char *const TABLE_PREFIXES[] = {"tbl",     "tb",     "dim",    "fact", "fct",
                                             "lkp",     "lookup", "ref",    "stg",  "stage",
                                             "staging", "raw",    "master", NULL};
static const char *const GLUED_ENDINGS[] = {"id", "key", "code", "num", "no", "nr", NULL};
static const char *const MEASURES[] = {
    "quantity", "qty",      "count",  "cnt",   "amount",   "total",    "sum",  "price",
    "cost",     "age",      "year",   "month", "day",      "week",     "hour", "minute",
    "quarter",  "level",    "rating", "rank",  "score",    "unit",     "size", "length",
    "weight",   "duration", "stock",  "seq",   "sequence", "position", "line", "version",
    "percent",  "rate",     "flag",   "is",    "ha",       NULL};
static const char *const ROLES[] = {
    "parent",  "manager", "mgr",         "supervisor", "superior", "boss",  "report", "mentor",
    "previou", "prev",    "predecessor", "successor",  "ancestor", "super", "reply",  NULL};

/* Rough, but both sides of a comparison get the same treatment. */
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

/* As in "customerid", but not in "valid". */
static bool cut_glued_ending(char *word)
{
    static const char *const word_list_split_name[] = {
        "paid",  "valid",  "invalid", "unpaid", "prepaid", "grid",   "void",
        "fluid", "liquid", "solid",   "hybrid", "humid",   "turkey", NULL};
    for (int i = 0; GLUED_ENDINGS[i] && text_find(text_of(word), word_list_split_name) < 0; i++) {
        Text text = text_of(word);
        if (text_take_last(&text, GLUED_ENDINGS[i]) && text.length >= SHORTEST_STEM) {
            word[text.length] = '\0';
            return true;
        }
    }
    return false;
}

/* Like "c3" or "column_3". */
static bool is_only_a_position(GStrv words)
{
    static const char *const generic[] = {"column", "col", "field", "attr", "var", "unnamed", NULL};
    int first = words[0] && text_find(text_of(words[0]), generic) >= 0;
    return words[first] && !words[first + 1] && is_digit(*words[first]);
}

static Label label_of(const char *name, bool is_table)
{
    g_auto(GStrv) words = name_words(name);
    Label label = {0};
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (int i = 0; words[i]; i++) {
        char *word = words[i];
        bool is_last = !words[i + 1];
        if (!is_table && word_means_id(word) &&
            (is_last || (i == 0 && !g_str_has_prefix(word, "n")))) {
            label.is_like_id = true;
            continue;
        }
        if (is_table && words[1] && text_find(text_of(word), TABLE_PREFIXES) >= 0)
            continue;
        /* Some schemas begin each name with the initials of its table. */
        if (i == 0 && !is_last && strlen(word) < SHORTEST_STEM && !g_str_equal(word, "is") &&
            !(word_means_id(words[1]) && !words[2]))
            continue;
        label.is_like_id |= !is_table && is_last && cut_glued_ending(word);
        make_singular(word);
        label.is_measure |= text_find(text_of(word), MEASURES) >= 0;
        label.is_role |= text_find(text_of(word), ROLES) >= 0;
        g_strv_builder_add(kept, word);
    }
    label.words = g_strv_builder_end(kept);
    if (is_only_a_position(label.words)) {
        g_strfreev(label.words);
        label.words = g_new0(char *, 1);
    }
    label.stem = g_strjoinv("", label.words);
    return label;
}

Label label_of_column(const char *name)
{
    return label_of(name, false);
}

Label label_of_table(const char *dataset)
{
    const char *dot = strrchr(dataset, '.');
    return label_of(dot ? dot + 1 : dataset, true);
}

void label_clear(Label *label)
{
    g_strfreev(label->words);
    g_free(label->stem);
}

/* Whether the last words of a label spell the stem, as those of "billing address" do "address". */
static bool ends_with(const Label *label, const char *stem)
{
    const char *rest = label->stem;
    for (int i = 0; *stem && label->words[i]; rest += strlen(label->words[i++]))
        if (*rest == *stem && g_str_equal(rest, stem))
            return true;
    return false;
}

bool label_names(const Label *column, const Label *thing)
{
    return ends_with(column, thing->stem);
}

/* As "dept" does "department". */
static bool abbreviates(const char *brief, const char *full)
{
    if (strlen(brief) < SHORTEST_STEM || *brief != *full)
        return false;
    for (; *brief && *full; full++)
        brief += *brief == *full;
    return !*brief;
}

double label_affinity(const Label *column, const Label *thing)
{
    if (!*column->stem || !*thing->stem)
        return 0;
    if (label_names(column, thing))
        return g_str_equal(column->stem, thing->stem) ? 1 : CLEAR_AFFINITY;
    const char *last = column->words[g_strv_length(column->words) - 1];
    if (column->is_like_id && (ends_with(thing, column->stem) || abbreviates(last, thing->stem)))
        return 0.7;
    for (int i = 0; column->words[i]; i++)
        if (strlen(column->words[i]) > SHORTEST_STEM &&
            g_str_has_prefix(thing->stem, column->words[i]))
            return 0.5;
    return 0;
}
