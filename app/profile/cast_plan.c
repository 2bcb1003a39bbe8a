#include "cast_plan.h"

enum {
    FEW_TEMPORALS = 1000 /* are looked up whole */
};

static void add_lookup(CastPlan *typing, Text spelling, const char *value, bool is_text)
{
    text_list_add(&typing->lookups, spelling, value ? text_of(value) : (Text){0}, is_text);
}

static void add_null_lookups(CastPlan *typing, const Dictionary *dictionary, const GArray *codes)
{
    for (guint i = 0; i < codes->len; i++)
        add_lookup(typing, DICTIONARY_TEXT(dictionary, g_array_index(codes, guint32, i)), NULL,
                   false);
}

/* A number with an exponent was a double to begin with, however many digits it was given. */
static bool sqlite_can_hold(const Number *number, ValueType type)
{
    if (number->traits & (NUMBER_HAS_EXPONENT | NUMBER_IS_INFINITE))
        return true;
    return type == TYPE_INTEGER ? number_fits_int64(number) : number_fits_double(number);
}

static int find_longest_number(const ParsedColumn *reading)
{
    int safe_digits = reading->type == TYPE_INTEGER ? NUMBER_INT64_DIGITS : NUMBER_DOUBLE_DIGITS;
    const SortEntry *points = reading->points.data;
    if (reading->magnitude + reading->scale <= safe_digits)
        return 0;
    for (gsize i = 0; i < reading->point_count; i++) {
        RawText room;
        Number number = parsed_column_unsorted_number(reading, i, &room);
        if (sqlite_can_hold(&number, reading->type))
            continue;
        number = parsed_column_number(reading, points[i].code, &room);
        if (!sqlite_can_hold(&number, reading->type))
            return safe_digits;
    }
    return 0;
}

/* Where signs are odd, the view takes any minus for the sign, and casts what is left. */
static bool is_plain(const CastPlan *typing, const Number *number)
{
    bool is_unsafe_unsigned = number->traits & NUMBER_HAS_EXPONENT || !number_is_short(number);
    return !(number->traits & NUMBER_IS_ORNATE) &&
           !(typing->traits & NUMBER_HAS_ODD_SIGN && is_unsafe_unsigned);
}

static void describe_number(CastPlan *typing, const ParsedColumn *reading, guint32 code,
                            GString *value)
{
    Text spelling = DICTIONARY_TEXT(reading->spec.dictionary, code);
    Number number = parsed_column_number(reading, code, &(RawText){""});
    if (number.traits & NUMBER_IS_INFINITE) {
        add_lookup(typing, spelling, number.is_negative ? "-9e999" : "9e999", false);
        return;
    }
    bool is_text = typing->longest_number && !sqlite_can_hold(&number, reading->type);
    bool is_short = spelling.length <= (gsize)typing->longest_number;
    guint plain_traits = typing->convention == VALUE_FORMAT_COMMA ? 0 : NUMBER_HAS_MARK;
    if (typing->longest_number ? is_short && !(number.traits & ~plain_traits)
                               : is_plain(typing, &number))
        return;
    number_append_canonical(value, &number);
    if (!is_text || !text_equal(spelling, text_of(value->str)))
        add_lookup(typing, spelling, value->str, is_text);
}

static void describe_temporal(CastPlan *typing, const ParsedColumn *reading, SortEntry point,
                              GString *value)
{
    Text spelling = DICTIONARY_TEXT(reading->spec.dictionary, point.code);
    Temporal temporal;
    if (temporal_parse(spelling, ORDER_DMY, &temporal) && !(temporal.traits & TEMPORAL_IS_ORNATE))
        return;
    temporal_append_canonical(value, point.key, reading->type, reading->traits & TEMPORAL_HAS_ZONE);
    add_lookup(typing, spelling, value->str, false);
}

/* The halves of a column's moments, with the ticks that each was first seen to stand for. */
typedef struct {
    Dictionary dictionary;
    GArray *ticks; /* of gint64, by code */
} Halves;

/* Says whether the half means what it did before. */
static bool note_half(CastPlan *typing, Halves *halves, guint32 code, gint64 ticks, ValueType type)
{
    if (code < halves->ticks->len)
        return code != NULL_CODE && g_array_index(halves->ticks, gint64, code) == ticks;
    g_autoptr(GString) value = g_string_new(type == TYPE_TIME ? " " : "");
    temporal_append_canonical(value, ticks, type, typing->traits & TEMPORAL_HAS_ZONE);
    text_list_add(&typing->halves, DICTIONARY_TEXT(&halves->dictionary, code),
                  text_of_string(value), false);
    g_array_append_val(halves->ticks, ticks);
    return true;
}

static void describe_by_halves(CastPlan *typing, const ParsedColumn *reading, Halves *halves,
                               const SortEntry *points, gsize count)
{
    Cell cells[DICTIONARY_CHUNK] = {0};
    guint32 codes[DICTIONARY_CHUNK];
    RawText rooms[DICTIONARY_CHUNK / 2];
    for (gsize i = 0; i < count; i++) {
        Text spelling = dictionary_text(reading->spec.dictionary, points[i].code, &rooms[i]);
        const char *colon = memchr(spelling.bytes, ':', spelling.length);
        if (colon) {
            cells[2 * i] = (Cell){spelling.bytes, (guint32)(colon - 2 - spelling.bytes), true};
            cells[2 * i + 1] = (Cell){colon - 2, (guint32)(text_end(spelling) - (colon - 2)), true};
        }
    }
    dictionary_add(&halves->dictionary, cells, 2 * count, codes);
    for (gsize i = 0; i < count; i++) {
        gint64 time = points[i].key % TICKS_PER_DAY;
        bool has_date = note_half(typing, halves, codes[2 * i], points[i].key - time, TYPE_DATE);
        if (note_half(typing, halves, codes[2 * i + 1], time, TYPE_TIME) && has_date)
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        temporal_append_canonical(value, points[i].key, TYPE_DATETIME,
                                  typing->traits & TEMPORAL_HAS_ZONE);
        add_lookup(typing, DICTIONARY_TEXT(reading->spec.dictionary, points[i].code), value->str,
                   false);
    }
}

static void describe_all_by_halves(CastPlan *typing, const ParsedColumn *reading)
{
    Halves halves = {.ticks = g_array_set_size(g_array_new(false, true, sizeof(gint64)), 1)};
    dictionary_init(&halves.dictionary, reading->points.budget);
    const SortEntry *points = reading->points.data;
    for (gsize done = 0; done < reading->point_count; done += DICTIONARY_CHUNK / 2)
        describe_by_halves(typing, reading, &halves, points + done,
                           MIN(DICTIONARY_CHUNK / 2, reading->point_count - done));
    dictionary_clear(&halves.dictionary);
    g_array_unref(halves.ticks);
}

static bool needs_lookups(const CastPlan *typing, const ParsedColumn *reading)
{
    if (type_is_number(typing->type))
        return typing->longest_number || typing->traits & (NUMBER_IS_ORNATE | NUMBER_IS_INFINITE) ||
               (typing->traits & NUMBER_HAS_ODD_SIGN &&
                (typing->traits & NUMBER_HAS_EXPONENT || parsed_column_is_coarse(reading)));
    if (type_is_temporal(typing->type))
        return typing->traits & TEMPORAL_IS_ORNATE;
    return typing->type == TYPE_BOOLEAN;
}

void cast_plan_describe(CastPlan *typing, const ParsedColumn *reading)
{
    typing->type = reading->type;
    typing->traits = reading->traits;
    typing->unit = reading->unit;
}

void cast_plan_find_lookups(CastPlan *typing, const ParsedColumn *reading)
{
    const Dictionary *dictionary = reading->spec.dictionary;
    typing->longest_number = type_is_number(reading->type) ? find_longest_number(reading) : 0;
    add_null_lookups(typing, dictionary, reading->nulls);
    add_null_lookups(typing, dictionary, reading->misfits);
    if (!needs_lookups(typing, reading))
        return;
    if (reading->type == TYPE_DATETIME && reading->ornate_count > FEW_TEMPORALS &&
        reading->ornate_count * 2 > reading->point_count) {
        describe_all_by_halves(typing, reading);
        return;
    }

    const SortEntry *points = reading->points.data;
    g_autoptr(GString) value = g_string_new(NULL);
    for (gsize i = 0; i < reading->point_count; i++) {
        g_string_truncate(value, 0);
        if (type_is_number(reading->type))
            describe_number(typing, reading, points[i].code, value);
        else if (type_is_temporal(reading->type))
            describe_temporal(typing, reading, points[i], value);
        else
            add_lookup(typing, DICTIONARY_TEXT(dictionary, points[i].code),
                       points[i].key ? "1" : "0", false);
    }
}

void cast_plan_find_case_lookups(CastPlan *typing, const Dictionary *dictionary,
                                 const CanonicalCodes *classes)
{
    for (guint32 code = 1; classes->map.data && code < dictionary->size; code++) {
        guint32 leader = canonical_code(classes, code);
        if (leader == code)
            continue;
        Text spelling = DICTIONARY_TEXT(dictionary, code);
        Text usual = DICTIONARY_TEXT(dictionary, leader);
        g_autofree char *value = padded_is_ascii(spelling) && padded_is_ascii(usual)
                                     ? NULL
                                     : g_strndup(usual.bytes, usual.length);
        if (value)
            add_lookup(typing, spelling, value, true);
    }
}
