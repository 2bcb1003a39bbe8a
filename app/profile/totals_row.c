#include "totals_row.h"

#include "values/decimal.h"

#include <math.h>

typedef struct {
    gsize first_row;
    char mark;
    DecimalSum sum;
    bool has_other_mark; /* so that the sum leaves numbers out */
} Addition;

static void add_run(void *context, const Dictionary *dictionary, const Codes *codes,
                    gsize first_row)
{
    Addition *addition = context;
    g_autofree guint32 *rows = g_new0(guint32, dictionary->size);
    codes_count_rows(codes, addition->first_row - MIN(first_row, addition->first_row), rows);
    for (gsize code = 1; code < dictionary->size; code++) {
        Text text = DICTIONARY_TEXT(dictionary, code);
        Number number;
        if (rows[code] && number_parse(text, addition->mark, &number))
            decimal_sum_add(&addition->sum, &number, rows[code]);
        else if (rows[code] && number_parse(text, addition->mark == '.' ? ',' : '.', &number))
            addition->has_other_mark = true;
    }
}

static bool is_sum_under(DictionaryBuilder *builder, gsize first_row, Text total, char mark)
{
    Number claimed;
    if (!number_parse(total, mark, &claimed))
        return false;
    Addition addition = {first_row, .mark = mark};
    decimal_sum_add(&addition.sum, &claimed, -1);
    dictionary_builder_visit(builder, add_run, &addition);
    /* A total may be rounded to its last place, or have been summed in doubles. */
    int last_place =
        claimed.traits & NUMBER_HAS_MARK
            ? MAX(claimed.exponent, number_magnitude(&claimed) - NUMBER_DOUBLE_DIGITS + 2)
            : claimed.exponent;
    g_autofree char *miss = decimal_sum_finish(&addition.sum, -last_place);
    return !addition.has_other_mark && fabs(g_ascii_strtod(miss, NULL)) <= 0.5;
}

bool total_is_sum(DictionaryBuilder *builder, gsize first_row, Text total)
{
    return is_sum_under(builder, first_row, total, '.') ||
           is_sum_under(builder, first_row, total, ',');
}
