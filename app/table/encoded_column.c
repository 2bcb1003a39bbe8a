#include "encoded_column.h"

#include "profile/inference.h"
#include "values/literal.h"

static void find_classes(EncodedColumn *encoded)
{
    ParsedColumn *reading = encoded->reading;
    g_autoptr(Profile) unused = profile_new(1, encoded->dictionary.entries.budget);
    if (reading)
        distinct_merge_nulls(unused->columns, &encoded->classes, &encoded->dictionary, reading);
    gsize spellings = encoded->dictionary.size - 1 - (reading ? reading->nulls->len : 0);
    if (spellings == encoded->column_type.distinct_count)
        return;
    bool is_ordered = reading && type_is_ordered(reading->type);
    SortedValues line = is_ordered ? sorted_values_arrange(reading) : (SortedValues){0};
    distinct_measure(unused->columns, &encoded->classes, &encoded->dictionary,
                     is_ordered ? &line : NULL, reading, encoded->column_type.comparison,
                     encoded->codes.count);
    g_free(line.sum);
}

void encoded_column_interpret(EncodedColumn *encoded)
{
    Dictionary *dictionary = &encoded->dictionary;
    encoded->codes.limit = dictionary->size;
    encoded->classes.map.budget = encoded->class_codes.bytes.budget = dictionary->entries.budget;
    Evidence evidence = {.settled = encoded->column_type.spec};
    ParsedColumn *reading = infer(dictionary, encoded->codes.count, &evidence).reading;
    encoded->reading = reading;
    find_classes(encoded);
    if (encoded->classes.map.data)
        codes_append_mapped(&encoded->class_codes, &encoded->codes, encoded->classes.map.data,
                            dictionary->size);
    if (!reading)
        return;
    buffer_clear(&reading->points);
    buffer_clear(&reading->exponents);
    encoded->misfits = reading->misfits->len ? encoded_column_new_array(encoded, 1) : NULL;
    for (guint i = 0; i < reading->misfits->len; i++)
        encoded->misfits[g_array_index(reading->misfits, guint32, i)] = true;
}

void encoded_column_spill(EncodedColumn *encoded)
{
    Buffer *regions[] = {&encoded->dictionary.entries, &encoded->dictionary.arena,
                         &encoded->codes.bytes, &encoded->classes.map, &encoded->class_codes.bytes};
    for (gsize i = 0; i < G_N_ELEMENTS(regions); i++)
        buffer_spill(regions[i]);
}

void encoded_column_free(EncodedColumn *encoded)
{
    dictionary_clear(&encoded->dictionary);
    buffer_clear(&encoded->codes.bytes);
    buffer_clear(&encoded->classes.map);
    buffer_clear(&encoded->class_codes.bytes);
    g_clear_pointer(&encoded->reading, parsed_column_free);
    array_free(encoded->misfits);
    g_free(encoded);
}

/* Most integers are spelled as they would be written anew. */
static inline bool is_plainly_canonical(const ParsedColumn *reading, Text spelling)
{
    if (reading->type == TYPE_DATE)
        return !reading->ornate_count && spelling.length == strlen("2027-01-02");
    if (reading->type == TYPE_UUID)
        return !(reading->traits & (HEX_HAS_UPPER | HEX_IS_WRAPPED));
    return reading->type == TYPE_INTEGER && !reading->traits && *spelling.bytes > '0' &&
           is_digit(*spelling.bytes) && is_digit(text_end(spelling)[-1]);
}

Text encoded_column_value(const EncodedColumn *encoded, guint32 code, ValueScratch *room)
{
    Text spelling = dictionary_text(&encoded->dictionary, code, &room->spelling);
    if (!encoded->reading || encoded_column_is_invalid(encoded, code) ||
        is_plainly_canonical(encoded->reading, spelling))
        return spelling;
    room->text = room->text ? g_string_truncate(room->text, 0) : g_string_new(NULL);
    parsed_column_append_canonical(room->text, encoded->reading, spelling);
    return (Text){room->text->str, room->text->len};
}

Text encoded_column_listed(const EncodedColumn *encoded, guint32 code, ValueScratch *room)
{
    if (code == NULL_CODE)
        return (Text){0};
    return encoded->column_type.comparison == COMPARE_TEXT
               ? dictionary_text(&encoded->dictionary, code, &room->spelling)
               : encoded_column_value(encoded, code, room);
}

int encoded_column_compare(const EncodedColumn *encoded, guint32 a, guint32 b)
{
    g_auto(ValueScratch) first = {0};
    g_auto(ValueScratch) second = {0};
    const ParsedColumn *reading = encoded->reading;
    if (reading && reading->type == TYPE_INTEGER) {
        Text one = dictionary_text(&encoded->dictionary, a, &first.spelling);
        Text other = dictionary_text(&encoded->dictionary, b, &second.spelling);
        if (one.length == other.length && is_plainly_canonical(reading, one) &&
            is_plainly_canonical(reading, other))
            return text_compare(one, other);
    }
    if (reading && type_is_number(reading->type)) {
        Number one = parsed_column_number(reading, a, &first.spelling);
        Number other = parsed_column_number(reading, b, &second.spelling);
        return number_compare_any(&one, &other);
    }
    if (reading && type_is_temporal(reading->type)) {
        gint64 one =
            parsed_column_ticks(reading, dictionary_text(&encoded->dictionary, a, &first.spelling));
        gint64 other = parsed_column_ticks(
            reading, dictionary_text(&encoded->dictionary, b, &second.spelling));
        return (one > other) - (one < other);
    }
    return text_compare(encoded_column_value(encoded, a, &first),
                        encoded_column_value(encoded, b, &second));
}

typedef struct {
    const EncodedColumn *encoded;
    Comparison comparison;
    ValueScratch room;
} Translator;

static bool append_common_form(GString *out, Text spelling, guint32 code, void *context)
{
    Translator *translator = context;
    Text value = translator->comparison == COMPARE_TEXT
                     ? spelling
                     : encoded_column_value(translator->encoded, code, &translator->room);
    if (translator->comparison != COMPARE_TEXT &&
        encoded_column_type(translator->encoded) == TYPE_DATETIME) {
        text_take_last(&value, "+00:00");
        text_take_last(&value, " 00:00:00");
    }
    comparison_append_form(out, translator->comparison, value);
    return true;
}

static guint32 *begin_translation(const Dictionary *dictionary, CanonicalCodes *translation)
{
    translation->map.budget = dictionary->entries.budget;
    return buffer_reserve_all(&translation->map, sizeof(guint32) * dictionary->size);
}

void encoded_column_translate(const EncodedColumn *encoded, Dictionary *common,
                              Comparison comparison, CanonicalCodes *translation)
{
    const Dictionary *dictionary = &encoded->dictionary;
    guint32 *map = begin_translation(dictionary, translation);
    Translator translator = {.encoded = encoded, .comparison = comparison};
    common->expected_cells = common->size + dictionary->size;
    for (gsize code = 1; code < dictionary->size;)
        code += dictionary_add_respelled(common, dictionary, code, append_common_form, &translator,
                                         map + code);
    value_scratch_clear(&translator.room);
}

void encoded_column_look_up(const EncodedColumn *encoded, const Dictionary *common,
                            Comparison comparison, CanonicalCodes *translation)
{
    const Dictionary *dictionary = &encoded->dictionary;
    guint32 *map = begin_translation(dictionary, translation);
    Translator translator = {.encoded = encoded, .comparison = comparison};
    for (gsize code = 1; code < dictionary->size;)
        code += dictionary_find_respelled(common, dictionary, code, append_common_form, &translator,
                                          map + code);
    value_scratch_clear(&translator.room);
}

void encoded_column_count_values(const EncodedColumn *encoded, DictionaryBuilder *common,
                                 Comparison comparison)
{
    Translator translator = {.encoded = encoded, .comparison = comparison};
    common->expected_rows = common->row_count + encoded->dictionary.size;
    dictionary_builder_add_respelled(common, &encoded->dictionary, append_common_form, &translator);
    value_scratch_clear(&translator.room);
}
