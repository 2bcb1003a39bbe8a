/* No spelling fits two families of types, so the first family that 95% of the rows fit is the only
 * one, and each wrong family is given up after 5% of them. Where a family has two conventions, the
 * one with fewer misfits wins, and a tie is left to other evidence. */
#include "inference.h"

#include "values/literal.h"

enum {
    ROWS_PER_MISFIT = 20
};

static bool depends_on_value_format(const ParsedColumn *reading)
{
    if (type_is_number(reading->type))
        return reading->traits & (NUMBER_HAS_MARK | NUMBER_HAS_GROUPS);
    return type_is_temporal(reading->type) && reading->traits & TEMPORAL_ORDER_MATTERS;
}

/* Dollars and euros do not add up, so all but the commonest unit are misfits. */
static ParsedColumn *read_in_one_unit(ParseSpec spec, guint64 max_misfits)
{
    g_autoptr(ParsedColumn) reading = parsed_column_new(spec, max_misfits);
    if (!reading || !reading->has_mixed_units)
        return g_steal_pointer(&reading);
    spec.unit = reading->unit;
    return parsed_column_new(spec, max_misfits);
}

/* A spelling that the two readings take for different values, or NULL_CODE. */
static guint32 find_disagreement(const ParsedColumn *one, const ParsedColumn *other)
{
    const SortEntry *ones = one->points.data;
    const SortEntry *others = other->points.data;
    const Dictionary *dictionary = one->spec.dictionary;
    g_autoptr(GString) a = g_string_new(NULL);
    g_autoptr(GString) b = g_string_new(NULL);
    for (gsize i = 0; i < MIN(one->point_count, other->point_count); i++) {
        if (ones[i].code != others[i].code)
            return MIN(ones[i].code, others[i].code);
        Text spelling = DICTIONARY_TEXT(dictionary, ones[i].code);
        parsed_column_append_canonical(g_string_truncate(a, 0), one, spelling);
        parsed_column_append_canonical(g_string_truncate(b, 0), other, spelling);
        if (!g_string_equal(a, b))
            return ones[i].code;
    }
    return NULL_CODE;
}

/* Returns the convention that other evidence favours, if any. */
static ValueFormat break_tie(Verdict *verdict, const Evidence *evidence, bool is_number,
                             Text example)
{
    ValueFormat first = is_number ? VALUE_FORMAT_POINT : VALUE_FORMAT_DMY;
    ValueFormat siblings = is_number ? evidence->siblings.mark : evidence->siblings.order;
    verdict->was_open = true;
    if (siblings == VALUE_FORMAT_COMMA && !evidence->doubts_point)
        verdict->notice = g_strdup_printf(
            "was read with a decimal comma like the other columns, though %.*s could "
            "have a decimal point. If so, add --decimal-mark point.",
            (int)example.length, example.bytes);
    if (siblings)
        return siblings;
    if (evidence->previous == first || evidence->previous == first + 1) {
        const char *option = is_number ? "--decimal-mark" : "--date-order";
        ValueFormat other = evidence->previous == first ? first + 1 : first;
        if (evidence->previous_source)
            verdict->notice = g_strdup_printf(
                "was read as %s %s like the earlier load from %s, though %.*s could be read "
                "either way. If that is wrong, add %s %s.",
                option, VALUE_FORMAT_NAMES[evidence->previous], evidence->previous_source,
                (int)example.length, example.bytes, option, VALUE_FORMAT_NAMES[other]);
        return evidence->previous;
    }
    if (!is_number) {
        verdict->notice =
            g_strdup_printf("stays text, since %.*s could be day-first or month-first. "
                            "Add --date-order dmy or --date-order mdy.",
                            (int)example.length, example.bytes);
        return VALUE_FORMAT_NONE;
    }
    if (evidence->doubts_point || evidence->has_comma_elsewhere ||
        memchr(example.bytes, ',', example.length))
        verdict->notice = g_strdup_printf(
            "was read with a decimal point, though %.*s could have a decimal comma. "
            "If so, add --decimal-mark comma.",
            (int)example.length, example.bytes);
    return VALUE_FORMAT_POINT;
}

/* Reads numbers or dates under both of their conventions, and keeps the better reading. */
static ParsedColumn *read_either_way(Verdict *verdict, ParseSpec spec, guint64 max_misfits,
                                     const Evidence *evidence)
{
    bool is_number = type_is_number(spec.widest);
    spec.convention = is_number ? evidence->pinned.mark : evidence->pinned.order;
    if (spec.convention)
        return read_in_one_unit(spec, max_misfits);

    spec.convention = is_number ? VALUE_FORMAT_POINT : VALUE_FORMAT_DMY;
    g_autoptr(ParsedColumn) first = read_in_one_unit(spec, max_misfits);
    if (first && !first->misfit_rows && !depends_on_value_format(first))
        return g_steal_pointer(&first);
    spec.convention++;
    g_autoptr(ParsedColumn) second =
        read_in_one_unit(spec, first ? first->misfit_rows : max_misfits);
    if (!first || !second || second->misfit_rows < first->misfit_rows)
        return second ? g_steal_pointer(&second) : g_steal_pointer(&first);

    guint32 example = find_disagreement(first, second);
    ValueFormat choice =
        example ? break_tie(verdict, evidence, is_number, DICTIONARY_TEXT(spec.dictionary, example))
                : first->spec.convention;
    if (!choice)
        return NULL;
    return choice == spec.convention ? g_steal_pointer(&second) : g_steal_pointer(&first);
}

/* Letters are booleans only as a clean pair: F alone, or beside a few M, is a category. */
static bool is_clean_pair(const ParsedColumn *reading)
{
    const SortEntry *points = reading->points.data;
    guint truths = 0;
    for (gsize i = 0; i < reading->point_count; i++)
        truths |= 1U << points[i].key;
    return truths == 3 && !reading->misfit_rows &&
           (reading->traits == BOOLEAN_T_F || reading->traits == BOOLEAN_Y_N);
}

static bool is_convincing(const ParsedColumn *reading, const Evidence *evidence)
{
    if (!reading->fit_rows ||
        reading->misfit_rows * ROWS_PER_MISFIT > reading->fit_rows + reading->misfit_rows)
        return false;
    if (reading->type != TYPE_BOOLEAN || (evidence->was_boolean && !reading->misfit_rows))
        return true;
    if (!(reading->traits & BOOLEAN_WORD))
        return is_clean_pair(reading);
    /* And a column that says nothing but NO is Norway's. */
    const SortEntry *only = reading->point_count == 1 ? reading->points.data : NULL;
    return !only ||
           !text_equal(DICTIONARY_TEXT(reading->spec.dictionary, only->code), text_of("NO"));
}

static void judge_code(Verdict *verdict, const Evidence *evidence)
{
    bool is_padded = verdict->reading->traits & NUMBER_IS_CODE;
    if (!is_padded && evidence->previous != VALUE_FORMAT_CODE)
        return;
    verdict_clear(verdict);
    verdict->convention = VALUE_FORMAT_CODE;
    if (!is_padded)
        verdict->notice = g_strdup("stays text, since it held zero-padded codes in an earlier "
                                   "load. If it holds numbers, pin its type with --type.");
}

static Verdict try_type(ParseSpec spec, guint64 max_misfits, const Evidence *evidence)
{
    Verdict verdict = {0};
    bool has_value_formats =
        type_is_number(spec.widest) || (type_is_temporal(spec.widest) && spec.widest != TYPE_TIME);
    verdict.reading = has_value_formats ? read_either_way(&verdict, spec, max_misfits, evidence)
                                        : parsed_column_new(spec, max_misfits);
    const ParsedColumn *reading = verdict.reading;
    if (!reading)
        return verdict;
    if (!spec.is_pinned && !is_convincing(reading, evidence)) {
        verdict_clear(&verdict);
        return verdict;
    }
    if (depends_on_value_format(reading))
        verdict.convention = reading->spec.convention;
    if (type_is_temporal(reading->type) && reading->traits & TEMPORAL_HAS_SHORT_YEAR)
        verdict.notice = g_strdup("has two-digit years, which were read as 1950 to 2049.");
    if (type_is_number(reading->type) && !spec.is_pinned)
        judge_code(&verdict, evidence);
    return verdict;
}

static Verdict read_as_settled(const Dictionary *dictionary, ParseSpec spec)
{
    spec.dictionary = dictionary;
    bool is_text = spec.widest == TYPE_TEXT || spec.widest == TYPE_EMPTY;
    return (Verdict){is_text ? NULL : parsed_column_new(spec, G_MAXUINT64),
                     .convention = spec.convention};
}

Verdict infer(const Dictionary *dictionary, guint64 row_count, const Evidence *evidence)
{
    static const ValueType families[] = {TYPE_FLOAT,   TYPE_DATETIME, TYPE_TIME,
                                         TYPE_BOOLEAN, TYPE_UUID,     TYPE_BINARY};
    ParseSpec spec = {.dictionary = dictionary, .has_placeholders = evidence->has_placeholders};
    if (evidence->settled.is_settled)
        return read_as_settled(dictionary, evidence->settled);
    if (evidence->pinned_type == TYPE_TEXT)
        return (Verdict){0};
    if (evidence->pinned_type) {
        spec.widest = evidence->pinned_type;
        spec.is_pinned = true;
        return try_type(spec, G_MAXUINT64, evidence);
    }
    guint64 max_misfits = (row_count - dictionary_count(dictionary, NULL_CODE)) / ROWS_PER_MISFIT;
    for (gsize i = 0; i < G_N_ELEMENTS(families); i++) {
        spec.widest = families[i];
        Verdict verdict = try_type(spec, max_misfits, evidence);
        if (verdict.reading || verdict.convention || verdict.was_open)
            return verdict;
    }
    return (Verdict){0};
}

ValueFormat inherit_value_format(ValueType type, ValueFormat previous)
{
    bool is_relevant =
        type == TYPE_EMPTY || (previous == VALUE_FORMAT_CODE    ? type == TYPE_TEXT
                               : previous <= VALUE_FORMAT_COMMA ? type_is_number(type)
                                                                : type_is_temporal(type));
    return is_relevant ? previous : VALUE_FORMAT_NONE;
}

void verdict_clear(Verdict *verdict)
{
    g_clear_pointer(&verdict->reading, parsed_column_free);
    g_free(verdict->notice);
    *verdict = (Verdict){0};
}
