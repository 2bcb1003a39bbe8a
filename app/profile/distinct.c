#include "distinct.h"

#include "dictionary_builder.h"
#include "top_k.h"
#include "values/abridge.h"

enum {
    ALL_VALUES_UP_TO = 1000,
    COMMONEST_VALUES = 20,
    ROWS_PER_FREQUENT_VALUE = 1000,
};

/* One column's values, as they are gathered. */
typedef struct {
    ColumnProfile *profile;
    Classes *classes;
    const Tally *tally;
    Reading *reading;
    guint64 row_count;
    Ranking ranking;
    Comparison comparison;
} Census;

static void join_class(Classes *classes, const Tally *tally, gsize code, guint32 into)
{
    if (!classes->map.data) {
        guint32 *map = region_reserve(&classes->map, sizeof *map * tally->size);
        for (gsize i = 0; i < tally->size; i++)
            map[i] = (guint32)i;
    }
    ((guint32 *)classes->map.data)[code] = into;
}

static int compare_codes(const void *a, const void *b)
{
    return (*(const guint32 *)a > *(const guint32 *)b) -
           (*(const guint32 *)a < *(const guint32 *)b);
}

static bool is_misfit(const Reading *reading, guint32 code)
{
    return reading && g_array_binary_search(reading->misfits, &code, compare_codes, NULL);
}

/* As spelled, or where `reading` is given as a value. A number stays whole, to be reckoned with. */
static Text quote(const Tally *tally, gsize code, const Reading *reading, Spelling *spelling,
                  GString *room)
{
    Text text = tally_text(tally, code, spelling);
    if (reading) {
        reading_append_canonical(g_string_truncate(room, 0), reading, text);
        text = text_of_string(room);
    }
    bool is_long_number = text.length > LONGEST_QUOTED && type_is_number(type_of_value(text));
    return is_long_number ? text : text_abridge(text, room);
}

/* Lists the winners: as spelled, or where `reading` is given and they fit it, as values. */
static void list_ranked(TextList *list, Ranking *ranking, const Reading *reading)
{
    g_autoptr(GString) room = g_string_new(NULL);
    ranking_settle(ranking);
    for (guint i = 0; i < ranking->kept->len; i++) {
        Candidate winner = g_array_index(ranking->kept, Candidate, i);
        const Reading *fitting = is_misfit(reading, winner.code) ? NULL : reading;
        text_list_add(list, quote(ranking->tally, winner.code, fitting, &(Spelling){""}, room),
                      (Text){0}, winner.count);
    }
}

static void list_commonest(TextList *list, const Tally *tally, const GArray *codes, guint places)
{
    g_auto(Ranking) ranking;
    ranking_init(&ranking, tally, places, G_MAXUINT64);
    for (guint i = 0; i < codes->len; i++)
        ranking_offer(&ranking, candidate_by_spelling(tally, g_array_index(codes, guint32, i)));
    list_ranked(list, &ranking, NULL);
}

void distinct_merge_nulls(ColumnProfile *profile, Classes *classes, Tally *tally,
                          const Reading *reading)
{
    list_commonest(&profile->placeholders, tally, reading->nulls, ALL_VALUES_UP_TO);
    for (guint i = 0; i < reading->nulls->len; i++) {
        guint32 code = g_array_index(reading->nulls, guint32, i);
        tally_entry(tally, NULL_CODE)->count += tally_count(tally, code);
        tally_entry(tally, code)->count = 0;
        join_class(classes, tally, code, NULL_CODE);
    }
}

static void begin_ranking(Census *census, guint64 distinct_count)
{
    census->profile->distinct_count = distinct_count;
    ranking_init(&census->ranking, census->tally,
                 distinct_count <= ALL_VALUES_UP_TO ? ALL_VALUES_UP_TO : COMMONEST_VALUES,
                 census->row_count / ROWS_PER_FREQUENT_VALUE);
}

static inline void count_value(Census *census, Candidate candidate)
{
    census->profile->once_count += candidate.count == 1;
    ranking_offer(&census->ranking, candidate);
}

static void count_spellings(Census *census)
{
    begin_ranking(census,
                  census->tally->size - 1 - (census->reading ? census->reading->nulls->len : 0));
    for (gsize code = 1; code < census->tally->size; code++)
        count_value(census, candidate_by_spelling(census->tally, code));
}

static void count_points(Census *census, Reading *reading)
{
    Point *points = reading->points.data;
    gsize count = MIN(reading->point_count, 1);
    for (gsize i = 1; i < reading->point_count; i++) {
        Point *last = &points[count - 1];
        if (last->key == points[i].key && line_same_value(reading, *last, points[i])) {
            last->count += points[i].count;
            join_class(census->classes, census->tally, points[i].code, last->code);
        } else {
            points[count++] = points[i];
        }
    }
    begin_ranking(census, count + reading->misfits->len);
    for (gsize i = 0; i < count; i++)
        count_value(census, (Candidate){i, points[i].code, points[i].count});
    for (guint i = 0; i < reading->misfits->len; i++) {
        guint32 code = g_array_index(reading->misfits, guint32, i);
        count_value(census, (Candidate){count, code, tally_count(census->tally, code)});
    }
}

static bool fold_spelling(GString *out, Text text, guint32 code, void *context)
{
    (void)code;
    const Census *census = context;
    const Reading *reading = census->reading;
    if (!reading)
        comparison_append_form(out, census->comparison, text);
    else if (reading->type == TYPE_UUID ? uuid_parse(text) : binary_parse(text))
        reading_append_canonical(out, reading, text);
    else
        g_string_append_len(out, text.bytes, (gssize)text.length);
    return true;
}

static int compare_spellings(const Tally *tally, gsize a, gsize b)
{
    return text_compare(TALLY_TEXT(tally, a), TALLY_TEXT(tally, b));
}

/* Spellings that fold to the same text are one value, which its commonest spelling stands for. */
static void count_folded(Census *census)
{
    const Tally *tally = census->tally;
    g_auto(Counter) counter;
    counter_init(&counter, tally->entries.budget, COUNTER_USUAL_RIVALS);
    counter.expected_rows = tally->size;
    counter_add_respelled(&counter, tally, fold_spelling, census);
    counter_complete(&counter);
    const Tally *folded = &counter.tally;
    g_auto(Region) leader_map = {.budget = tally->entries.budget};
    guint32 *leaders = region_reserve(&leader_map, sizeof(guint32) * folded->size);
    for (guint32 code = 1; code < tally->size; code++) {
        guint32 *leader = &leaders[codes_get(&counter.codes, code - 1)];
        if (!*leader || tally_count(tally, code) > tally_count(tally, *leader) ||
            (tally_count(tally, code) == tally_count(tally, *leader) &&
             compare_spellings(tally, code, *leader) < 0))
            *leader = code;
    }
    leaders[NULL_CODE] = NULL_CODE;
    for (gsize code = 1; code < tally->size; code++)
        join_class(census->classes, tally, code, leaders[codes_get(&counter.codes, code - 1)]);

    begin_ranking(census, folded->size - 1);
    for (gsize code = 1; code < folded->size; code++) {
        Candidate candidate = candidate_by_spelling(folded, code);
        candidate.code = leaders[code];
        count_value(census, candidate);
    }
}

/* Hexadecimal values are compared whatever their case. */
static int compare_extremes(const Census *census, Text a, Text b, GString *scratch)
{
    if (!scratch)
        return text_compare(a, b);
    reading_append_canonical(g_string_truncate(scratch, 0), census->reading, a);
    gsize split = scratch->len;
    reading_append_canonical(scratch, census->reading, b);
    return text_compare((Text){scratch->str, split},
                        (Text){scratch->str + split, scratch->len - split});
}

static GString *spell_extreme(const Census *census, gsize code)
{
    g_autoptr(GString) room = g_string_new(NULL);
    return text_copy(quote(census->tally, code, census->reading, &(Spelling){""}, room));
}

static void find_text_extremes(const Census *census, bool is_mixed_hex)
{
    const Tally *tally = census->tally;
    g_autoptr(GString) scratch = is_mixed_hex ? g_string_new(NULL) : NULL;
    bool has_misfits = census->reading && census->reading->misfits->len;
    Candidate least = {.order = G_MAXUINT64};
    Candidate most = {0};
    for (gsize code = 1; code < tally->size; code++) {
        Candidate next = candidate_by_spelling(tally, code);
        bool lies_between = next.order > least.order && next.order < most.order && !is_mixed_hex;
        if (lies_between || !next.count || (has_misfits && is_misfit(census->reading, next.code)))
            continue;
        Text text = TALLY_TEXT(tally, code);
        if (!least.code ||
            compare_extremes(census, text, TALLY_TEXT(tally, least.code), scratch) < 0)
            least = next;
        if (!most.code || compare_extremes(census, text, TALLY_TEXT(tally, most.code), scratch) > 0)
            most = next;
    }
    if (least.code) {
        census->profile->min_value = spell_extreme(census, least.code);
        census->profile->max_value = spell_extreme(census, most.code);
    }
}

static void find_line_extremes(const Census *census, const Line *line)
{
    if (line->count) {
        census->profile->min_value = spell_extreme(census, line->points[0].code);
        census->profile->max_value = spell_extreme(census, line->points[line->count - 1].code);
    }
}

void distinct_measure(ColumnProfile *profile, Classes *classes, const Tally *tally,
                      const Line *line, Reading *reading, Comparison comparison, guint64 row_count)
{
    Census census = {profile, classes, tally, reading, row_count, {0}, comparison};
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
    ranking_clear(&census.ranking);

    if (reading)
        list_commonest(&profile->misfits, tally, reading->misfits, COMMONEST_VALUES);
}
