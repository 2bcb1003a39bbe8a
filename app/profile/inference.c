/* No spelling fits two families of types, so the first family that 95% of the rows fit is the only
 * one, and each wrong family is given up after 5% of them. Where a family has two conventions, the
 * one with fewer misfits wins, and a tie is left to other evidence. */
#include "inference.h"

enum {
    ROWS_PER_MISFIT = 20
};

static bool depends_on_convention(const Reading *reading)
{
    if (type_is_number(reading->type))
        return reading->traits & (NUMBER_HAS_MARK | NUMBER_HAS_GROUPS);
    return type_is_moment(reading->type) && reading->traits & MOMENT_ORDER_MATTERS;
}

/* Dollars and euros do not add up, so all but the commonest unit are misfits. */
static Reading *read_in_one_unit(Attempt attempt, guint64 most_misfits)
{
    g_autoptr(Reading) reading = reading_new(attempt, most_misfits);
    if (!reading || !reading->has_mixed_units)
        return g_steal_pointer(&reading);
    attempt.unit = reading->unit;
    return reading_new(attempt, most_misfits);
}

/* A spelling that the two readings take for different values, or NULL_CODE. */
static guint32 find_disagreement(const Reading *one, const Reading *other)
{
    const Point *ones = one->points.data;
    const Point *others = other->points.data;
    const Tally *tally = one->attempt.tally;
    g_autoptr(GString) a = g_string_new(NULL);
    g_autoptr(GString) b = g_string_new(NULL);
    for (gsize i = 0; i < MIN(one->point_count, other->point_count); i++) {
        if (ones[i].code != others[i].code)
            return MIN(ones[i].code, others[i].code);
        Text spelling = TALLY_TEXT(tally, ones[i].code);
        reading_append_canonical(g_string_truncate(a, 0), one, spelling);
        reading_append_canonical(g_string_truncate(b, 0), other, spelling);
        if (!g_string_equal(a, b))
            return ones[i].code;
    }
    return NULL_CODE;
}

/* Returns the convention that other evidence favours, if any. */
static Convention break_tie(Verdict *verdict, const Evidence *evidence, bool is_number,
                            Text example)
{
    Convention first = is_number ? CONVENTION_POINT : CONVENTION_DMY;
    Convention siblings = is_number ? evidence->siblings.mark : evidence->siblings.order;
    verdict->was_open = true;
    if (siblings == CONVENTION_COMMA && !evidence->doubts_point)
        verdict->notice = g_strdup_printf(
            "was read with a decimal comma like the other columns, though %.*s could "
            "have a decimal point. If so, add --decimal-mark point.",
            (int)example.length, example.bytes);
    if (siblings)
        return siblings;
    if (evidence->previous == first || evidence->previous == first + 1) {
        const char *option = is_number ? "--decimal-mark" : "--date-order";
        Convention other = evidence->previous == first ? first + 1 : first;
        if (evidence->previous_source)
            verdict->notice = g_strdup_printf(
                "was read as %s %s like the earlier load from %s, though %.*s could be read "
                "either way. If that is wrong, add %s %s.",
                option, CONVENTION_NAMES[evidence->previous], evidence->previous_source,
                (int)example.length, example.bytes, option, CONVENTION_NAMES[other]);
        return evidence->previous;
    }
    if (!is_number) {
        verdict->notice =
            g_strdup_printf("stays text, since %.*s could be day-first or month-first. "
                            "Add --date-order dmy or --date-order mdy.",
                            (int)example.length, example.bytes);
        return CONVENTION_NONE;
    }
    if (evidence->doubts_point || evidence->has_comma_elsewhere ||
        memchr(example.bytes, ',', example.length))
        verdict->notice = g_strdup_printf(
            "was read with a decimal point, though %.*s could have a decimal comma. "
            "If so, add --decimal-mark comma.",
            (int)example.length, example.bytes);
    return CONVENTION_POINT;
}

/* Reads numbers or dates under both of their conventions, and keeps the better reading. */
static Reading *read_either_way(Verdict *verdict, Attempt attempt, guint64 most_misfits,
                                const Evidence *evidence)
{
    bool is_number = type_is_number(attempt.widest);
    attempt.convention = is_number ? evidence->pinned.mark : evidence->pinned.order;
    if (attempt.convention)
        return read_in_one_unit(attempt, most_misfits);

    attempt.convention = is_number ? CONVENTION_POINT : CONVENTION_DMY;
    g_autoptr(Reading) first = read_in_one_unit(attempt, most_misfits);
    if (first && !first->misfit_rows && !depends_on_convention(first))
        return g_steal_pointer(&first);
    attempt.convention++;
    g_autoptr(Reading) second =
        read_in_one_unit(attempt, first ? first->misfit_rows : most_misfits);
    if (!first || !second || second->misfit_rows < first->misfit_rows)
        return second ? g_steal_pointer(&second) : g_steal_pointer(&first);

    guint32 example = find_disagreement(first, second);
    Convention choice =
        example ? break_tie(verdict, evidence, is_number, TALLY_TEXT(attempt.tally, example))
                : first->attempt.convention;
    if (!choice)
        return NULL;
    return choice == attempt.convention ? g_steal_pointer(&second) : g_steal_pointer(&first);
}

/* Letters are booleans only as a clean pair: F alone, or beside a few M, is a category. */
static bool is_clean_pair(const Reading *reading)
{
    const Point *points = reading->points.data;
    guint truths = 0;
    for (gsize i = 0; i < reading->point_count; i++)
        truths |= 1U << points[i].key;
    return truths == 3 && !reading->misfit_rows &&
           (reading->traits == BOOLEAN_T_F || reading->traits == BOOLEAN_Y_N);
}

static bool is_convincing(const Reading *reading, const Evidence *evidence)
{
    if (!reading->fit_rows ||
        reading->misfit_rows * ROWS_PER_MISFIT > reading->fit_rows + reading->misfit_rows)
        return false;
    if (reading->type != TYPE_BOOLEAN || (evidence->was_boolean && !reading->misfit_rows))
        return true;
    if (!(reading->traits & BOOLEAN_WORD))
        return is_clean_pair(reading);
    /* And a column that says nothing but NO is Norway's. */
    const Point *only = reading->point_count == 1 ? reading->points.data : NULL;
    return !only || !text_equal(TALLY_TEXT(reading->attempt.tally, only->code), text_of("NO"));
}

static void judge_code(Verdict *verdict, const Evidence *evidence)
{
    bool is_padded = verdict->reading->traits & NUMBER_IS_CODE;
    if (!is_padded && evidence->previous != CONVENTION_CODE)
        return;
    verdict_clear(verdict);
    verdict->convention = CONVENTION_CODE;
    if (!is_padded)
        verdict->notice = g_strdup("stays text, since it held zero-padded codes in an earlier "
                                   "load. If it holds numbers, pin its type with --type.");
}

static Verdict try_type(Attempt attempt, guint64 most_misfits, const Evidence *evidence)
{
    Verdict verdict = {0};
    bool has_conventions = type_is_number(attempt.widest) ||
                           (type_is_moment(attempt.widest) && attempt.widest != TYPE_TIME);
    verdict.reading = has_conventions ? read_either_way(&verdict, attempt, most_misfits, evidence)
                                      : reading_new(attempt, most_misfits);
    const Reading *reading = verdict.reading;
    if (!reading)
        return verdict;
    if (!attempt.is_pinned && !is_convincing(reading, evidence)) {
        verdict_clear(&verdict);
        return verdict;
    }
    if (depends_on_convention(reading))
        verdict.convention = reading->attempt.convention;
    if (type_is_moment(reading->type) && reading->traits & MOMENT_HAS_SHORT_YEAR)
        verdict.notice = g_strdup("has two-digit years, which were read as 1950 to 2049.");
    if (type_is_number(reading->type) && !attempt.is_pinned)
        judge_code(&verdict, evidence);
    return verdict;
}

static Verdict read_as_settled(const Tally *tally, Attempt attempt)
{
    attempt.tally = tally;
    bool is_text = attempt.widest == TYPE_TEXT || attempt.widest == TYPE_EMPTY;
    return (Verdict){is_text ? NULL : reading_new(attempt, G_MAXUINT64),
                     .convention = attempt.convention};
}

Verdict infer(const Tally *tally, guint64 row_count, const Evidence *evidence)
{
    static const ValueType families[] = {TYPE_FLOAT,   TYPE_DATETIME, TYPE_TIME,
                                         TYPE_BOOLEAN, TYPE_UUID,     TYPE_BINARY};
    Attempt attempt = {.tally = tally, .has_placeholders = evidence->has_placeholders};
    if (evidence->settled.is_settled)
        return read_as_settled(tally, evidence->settled);
    if (evidence->pinned_type == TYPE_TEXT)
        return (Verdict){0};
    if (evidence->pinned_type) {
        attempt.widest = evidence->pinned_type;
        attempt.is_pinned = true;
        return try_type(attempt, G_MAXUINT64, evidence);
    }
    guint64 most_misfits = (row_count - tally_count(tally, NULL_CODE)) / ROWS_PER_MISFIT;
    for (gsize i = 0; i < G_N_ELEMENTS(families); i++) {
        attempt.widest = families[i];
        Verdict verdict = try_type(attempt, most_misfits, evidence);
        if (verdict.reading || verdict.convention || verdict.was_open)
            return verdict;
    }
    return (Verdict){0};
}

Convention inherit_convention(ValueType type, Convention previous)
{
    bool is_relevant =
        type == TYPE_EMPTY || (previous == CONVENTION_CODE    ? type == TYPE_TEXT
                               : previous <= CONVENTION_COMMA ? type_is_number(type)
                                                              : type_is_moment(type));
    return is_relevant ? previous : CONVENTION_NONE;
}

void verdict_clear(Verdict *verdict)
{
    g_clear_pointer(&verdict->reading, reading_free);
    g_free(verdict->notice);
    *verdict = (Verdict){0};
}
