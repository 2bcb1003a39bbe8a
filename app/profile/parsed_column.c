#include "parsed_column.h"

enum {
    PROMISING_POINTS = 10000 /* after so many fit, the rest very likely will */
};

typedef struct {
    gunichar unit;
    guint64 rows;
} UnitCount;

static char mark_of(const Attempt *attempt)
{
    return attempt->convention == CONVENTION_COMMA ? ',' : '.';
}

/* The next three fail for a spelling that does not fit the attempt's type. */

bool attempt_parse_number(const Attempt *attempt, Text text, Number *number)
{
    return number_parse(text, mark_of(attempt), number) &&
           !(number->traits & NUMBER_IS_INFINITE && attempt->widest != TYPE_FLOAT) &&
           !(number->traits & (NUMBER_HAS_MARK | NUMBER_HAS_EXPONENT) &&
             attempt->widest == TYPE_INTEGER) &&
           !(number->unit && attempt->unit && number->unit != attempt->unit);
}

static inline bool parse_moment(const Attempt *attempt, Text text, Moment *moment)
{
    DateOrder order = attempt->convention == CONVENTION_MDY ? ORDER_MDY : ORDER_DMY;
    return (moment_parse(text, order, moment) ||
            (attempt->is_pinned && moment_parse_compact(text, moment))) &&
           (moment->type == attempt->widest ||
            (moment->type == TYPE_DATE && attempt->widest == TYPE_DATETIME));
}

/* Returns its traits. */
static guint parse_boolean(const Attempt *attempt, Text text, bool *truth)
{
    return boolean_parse(text, truth) & (attempt->is_pinned ? ~0 : ~BOOLEAN_DIGIT);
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

static inline bool read_number(Reading *reading, Text text, Point *point, GArray *units)
{
    const Attempt *attempt = &reading->attempt;
    Number number;
    if (!attempt_parse_number(attempt, text, &number))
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
        gint8 *exponents = region_reserve(&reading->exponents, attempt->tally->size);
        exponents[reading->point_count] = (gint8)number.exponent;
    }
    return true;
}

static inline bool read_moment(Reading *reading, Text text, Point *point)
{
    Moment moment;
    if (!parse_moment(&reading->attempt, text, &moment))
        return false;
    reading->type = MAX(reading->type, moment.type);
    reading->traits |= moment.traits;
    reading->ornate_count += (moment.traits & MOMENT_IS_ORNATE) != 0;
    reading->scale = MAX(reading->scale, moment.fraction_digits);
    point->key = moment.ticks;
    return true;
}

static bool read_simple(Reading *reading, Text text, Point *point)
{
    bool truth = false;
    guint traits = 0;
    if (reading->attempt.widest == TYPE_BOOLEAN)
        traits = parse_boolean(&reading->attempt, text, &truth);
    else
        traits = reading->attempt.widest == TYPE_UUID ? uuid_parse(text) : binary_parse(text);
    reading->traits |= traits;
    point->key = truth;
    return traits != 0;
}

static ValueType narrowest_type(const Reading *reading)
{
    ValueType widest = reading->attempt.widest;
    if (reading->attempt.is_pinned || reading->attempt.is_settled ||
        !(type_is_number(widest) || type_is_moment(widest)))
        return widest;
    if (type_is_moment(widest))
        return reading->type;
    if (reading->traits & (NUMBER_HAS_EXPONENT | NUMBER_IS_INFINITE))
        return TYPE_FLOAT;
    return reading->traits & NUMBER_HAS_MARK ? TYPE_DECIMAL : TYPE_INTEGER;
}

static void choose_unit(Reading *reading, const GArray *units)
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

bool attempt_takes_for_null(const Attempt *attempt, Text text)
{
    return !text_trim(text).length || (attempt->has_placeholders && is_placeholder(text));
}

Reading *reading_new(Attempt attempt, guint64 most_misfits)
{
    const Tally *tally = attempt.tally;
    g_autoptr(Reading) reading = g_new(Reading, 1);
    *reading = (Reading){
        .attempt = attempt,
        .points.budget = tally->entries.budget,
        .exponents.budget = tally->entries.budget,
        .misfits = g_array_new(false, false, sizeof(guint32)),
        .nulls = g_array_new(false, false, sizeof(guint32)),
    };
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(UnitCount));
    bool is_ordered = type_is_ordered(attempt.widest);

    Spelling room = {""};
    for (guint32 code = 1; code < tally->size; code++) {
        Text text = tally_text(tally, code, &room);
        Point point = {.code = code, .count = tally_count(tally, code)};
        bool fits = type_is_number(attempt.widest)   ? read_number(reading, text, &point, units)
                    : type_is_moment(attempt.widest) ? read_moment(reading, text, &point)
                                                     : read_simple(reading, text, &point);
        if (fits) {
            reading->fit_rows += point.count;
            if (is_ordered) {
                Point *points = region_reserve(&reading->points, sizeof point * tally->size);
                points[reading->point_count++] = point;
                if (G_UNLIKELY(reading->point_count == PROMISING_POINTS) && !reading->misfits->len)
                    region_reserve_all(&reading->points, sizeof point * tally->size);
            }
        } else if (attempt_takes_for_null(&attempt, text)) {
            g_array_append_val(reading->nulls, code);
        } else {
            g_array_append_val(reading->misfits, code);
            reading->misfit_rows += point.count;
            if (reading->misfit_rows > most_misfits)
                return NULL;
        }
    }
    reading->type = narrowest_type(reading);
    choose_unit(reading, units);
    return g_steal_pointer(&reading);
}

void reading_free(Reading *reading)
{
    region_clear(&reading->points);
    region_clear(&reading->exponents);
    g_array_unref(reading->misfits);
    g_array_unref(reading->nulls);
    g_free(reading);
}

static Number number_of(const Reading *reading, Text spelling)
{
    Number number;
    if (!number_parse(spelling, mark_of(&reading->attempt), &number))
        g_assert_not_reached();
    return number;
}

Number reading_number(const Reading *reading, gsize code, Spelling *room)
{
    return number_of(reading, tally_text(reading->attempt.tally, code, room));
}

Number reading_unsorted_number(const Reading *reading, gsize index, Spelling *room)
{
    Point point = ((const Point *)reading->points.data)[index];
    const gint8 *exponents = reading->exponents.data;
    if (point.key == KEY_OF_LONG_NUMBER || point_is_infinite(point))
        return reading_number(reading, point.code, room);
    return number_from_integer(point.key, exponents ? exponents[index] : 0);
}

gint64 reading_ticks(const Reading *reading, Text spelling)
{
    Moment moment;
    parse_moment(&reading->attempt, spelling, &moment);
    return moment.ticks;
}

/* A moment is written as one of `moment_type`. */
static bool append_value(GString *out, const Attempt *attempt, Text text, ValueType moment_type,
                         bool is_utc)
{
    Number number;
    Moment moment;
    bool truth = false;
    ValueType type = attempt->widest;
    if (type_is_number(type) && attempt_parse_number(attempt, text, &number))
        number_append_canonical(out, &number);
    else if (type_is_moment(type) && parse_moment(attempt, text, &moment))
        moment_append_canonical(out, moment.ticks, moment_type, is_utc);
    else if (type == TYPE_BOOLEAN && parse_boolean(attempt, text, &truth))
        g_string_append(out, truth ? "true" : "false");
    else if (type == TYPE_UUID && uuid_parse(text))
        uuid_append_canonical(out, text);
    else if (type == TYPE_BINARY && binary_parse(text))
        binary_append_canonical(out, text);
    else
        return false;
    return true;
}

void reading_append_canonical(GString *out, const Reading *reading, Text spelling)
{
    append_value(out, &reading->attempt, spelling, reading->type,
                 reading->traits & MOMENT_HAS_ZONE);
}

bool attempt_append_common_form(GString *out, const Attempt *attempt, Text spelling)
{
    return append_value(out, attempt, spelling, TYPE_DATETIME, false);
}
