#include "cell_match.h"

#include "values/decimal.h"

#include <math.h>

/* A column that is text on either side can only be compared as spelled. */
static bool is_typed(const ColumnPair *pair)
{
    return pair->attempts[SIDE_OLD].widest != TYPE_TEXT &&
           pair->attempts[SIDE_NEW].widest != TYPE_TEXT;
}

bool pair_reads_alike(const ColumnPair *pair)
{
    return (pair->attempts[SIDE_OLD].convention == VALUE_FORMAT_COMMA) ==
               (pair->attempts[SIDE_NEW].convention == VALUE_FORMAT_COMMA) &&
           (pair->attempts[SIDE_OLD].convention == VALUE_FORMAT_MDY) ==
               (pair->attempts[SIDE_NEW].convention == VALUE_FORMAT_MDY);
}

static inline bool is_plain_integer(Text text)
{
    gsize digits = 0;
    while (digits < text.length && is_digit(text.bytes[digits]))
        digits++;
    return digits && digits == text.length && *text.bytes != '0';
}

Text cell_common_form(const RowDiff *diff, guint column, int side, Cell cell, GString *room)
{
    const ParseSpec *spec = &diff->columns[column].attempts[side];
    Text text = {cell.text, cell.length};
    if (!cell.text || (type_is_number(spec->widest) && is_plain_integer(text)))
        return text;
    const ColumnPair *pair = &diff->columns[column];
    if (is_typed(pair)) {
        if (parse_spec_append_common_form(g_string_truncate(room, 0), spec, text))
            return pair->comparison == COMPARE_TEXT ? text : text_of_string(room);
        if (parse_spec_takes_for_null(spec, text))
            return (Text){0};
    }
    if (!(pair->comparison & COMPARE_LOOSELY))
        return text;
    comparison_append_form(g_string_truncate(room, 0), pair->comparison, text);
    return text_of_string(room);
}

static bool is_within_tolerance(const RowDiff *diff, Text old, Text new)
{
    g_autofree char *a = decimal_from_text(old);
    g_autofree char *b = decimal_from_text(new);
    if (!a || !b)
        return false;
    g_autofree char *gap = decimal_mix(a, 1, b, -1, 0);
    g_autofree char *allowed =
        decimal_multiply(diff->is_tolerance_relative ? a + (*a == '-') : "1", diff->tolerance);
    return decimal_compare(gap + (*gap == '-'), allowed) <= 0;
}

static double magnitude_of(Text form)
{
    g_autofree char *text = g_strndup(form.bytes, form.length);
    double number = g_ascii_strtod(text, NULL);
    return isnan(number) ? 0 : number;
}

int cell_compare_forms(const RowDiff *diff, guint column, Text a, Text b)
{
    if (!a.bytes || !b.bytes)
        return !!a.bytes - !!b.bytes;
    int order = text_compare(a, b);
    if (!order || !type_is_number(diff->columns[column].attempts[SIDE_OLD].widest))
        return order;
    double lead = magnitude_of(a) - magnitude_of(b);
    return lead > 0 ? 1 : (lead < 0 ? -1 : order);
}

static inline bool forms_equal(Text a, Text b)
{
    return a.bytes && b.bytes ? text_equal(a, b) : a.bytes == b.bytes;
}

bool cells_match(const RowDiff *diff, guint column, Cell old, Cell new, GString *const *rooms)
{
    const ColumnPair *pair = &diff->columns[column];
    if (forms_equal((Text){old.text, old.length}, (Text){new.text, new.length}) &&
        pair_reads_alike(pair))
        return true;
    Text a = cell_common_form(diff, column, SIDE_OLD, old, rooms[SIDE_OLD]);
    Text b = cell_common_form(diff, column, SIDE_NEW, new, rooms[SIDE_NEW]);
    return forms_equal(a, b) ||
           (diff->tolerance && a.bytes && b.bytes &&
            type_is_number(pair->attempts[SIDE_OLD].widest) &&
            type_is_number(pair->attempts[SIDE_NEW].widest) && is_within_tolerance(diff, a, b));
}
