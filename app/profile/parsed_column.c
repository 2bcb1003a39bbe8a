#include "parsed_column.h"

#include "values/literal.h"

enum {
    PROMISING_POINTS = 10000 /* after so many fit, the rest very likely will */
};

typedef struct {
    gunichar unit;
    guint64 rows;
} UnitCount;

static char mark_of(const ParseSpec *spec)
{
    return spec->convention == VALUE_FORMAT_COMMA ? ',' : '.';
}

/* The next three fail for a spelling that does not fit the attempt's type. */

bool parse_spec_parse_number(const ParseSpec *spec, Text text, Number *number)
{
    return number_parse(text, mark_of(spec), number) &&
           !(number->traits & NUMBER_IS_INFINITE && spec->widest != TYPE_FLOAT) &&
           !(number->traits & (NUMBER_HAS_MARK | NUMBER_HAS_EXPONENT) &&
             spec->widest == TYPE_INTEGER) &&
           !(number->unit && spec->unit && number->unit != spec->unit);
}

static inline bool parse_temporal(const ParseSpec *spec, Text text, Temporal *temporal)
{
    DateOrder order = spec->convention == VALUE_FORMAT_MDY ? ORDER_MDY : ORDER_DMY;
    return (temporal_parse(text, order, temporal) ||
            (spec->is_pinned && temporal_parse_compact(text, temporal))) &&
           (temporal->type == spec->widest ||
            (temporal->type == TYPE_DATE && spec->widest == TYPE_DATETIME));
}

/* Returns its traits. */
static guint parse_boolean(const ParseSpec *spec, Text text, bool *truth)
{
    return boolean_parse(text, truth) & (spec->is_pinned ? ~0 : ~BOOLEAN_DIGIT);
}

static void count_unit(GArray *units, gunichar unit, guint32 rows)
{
    guint i = 0;
    while (i < units->len && g_array_index(units, UnitCount, i).unit != unit)
        i++;
    if (i == units->len)
        g_array_append_vals(units, &(UnitCount){unit, 0}, 1);
    g_array_index(units, UnitCount, i).rows += rows;
}

static inline bool read_number(ParsedColumn *reading, Text text, SortEntry *point, GArray *units)
{
    const ParseSpec *spec = &reading->spec;
    Number number;
    if (!parse_spec_parse_number(spec, text, &number))
        return false;
    if (number.unit)
        count_unit(units, number.unit, point->count);
    reading->traits |= number.traits;
    if (number.traits & NUMBER_IS_INFINITE) {
        point->key = number.is_negative ? KEY_LOWEST : KEY_HIGHEST;
        return true;
    }
    reading->scale = MAX(reading->scale, -number.exponent);
    reading->magnitude = MAX(reading->magnitude, number_magnitude(&number));
    bool is_short = number_is_short(&number) && number.exponent == (gint8)number.exponent;
    point->key = is_short ? (gint64)number_scaled(&number, -number.exponent) : KEY_OF_LONG_NUMBER;
    if (number.exponent || reading->exponents.data) {
        gint8 *exponents = buffer_reserve(&reading->exponents, spec->dictionary->size);
        exponents[reading->point_count] = (gint8)number.exponent;
    }
    return true;
}

static inline bool read_temporal(ParsedColumn *reading, Text text, SortEntry *point)
{
    Temporal temporal;
    if (!parse_temporal(&reading->spec, text, &temporal))
        return false;
    reading->type = MAX(reading->type, temporal.type);
    reading->traits |= temporal.traits;
    reading->ornate_count += (temporal.traits & TEMPORAL_IS_ORNATE) != 0;
    reading->scale = MAX(reading->scale, temporal.fraction_digits);
    point->key = temporal.ticks;
    return true;
}

static bool read_simple(ParsedColumn *reading, Text text, SortEntry *point)
{
    bool truth = false;
    guint traits = 0;
    if (reading->spec.widest == TYPE_BOOLEAN)
        traits = parse_boolean(&reading->spec, text, &truth);
    else
        traits = reading->spec.widest == TYPE_UUID ? uuid_parse(text) : binary_parse(text);
    reading->traits |= traits;
    point->key = truth;
    return traits != 0;
}

static ValueType narrowest_type(const ParsedColumn *reading)
{
    ValueType widest = reading->spec.widest;
    if (reading->spec.is_pinned || reading->spec.is_settled ||
        !(type_is_number(widest) || type_is_temporal(widest)))
        return widest;
    if (type_is_temporal(widest))
        return reading->type;
    if (reading->traits & (NUMBER_HAS_EXPONENT | NUMBER_IS_INFINITE))
        return TYPE_FLOAT;
    return reading->traits & NUMBER_HAS_MARK ? TYPE_DECIMAL : TYPE_INTEGER;
}

static void choose_unit(ParsedColumn *reading, const GArray *units)
{
    UnitCount best = {0};
    for (guint i = 0; i < units->len; i++) {
        UnitCount next = g_array_index(units, UnitCount, i);
        if (next.rows > best.rows || (next.rows == best.rows && next.unit < best.unit))
            best = next;
    }
    reading->unit = best.unit;
    reading->has_mixed_units = units->len > 1;
}

bool parse_spec_takes_for_null(const ParseSpec *spec, Text text)
{
    return !text_trim(text).length || (spec->has_placeholders && is_placeholder(text));
}

ParsedColumn *parsed_column_new(ParseSpec spec, guint64 max_misfits)
{
    const Dictionary *dictionary = spec.dictionary;
    g_autoptr(ParsedColumn) reading = g_new(ParsedColumn, 1);
    *reading = (ParsedColumn){
        .spec = spec,
        .points.budget = dictionary->entries.budget,
        .exponents.budget = dictionary->entries.budget,
        .misfits = g_array_new(false, false, sizeof(guint32)),
        .nulls = g_array_new(false, false, sizeof(guint32)),
    };
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(UnitCount));
    bool is_ordered = type_is_ordered(spec.widest);

    RawText room = {""};
    for (guint32 code = 1; code < dictionary->size; code++) {
        Text text = dictionary_text(dictionary, code, &room);
        SortEntry point = {.code = code, .count = dictionary_count(dictionary, code)};
        bool fits = type_is_number(spec.widest)     ? read_number(reading, text, &point, units)
                    : type_is_temporal(spec.widest) ? read_temporal(reading, text, &point)
                                                    : read_simple(reading, text, &point);
        if (fits) {
            reading->fit_rows += point.count;
            if (is_ordered) {
                SortEntry *points =
                    buffer_reserve(&reading->points, sizeof point * dictionary->size);
                points[reading->point_count++] = point;
                if (G_UNLIKELY(reading->point_count == PROMISING_POINTS) && !reading->misfits->len)
                    buffer_reserve_all(&reading->points, sizeof point * dictionary->size);
            }
        } else if (parse_spec_takes_for_null(&spec, text)) {
            g_array_append_val(reading->nulls, code);
        } else {
            g_array_append_val(reading->misfits, code);
            reading->misfit_rows += point.count;
            if (reading->misfit_rows > max_misfits)
                return NULL;
        }
    }
    reading->type = narrowest_type(reading);
    choose_unit(reading, units);
    return g_steal_pointer(&reading);
}

void parsed_column_free(ParsedColumn *reading)
{
    buffer_clear(&reading->points);
    buffer_clear(&reading->exponents);
    g_array_unref(reading->misfits);
    g_array_unref(reading->nulls);
    g_free(reading);
}

static Number number_of(const ParsedColumn *reading, Text spelling)
{
    Number number;
    if (!number_parse(spelling, mark_of(&reading->spec), &number))
        g_assert_not_reached();
    return number;
}

Number parsed_column_number(const ParsedColumn *reading, gsize code, RawText *room)
{
    return number_of(reading, dictionary_text(reading->spec.dictionary, code, room));
}

Number parsed_column_unsorted_number(const ParsedColumn *reading, gsize index, RawText *room)
{
    SortEntry point = ((const SortEntry *)reading->points.data)[index];
    const gint8 *exponents = reading->exponents.data;
    if (point.key == KEY_OF_LONG_NUMBER || point_is_infinite(point))
        return parsed_column_number(reading, point.code, room);
    return number_from_integer(point.key, exponents ? exponents[index] : 0);
}

gint64 parsed_column_ticks(const ParsedColumn *reading, Text spelling)
{
    Temporal temporal;
    parse_temporal(&reading->spec, spelling, &temporal);
    return temporal.ticks;
}

/* A moment is written as one of `temporal_type`. */
static bool append_value(GString *out, const ParseSpec *spec, Text text, ValueType temporal_type,
                         bool is_utc)
{
    Number number;
    Temporal temporal;
    bool truth = false;
    ValueType type = spec->widest;
    if (type_is_number(type) && parse_spec_parse_number(spec, text, &number))
        number_append_canonical(out, &number);
    else if (type_is_temporal(type) && parse_temporal(spec, text, &temporal))
        temporal_append_canonical(out, temporal.ticks, temporal_type, is_utc);
    else if (type == TYPE_BOOLEAN && parse_boolean(spec, text, &truth))
        g_string_append(out, truth ? "true" : "false");
    else if (type == TYPE_UUID && uuid_parse(text))
        uuid_append_canonical(out, text);
    else if (type == TYPE_BINARY && binary_parse(text))
        binary_append_canonical(out, text);
    else
        return false;
    return true;
}

void parsed_column_append_canonical(GString *out, const ParsedColumn *reading, Text spelling)
{
    append_value(out, &reading->spec, spelling, reading->type, reading->traits & TEMPORAL_HAS_ZONE);
}

bool parse_spec_append_common_form(GString *out, const ParseSpec *spec, Text spelling)
{
    return append_value(out, spec, spelling, TYPE_DATETIME, false);
}
