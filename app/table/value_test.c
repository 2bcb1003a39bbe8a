#include "value_test.h"

#include "base/display.h"
#include "base/parallel.h"
#include "values/literal.h"
#include "values/mojibake.h"
#include "values/regex.h"

const char *const TEST_NAMES[] = {"among",     "not_among", "between",     "matches", "length",
                                  "not_blank", "trimmed",   "not_garbled", NULL};

enum {
    CODES_PER_TASK = 1 << 14,
    SHOWN_WIDTH = 40,
};

/* A place in the order of one type. */
typedef struct {
    Text text;
    Number number;
    Temporal temporal;
} Place;

/* What one thread needs to try values. */
typedef struct {
    GString *folded;
    RegexMatcher *matcher;
} Bench;

struct ValueTest {
    TestKind kind;
    ValueType type;
    Comparison comparison;
    GStringChunk *texts;
    GArray *places; /* of Place: the values in order, or the two bounds */
    Regex *regex;
    Bench bench;
};

static void bench_init(Bench *bench, const ValueTest *test)
{
    *bench = (Bench){g_string_new(NULL), test->regex ? regex_matcher_new(test->regex) : NULL};
}

static void bench_clear(Bench *bench)
{
    if (bench->folded)
        g_string_free(bench->folded, true);
    g_clear_pointer(&bench->matcher, regex_matcher_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

/* A day and a month in either order would be a guess, so such a date has no place. */
static bool find_place(const ValueTest *test, Text text, GString *folded, Place *place)
{
    place->text = text;
    if (type_is_number(test->type))
        return number_parse(text, '.', &place->number);
    if (type_is_temporal(test->type))
        return temporal_parse(text, ORDER_DMY, &place->temporal) &&
               !(place->temporal.traits & TEMPORAL_ORDER_MATTERS) &&
               (place->temporal.type == TYPE_TIME) == (test->type == TYPE_TIME);
    if (test->type == TYPE_BOOLEAN) {
        bool truth = false;
        bool fits = boolean_parse(text, &truth);
        place->text = text_of(truth ? "true" : "false");
        return fits;
    }
    Comparison comparison = test->type == TYPE_UUID || test->type == TYPE_BINARY
                                ? COMPARE_IGNORE_CASE
                                : test->comparison;
    if (comparison & COMPARE_LOOSELY) {
        comparison_append_form(g_string_truncate(folded, 0), comparison, text);
        place->text = (Text){folded->str, folded->len};
    }
    return true;
}

static int compare_places(const void *first, const void *second, void *context)
{
    const Place *a = first;
    const Place *b = second;
    ValueType type = ((const ValueTest *)context)->type;
    if (type_is_number(type))
        return number_compare_any(&a->number, &b->number);
    if (type_is_temporal(type))
        return (a->temporal.ticks > b->temporal.ticks) - (a->temporal.ticks < b->temporal.ticks);
    return text_compare(a->text, b->text);
}

static Text keep_text(ValueTest *test, Text text)
{
    return (Text){g_string_chunk_insert_len(test->texts, text.bytes, (gssize)text.length),
                  text.length};
}

static bool add_place(ValueTest *test, Text operand, GError **error)
{
    Place place = {0};
    bool is_open_end = !operand.length && test->kind >= TEST_BETWEEN;
    bool fits =
        is_open_end || find_place(test, keep_text(test, operand), test->bench.folded, &place);
    if (!fits && test->kind < TEST_BETWEEN)
        return true; /* No value of the column can equal it. */
    if (!fits) {
        g_autofree char *shown = format_value(operand, SHOWN_WIDTH);
        return fail(error, "%s is no bound for values of type %s.%s", shown, TYPE_NAMES[test->type],
                    type_is_temporal(test->type) ? " Write it like 2027-01-31 or 09:30." : "");
    }
    if (place.text.bytes)
        place.text = keep_text(test, place.text);
    g_array_append_val(test->places, place);
    return true;
}

static bool settle_bounds(ValueTest *test, GError **error)
{
    Place *low = &g_array_index(test->places, Place, 0);
    Place *high = low + 1;
    /* "Up to the 31st" includes all of that day. */
    if (high->temporal.type == TYPE_DATE)
        high->temporal.ticks += TICKS_PER_DAY - 1;
    return !low->text.bytes || !high->text.bytes || compare_places(low, high, test) <= 0 ||
           fail(error, "the lower bound is above the upper one.");
}

ValueTest *value_test_new(TestKind kind, ValueType type, Comparison comparison,
                          const Text *operands, guint count, GError **error)
{
    g_autoptr(ValueTest) test = g_new(ValueTest, 1);
    *test =
        (ValueTest){kind, kind == TEST_LENGTH ? TYPE_INTEGER : type, comparison,
                    g_string_chunk_new(256), .places = g_array_new(false, false, sizeof(Place))};
    bool has_bounds = kind == TEST_BETWEEN || kind == TEST_LENGTH;
    g_assert(has_bounds ? count == 2 : kind != TEST_MATCHES || count == 1);
    if (kind == TEST_MATCHES && !(test->regex = regex_new(operands[0], REGEX_WHOLE, error)))
        return NULL;
    bench_init(&test->bench, test);
    for (guint i = 0; kind != TEST_MATCHES && i < count; i++)
        if (!add_place(test, operands[i], error))
            return NULL;
    if (!has_bounds)
        g_array_sort_with_data(test->places, compare_places, test);
    return !has_bounds || settle_bounds(test, error) ? g_steal_pointer(&test) : NULL;
}

void value_test_free(ValueTest *test)
{
    bench_clear(&test->bench);
    g_clear_pointer(&test->regex, regex_free);
    g_array_unref(test->places);
    g_string_chunk_free(test->texts);
    g_free(test);
}

static bool is_among(const ValueTest *test, const Place *place)
{
    for (guint low = 0, high = test->places->len; low < high;) {
        guint middle = low + (high - low) / 2;
        int order =
            compare_places(place, &g_array_index(test->places, Place, middle), (void *)test);
        if (!order)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

static bool is_between(const ValueTest *test, const Place *place)
{
    const Place *bounds = (const Place *)test->places->data;
    return (!bounds[0].text.bytes || compare_places(place, &bounds[0], (void *)test) >= 0) &&
           (!bounds[1].text.bytes || compare_places(place, &bounds[1], (void *)test) <= 0);
}

static bool passes(const ValueTest *test, Bench *bench, Text text, GError **error)
{
    Place place = {0};
    switch (test->kind) {
    case TEST_AMONG:
    case TEST_NOT_AMONG:
        return (find_place(test, text, bench->folded, &place) && is_among(test, &place)) ==
               (test->kind == TEST_AMONG);
    case TEST_BETWEEN:
        return find_place(test, text, bench->folded, &place) && is_between(test, &place);
    case TEST_MATCHES:
        return regex_matches(bench->matcher, text, error);
    case TEST_LENGTH:
        place.number = number_from_integer((gint64)text_count_characters(text), 0);
        return is_between(test, &place);
    case TEST_NOT_BLANK:
        return text_trim(text).length;
    case TEST_TRIMMED:
        return text_trim(text).length == text.length;
    default:
        return !text_has_mojibake(text);
    }
}

bool value_test_try(ValueTest *test, Text text, GError **error)
{
    return passes(test, &test->bench, text, error);
}

typedef struct {
    const ValueTest *test;
    const EncodedColumn *column;
    bool tries_misfits;
    const Session *session;
    guint8 *fails;   /* by code */
    GError **errors; /* by task */
    atomic_bool has_error;
} Trial;

static void try_codes(void *context, gsize task)
{
    Trial *trial = context;
    const EncodedColumn *column = trial->column;
    if (trial->has_error || !session_pulse(trial->session))
        return;
    g_auto(Bench) bench;
    bench_init(&bench, trial->test);
    g_auto(ValueScratch) room = {0};
    gsize end = MIN((task + 1) * CODES_PER_TASK, column->dictionary.size);
    for (guint32 code = (guint32)task * CODES_PER_TASK; code < end && !trial->errors[task];
         code++) {
        if (trial->tries_misfits ? encoded_column_is_null(column, code)
                                 : !encoded_column_has_value(column, code))
            continue;
        Text text = trial->test->kind <= TEST_BETWEEN
                        ? encoded_column_value(column, code, &room)
                        : dictionary_text(&column->dictionary, code, &room.spelling);
        trial->fails[code] = !passes(trial->test, &bench, text, &trial->errors[task]);
    }
    if (trial->errors[task])
        trial->has_error = true;
}

RowSet *value_test_sift(const ValueTest *test, const EncodedColumn *column, bool tries_misfits,
                        const Session *session, GError **error)
{
    gsize task_count = (column->dictionary.size + CODES_PER_TASK - 1) / CODES_PER_TASK;
    AUTO_ARRAY guint8 *fails = encoded_column_new_array(column, sizeof *fails);
    g_autofree GError **errors = g_new0(GError *, task_count);
    Trial trial = {test, column, tries_misfits, session, fails, errors, false};
    parallel_for(session->threads, task_count, try_codes, &trial);
    for (gsize i = 0; i < task_count; i++)
        if (errors[i])
            g_propagate_error(error && !*error ? error : NULL, errors[i]);
    return !trial.has_error && session_check(session, error) ? sift_codes(column, fails) : NULL;
}

RowSet *sift_codes(const EncodedColumn *column, const guint8 *is_marked)
{
    RowSet *rows = row_set_new(column->codes.count);
    if (!is_marked || !memchr(is_marked, true, column->dictionary.size))
        return rows;
    for (gsize row = 0; row < rows->row_count; row++)
        row_set_put(rows, row, is_marked[codes_get(&column->codes, row)]);
    return rows;
}

RowSet *sift_nulls(const EncodedColumn *column)
{
    AUTO_ARRAY guint8 *is_null = encoded_column_new_array(column, sizeof *is_null);
    for (guint32 code = 0;
         dictionary_count(&column->dictionary, NULL_CODE) && code < column->dictionary.size; code++)
        is_null[code] = encoded_column_is_null(column, code);
    return sift_codes(column, is_null);
}

RowSet *sift_misfits(const EncodedColumn *column)
{
    return sift_codes(column, column->misfits);
}
