#include "encoded_column.h"

#include "profile/inference.h"

static void find_classes(Dictionary *dictionary)
{
    Reading *reading = dictionary->reading;
    g_autoptr(Profile) unused = profile_new(1, dictionary->tally.entries.budget);
    if (reading)
        distinct_merge_nulls(unused->columns, &dictionary->classes, &dictionary->tally, reading);
    gsize spellings = dictionary->tally.size - 1 - (reading ? reading->nulls->len : 0);
    if (spellings == dictionary->meaning.distinct_count)
        return;
    bool is_ordered = reading && type_is_ordered(reading->type);
    Line line = is_ordered ? line_arrange(reading) : (Line){0};
    distinct_measure(unused->columns, &dictionary->classes, &dictionary->tally,
                     is_ordered ? &line : NULL, reading, dictionary->meaning.comparison,
                     dictionary->codes.count);
    g_free(line.sum);
}

void dictionary_interpret(Dictionary *dictionary)
{
    Tally *tally = &dictionary->tally;
    dictionary->codes.limit = tally->size;
    dictionary->classes.map.budget = dictionary->class_codes.bytes.budget = tally->entries.budget;
    Evidence evidence = {.settled = dictionary->meaning.attempt};
    Reading *reading = infer(tally, dictionary->codes.count, &evidence).reading;
    dictionary->reading = reading;
    find_classes(dictionary);
    if (dictionary->classes.map.data)
        codes_append_mapped(&dictionary->class_codes, &dictionary->codes,
                            dictionary->classes.map.data, tally->size);
    if (!reading)
        return;
    region_clear(&reading->points);
    region_clear(&reading->exponents);
    dictionary->misfits = reading->misfits->len ? dictionary_new_array(dictionary, 1) : NULL;
    for (guint i = 0; i < reading->misfits->len; i++)
        dictionary->misfits[g_array_index(reading->misfits, guint32, i)] = true;
}

void dictionary_shelve(Dictionary *dictionary)
{
    Region *regions[] = {&dictionary->tally.entries, &dictionary->tally.arena,
                         &dictionary->codes.bytes, &dictionary->classes.map,
                         &dictionary->class_codes.bytes};
    for (gsize i = 0; i < G_N_ELEMENTS(regions); i++)
        region_shelve(regions[i]);
}

void dictionary_free(Dictionary *dictionary)
{
    tally_clear(&dictionary->tally);
    region_clear(&dictionary->codes.bytes);
    region_clear(&dictionary->classes.map);
    region_clear(&dictionary->class_codes.bytes);
    g_clear_pointer(&dictionary->reading, reading_free);
    block_free(dictionary->misfits);
    g_free(dictionary);
}

/* Most integers are spelled as they would be written anew. */
static inline bool is_plainly_canonical(const Reading *reading, Text spelling)
{
    if (reading->type == TYPE_DATE)
        return !reading->ornate_count && spelling.length == strlen("2027-01-02");
    if (reading->type == TYPE_UUID)
        return !(reading->traits & (HEX_HAS_UPPER | HEX_IS_WRAPPED));
    return reading->type == TYPE_INTEGER && !reading->traits && *spelling.bytes > '0' &&
           is_digit(*spelling.bytes) && is_digit(text_end(spelling)[-1]);
}

Text dictionary_value(const Dictionary *dictionary, guint32 code, ValueRoom *room)
{
    Text spelling = tally_text(&dictionary->tally, code, &room->spelling);
    if (!dictionary->reading || dictionary_is_misfit(dictionary, code) ||
        is_plainly_canonical(dictionary->reading, spelling))
        return spelling;
    room->text = room->text ? g_string_truncate(room->text, 0) : g_string_new(NULL);
    reading_append_canonical(room->text, dictionary->reading, spelling);
    return (Text){room->text->str, room->text->len};
}

Text dictionary_listed(const Dictionary *dictionary, guint32 code, ValueRoom *room)
{
    if (code == NULL_CODE)
        return (Text){0};
    return dictionary->meaning.comparison == COMPARE_TEXT
               ? tally_text(&dictionary->tally, code, &room->spelling)
               : dictionary_value(dictionary, code, room);
}

int dictionary_compare(const Dictionary *dictionary, guint32 a, guint32 b)
{
    g_auto(ValueRoom) first = {0};
    g_auto(ValueRoom) second = {0};
    const Reading *reading = dictionary->reading;
    if (reading && reading->type == TYPE_INTEGER) {
        Text one = tally_text(&dictionary->tally, a, &first.spelling);
        Text other = tally_text(&dictionary->tally, b, &second.spelling);
        if (one.length == other.length && is_plainly_canonical(reading, one) &&
            is_plainly_canonical(reading, other))
            return text_compare(one, other);
    }
    if (reading && type_is_number(reading->type)) {
        Number one = reading_number(reading, a, &first.spelling);
        Number other = reading_number(reading, b, &second.spelling);
        return number_compare_any(&one, &other);
    }
    if (reading && type_is_moment(reading->type)) {
        gint64 one = reading_ticks(reading, tally_text(&dictionary->tally, a, &first.spelling));
        gint64 other = reading_ticks(reading, tally_text(&dictionary->tally, b, &second.spelling));
        return (one > other) - (one < other);
    }
    return text_compare(dictionary_value(dictionary, a, &first),
                        dictionary_value(dictionary, b, &second));
}

typedef struct {
    const Dictionary *dictionary;
    Comparison comparison;
    ValueRoom room;
} Translator;

static bool append_common_form(GString *out, Text spelling, guint32 code, void *context)
{
    Translator *translator = context;
    Text value = translator->comparison == COMPARE_TEXT
                     ? spelling
                     : dictionary_value(translator->dictionary, code, &translator->room);
    if (translator->comparison != COMPARE_TEXT &&
        dictionary_type(translator->dictionary) == TYPE_DATETIME) {
        text_take_last(&value, "+00:00");
        text_take_last(&value, " 00:00:00");
    }
    comparison_append_form(out, translator->comparison, value);
    return true;
}

static guint32 *begin_translation(const Tally *tally, Classes *translation)
{
    translation->map.budget = tally->entries.budget;
    return region_reserve_all(&translation->map, sizeof(guint32) * tally->size);
}

void dictionary_translate(const Dictionary *dictionary, Tally *common, Comparison comparison,
                          Classes *translation)
{
    const Tally *tally = &dictionary->tally;
    guint32 *map = begin_translation(tally, translation);
    Translator translator = {.dictionary = dictionary, .comparison = comparison};
    common->expected_cells = common->size + tally->size;
    for (gsize code = 1; code < tally->size;)
        code +=
            tally_add_respelled(common, tally, code, append_common_form, &translator, map + code);
    value_room_clear(&translator.room);
}

void dictionary_look_up(const Dictionary *dictionary, const Tally *common, Comparison comparison,
                        Classes *translation)
{
    const Tally *tally = &dictionary->tally;
    guint32 *map = begin_translation(tally, translation);
    Translator translator = {.dictionary = dictionary, .comparison = comparison};
    for (gsize code = 1; code < tally->size;)
        code +=
            tally_find_respelled(common, tally, code, append_common_form, &translator, map + code);
    value_room_clear(&translator.room);
}

void dictionary_count_values(const Dictionary *dictionary, Counter *common, Comparison comparison)
{
    Translator translator = {.dictionary = dictionary, .comparison = comparison};
    common->expected_rows = common->row_count + dictionary->tally.size;
    counter_add_respelled(common, &dictionary->tally, append_common_form, &translator);
    value_room_clear(&translator.room);
}
