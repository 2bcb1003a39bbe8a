/* A row without a label may be data that has lost its other cells. So it must lack a cell that all
 * rows before it have, and its sum must be unlikely to agree by chance: each significant digit
 * counts against chance, and so does each addend that takes the sum further from zero. */
#include "totals.h"

#include "trailer.h"
#include "values/literal.h"
#include "values/number.h"

enum {
    MIN_ADDENDS = 2,
    ENOUGH_EVIDENCE = 6,
};

static const char LABELS[] =
    "^(grand |overall |sub-?)?(totals?|sum(?! \\w)|(end|zwischen)?summe|(end|teil)?ergebnis|"
    "gesamt(summe|ergebnis|betrag)?|insgesamt|(eind)?totaal|totale|totalt|totalsum(ma)?|hovedtotal|"
    "i alt|(kaikki )?yhteensä|somme|somma|suma|summa|soma|razem|ogółem|łącznie|celkem|"
    "(celkový )?součet|összesen|(vég)?összeg|(genel )?toplam|(общий )?итого?|всего|"
    "合计|合計|总计|總計|総計|汇总|集計|총?합계)($|[\\s:(])";

static Text text_at(const Record *record, guint column)
{
    return column < record->capacity ? text_trim(cell_text(record->cells[column])) : text_of("");
}

static bool is_number(Text text)
{
    return type_is_number(type_of_value(text));
}

static bool has_numbers_after_label(const Record *row)
{
    bool has_label = false;
    for (guint i = 0; i < row->capacity; i++) {
        Text text = text_at(row, i);
        if (!has_label && type_of_value(text) != TYPE_EMPTY &&
            !(has_label = line_matches(LABELS, text)))
            return false;
        if (is_number(text))
            return true;
    }
    return false;
}

/* From the first digit that is not 0 to the last. */
static int count_significant_digits(Text number)
{
    int seen = 0;
    int significant = 0;
    for (gsize i = 0; i < number.length; i++) {
        char byte = number.bytes[i];
        seen += is_digit(byte) && (seen || byte != '0');
        significant = is_digit(byte) && byte != '0' ? seen : significant;
    }
    return significant;
}

/* 0 if the number cannot be told from a value of the column. */
static int weigh_sum(const GPtrArray *rows, guint column, Text total)
{
    int addends = 0;
    int balance = 0;
    for (guint i = 0; i < rows->len; i++) {
        Text text = text_at(rows->pdata[i], column);
        Number number;
        if (count_significant_digits(text) &&
            (number_parse(text, '.', &number) || number_parse(text, ',', &number))) {
            addends++;
            balance += number.is_negative ? -1 : 1;
        }
    }
    int digits = count_significant_digits(total);
    return digits && addends >= MIN_ADDENDS ? digits + MAX(ABS(balance), MIN_ADDENDS) : 0;
}

static bool is_always_filled(const GPtrArray *rows, guint column)
{
    for (guint i = 0; i < rows->len; i++)
        if (!text_at(rows->pdata[i], column).length)
            return false;
    return true;
}

static Totals judge_bare_row(const GPtrArray *rows, const Record *last, guint width)
{
    bool has_unusual_gap = false;
    for (guint i = 0; i < width; i++) {
        Text text = text_at(last, i);
        if (text.length && !is_number(text))
            return (Totals){0};
        has_unusual_gap = has_unusual_gap || (!text.length && is_always_filled(rows, i));
    }
    int evidence = 0;
    for (guint i = 0; has_unusual_gap && evidence < ENOUGH_EVIDENCE && i < width; i++) {
        int weight = weigh_sum(rows, i, text_at(last, i));
        evidence = MAX(evidence, weight);
    }
    return (Totals){evidence ? last : NULL,
                    evidence < ENOUGH_EVIDENCE ? TOTALS_AMBIGUOUS : TOTALS_BARE};
}

Totals totals_find(const GPtrArray *records, guint width, guint64 header_line)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        if (!record->aside && record->line > header_line && record_count_filled(record))
            g_ptr_array_add(rows, record);
    }
    const Record *last = rows->len ? g_ptr_array_steal_index(rows, rows->len - 1) : NULL;
    if (!last || last->flaw || record_count_filled(last) > width)
        return (Totals){0};
    if (has_numbers_after_label(last))
        return (Totals){last, TOTALS_LABELLED};
    bool may_be_cut_off = last->is_unended && last->count < width;
    return may_be_cut_off || last->has_surplus_text ? (Totals){0}
                                                    : judge_bare_row(rows, last, width);
}
