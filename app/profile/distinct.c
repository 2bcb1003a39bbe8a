#include "distinct.h"

#include "dictionary_builder.h"
#include "top_k.h"
#include "values/abridge.h"
#include "values/literal.h"

enum {
    ALL_VALUES_UP_TO = 1000,
    COMMONEST_VALUES = 20,
    ROWS_PER_FREQUENT_VALUE = 1000,
};

/* One column's values, as they are gathered. */
typedef struct {
    ColumnProfile *profile;
    CanonicalCodes *classes;
    const Dictionary *dictionary;
    ParsedColumn *reading;
    guint64 row_count;
    TopK ranking;
    Comparison comparison;
} GroupCounter;

static void join_class(CanonicalCodes *classes, const Dictionary *dictionary, gsize code,
                       guint32 into)
{
    if (!classes->map.data) {
        guint32 *map = buffer_reserve(&classes->map, sizeof *map * dictionary->size);
        for (gsize i = 0; i < dictionary->size; i++)
            map[i] = (guint32)i;
    }
    ((guint32 *)classes->map.data)[code] = into;
}

static int compare_codes(const void *a, const void *b)
{
    return (*(const guint32 *)a > *(const guint32 *)b) -
           (*(const guint32 *)a < *(const guint32 *)b);
}

static bool is_misfit(const ParsedColumn *reading, guint32 code)
{
    return reading && g_array_binary_search(reading->misfits, &code, compare_codes, NULL);
}

/* As spelled, or where `reading` is given as a value. A number stays whole, to be reckoned with. */
static Text quote(const Dictionary *dictionary, gsize code, const ParsedColumn *reading,
                  RawText *spelling, GString *room)
{
    Text text = dictionary_text(dictionary, code, spelling);
    if (reading) {
        parsed_column_append_canonical(g_string_truncate(room, 0), reading, text);
        text = text_of_string(room);
    }
    bool is_long_number = text.length > LONGEST_QUOTED && type_is_number(type_of_value(text));
    return is_long_number ? text : text_abridge(text, room);
}

/* Lists the winners: as spelled, or where `reading` is given and they fit it, as values. */
static void list_ranked(TextList *list, TopK *ranking, const ParsedColumn *reading)
{
    g_autoptr(GString) room = g_string_new(NULL);
    top_k_settle(ranking);
    for (guint i = 0; i < ranking->kept->len; i++) {
        Candidate winner = g_array_index(ranking->kept, Candidate, i);
        const ParsedColumn *fitting = is_misfit(reading, winner.code) ? NULL : reading;
        text_list_add(list, quote(ranking->dictionary, winner.code, fitting, &(RawText){""}, room),
                      (Text){0}, winner.count);
    }
}

static void list_commonest(TextList *list, const Dictionary *dictionary, const GArray *codes,
                           guint places)
{
    g_auto(TopK) ranking;
    top_k_init(&ranking, dictionary, places, G_MAXUINT64);
    for (guint i = 0; i < codes->len; i++)
        top_k_offer(&ranking, candidate_by_spelling(dictionary, g_array_index(codes, guint32, i)));
    list_ranked(list, &ranking, NULL);
}

void distinct_merge_nulls(ColumnProfile *profile, CanonicalCodes *classes, Dictionary *dictionary,
                          const ParsedColumn *reading)
{
    list_commonest(&profile->placeholders, dictionary, reading->nulls, ALL_VALUES_UP_TO);
    for (guint i = 0; i < reading->nulls->len; i++) {
        guint32 code = g_array_index(reading->nulls, guint32, i);
        dictionary_entry(dictionary, NULL_CODE)->count += dictionary_count(dictionary, code);
        dictionary_entry(dictionary, code)->count = 0;
        join_class(classes, dictionary, code, NULL_CODE);
    }
}

static void begin_ranking(GroupCounter *census, guint64 distinct_count)
{
    census->profile->distinct_count = distinct_count;
    top_k_init(&census->ranking, census->dictionary,
               distinct_count <= ALL_VALUES_UP_TO ? ALL_VALUES_UP_TO : COMMONEST_VALUES,
               census->row_count / ROWS_PER_FREQUENT_VALUE);
}

static inline void count_value(GroupCounter *census, Candidate candidate)
{
    census->profile->once_count += candidate.count == 1;
    top_k_offer(&census->ranking, candidate);
}

static void count_spellings(GroupCounter *census)
{
    begin_ranking(census, census->dictionary->size - 1 -
                              (census->reading ? census->reading->nulls->len : 0));
    for (gsize code = 1; code < census->dictionary->size; code++)
        count_value(census, candidate_by_spelling(census->dictionary, code));
}

static void count_points(GroupCounter *census, ParsedColumn *reading)
{
    SortEntry *points = reading->points.data;
    gsize count = MIN(reading->point_count, 1);
    for (gsize i = 1; i < reading->point_count; i++) {
        SortEntry *last = &points[count - 1];
        if (last->key == points[i].key && sorted_values_same_value(reading, *last, points[i])) {
            last->count += points[i].count;
            join_class(census->classes, census->dictionary, points[i].code, last->code);
        } else {
            points[count++] = points[i];
        }
    }
    begin_ranking(census, count + reading->misfits->len);
    for (gsize i = 0; i < count; i++)
        count_value(census, (Candidate){i, points[i].code, points[i].count});
    for (guint i = 0; i < reading->misfits->len; i++) {
        guint32 code = g_array_index(reading->misfits, guint32, i);
        count_value(census, (Candidate){count, code, dictionary_count(census->dictionary, code)});
    }
}

static bool fold_spelling(GString *out, Text text, guint32 code, void *context)
{
    (void)code;
    const GroupCounter *census = context;
    const ParsedColumn *reading = census->reading;
    if (!reading)
        comparison_append_form(out, census->comparison, text);
    else if (reading->type == TYPE_UUID ? uuid_parse(text) : binary_parse(text))
        parsed_column_append_canonical(out, reading, text);
    else
        g_string_append_len(out, text.bytes, (gssize)text.length);
    return true;
}

static int compare_spellings(const Dictionary *dictionary, gsize a, gsize b)
{
    return text_compare(DICTIONARY_TEXT(dictionary, a), DICTIONARY_TEXT(dictionary, b));
}

/* Spellings that fold to the same text are one value, which its commonest spelling stands for. */
static void count_folded(GroupCounter *census)
{
    const Dictionary *dictionary = census->dictionary;
    g_auto(DictionaryBuilder) builder;
    dictionary_builder_init(&builder, dictionary->entries.budget, BUILDER_USUAL_RIVALS);
    builder.expected_rows = dictionary->size;
    dictionary_builder_add_respelled(&builder, dictionary, fold_spelling, census);
    dictionary_builder_complete(&builder);
    const Dictionary *folded = &builder.dictionary;
    g_auto(Buffer) leader_map = {.budget = dictionary->entries.budget};
    guint32 *leaders = buffer_reserve(&leader_map, sizeof(guint32) * folded->size);
    for (guint32 code = 1; code < dictionary->size; code++) {
        guint32 *leader = &leaders[codes_get(&builder.codes, code - 1)];
        if (!*leader ||
            dictionary_count(dictionary, code) > dictionary_count(dictionary, *leader) ||
            (dictionary_count(dictionary, code) == dictionary_count(dictionary, *leader) &&
             compare_spellings(dictionary, code, *leader) < 0))
            *leader = code;
    }
    leaders[NULL_CODE] = NULL_CODE;
    for (gsize code = 1; code < dictionary->size; code++)
        join_class(census->classes, dictionary, code, leaders[codes_get(&builder.codes, code - 1)]);

    begin_ranking(census, folded->size - 1);
    for (gsize code = 1; code < folded->size; code++) {
        Candidate candidate = candidate_by_spelling(folded, code);
        candidate.code = leaders[code];
        count_value(census, candidate);
    }
}

/* Hexadecimal values are compared whatever their case. */
static int compare_extremes(const GroupCounter *census, Text a, Text b, GString *scratch)
{
    if (!scratch)
        return text_compare(a, b);
    parsed_column_append_canonical(g_string_truncate(scratch, 0), census->reading, a);
    gsize split = scratch->len;
    parsed_column_append_canonical(scratch, census->reading, b);
    return text_compare((Text){scratch->str, split},
                        (Text){scratch->str + split, scratch->len - split});
}

static GString *spell_extreme(const GroupCounter *census, gsize code)
{
    g_autoptr(GString) room = g_string_new(NULL);
    return text_copy(quote(census->dictionary, code, census->reading, &(RawText){""}, room));
}

static void find_text_extremes(const GroupCounter *census, bool is_mixed_hex)
{
    const Dictionary *dictionary = census->dictionary;
    g_autoptr(GString) scratch = is_mixed_hex ? g_string_new(NULL) : NULL;
    bool has_misfits = census->reading && census->reading->misfits->len;
    Candidate least = {.order = G_MAXUINT64};
    Candidate most = {0};
    for (gsize code = 1; code < dictionary->size; code++) {
        Candidate next = candidate_by_spelling(dictionary, code);
        bool lies_between = next.order > least.order && next.order < most.order && !is_mixed_hex;
        if (lies_between || !next.count || (has_misfits && is_misfit(census->reading, next.code)))
            continue;
        Text text = DICTIONARY_TEXT(dictionary, code);
        if (!least.code ||
            compare_extremes(census, text, DICTIONARY_TEXT(dictionary, least.code), scratch) < 0)
            least = next;
        if (!most.code ||
            compare_extremes(census, text, DICTIONARY_TEXT(dictionary, most.code), scratch) > 0)
            most = next;
    }
    if (least.code) {
        census->profile->min_value = spell_extreme(census, least.code);
        census->profile->max_value = spell_extreme(census, most.code);
    }
}

static void find_line_extremes(const GroupCounter *census, const SortedValues *line)
{
    if (line->count) {
        census->profile->min_value = spell_extreme(census, line->points[0].code);
        census->profile->max_value = spell_extreme(census, line->points[line->count - 1].code);
    }
}

void distinct_measure(ColumnProfile *profile, CanonicalCodes *classes, const Dictionary *dictionary,
                      const SortedValues *line, ParsedColumn *reading, Comparison comparison,
                      guint64 row_count)
{
    GroupCounter census = {profile, classes, dictionary, reading, row_count, {0}, comparison};
    guint both_cases = HEX_HAS_LOWER | HEX_HAS_UPPER;
    bool is_mixed_hex =
        reading && !line &&
        ((reading->traits & both_cases) == both_cases || reading->traits & HEX_IS_WRAPPED);
    if (line)
        find_line_extremes(&census, line);
    else
        find_text_extremes(&census, is_mixed_hex);

    if (reading && line && comparison != COMPARE_TEXT)
        count_points(&census, reading);
    else if (reading ? is_mixed_hex && comparison != COMPARE_TEXT : comparison & COMPARE_LOOSELY)
        count_folded(&census);
    else
        count_spellings(&census);
    list_ranked(&profile->values, &census.ranking, comparison == COMPARE_TEXT ? NULL : reading);
    top_k_clear(&census.ranking);

    if (reading)
        list_commonest(&profile->misfits, dictionary, reading->misfits, COMMONEST_VALUES);
}
