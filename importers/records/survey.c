#include "survey.h"

#include "values/literal.h"

enum {
    ROWS_PER_LONE_VOTE = 4,
    MIN_PHONE_DIGITS = 7,
};

static ValueType kind_of(Text text)
{
    ValueType type = type_of_value(text);
    if (type_is_number(type))
        return TYPE_FLOAT;
    return type == TYPE_DATE ? TYPE_DATETIME : type;
}

static SurveyRow survey_row(Record *record, bool follows_gap)
{
    SurveyRow row = {record, .follows_gap = follows_gap, .kinds = g_malloc0(record->capacity)};
    for (guint i = 0; i < record->capacity; i++) {
        Text text = text_trim(cell_text(record->cells[i]));
        if (!text.length)
            continue;
        row.kinds[i] = kind_of(text);
        row.filled++;
        row.extent = i + 1;
        row.typed += row.kinds[i] != TYPE_TEXT && row.kinds[i] != TYPE_EMPTY;
    }
    return row;
}

static int compare_counts(const void *a, const void *b)
{
    return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

guint commonest_count(GArray *counts, guint *occurrences)
{
    g_array_sort(counts, compare_counts);
    guint commonest = 0;
    *occurrences = 0;
    for (guint i = 0, run = 0; i < counts->len; i++) {
        guint count = g_array_index(counts, guint, i);
        run = i && count == g_array_index(counts, guint, i - 1) ? run + 1 : 1;
        if (run >= *occurrences) {
            *occurrences = run;
            commonest = count;
        }
    }
    return commonest;
}

void survey_init(Survey *survey, GPtrArray *records, bool is_sparse)
{
    *survey = (Survey){.rows = g_new(SurveyRow, records->len)};
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(guint));
    bool follows_gap = false;
    guint lone_rows = 0;
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        bool is_gap = record->aside || (record->count > 1 && is_rule(record->raw)) ||
                      !record_count_filled(record);
        if (!is_gap) {
            survey->rows[survey->count++] = survey_row(record, follows_gap);
            survey->width = MAX(survey->width, record->count);
            /* Titles, comments and broken messages may outnumber the rows, so lone cells weigh
             * less. */
            if (record->count > 1 || (counts->len && ++lone_rows % ROWS_PER_LONE_VOTE == 0))
                g_array_append_val(counts, record->count);
        }
        follows_gap = is_gap;
    }
    guint occurrences = 0;
    if (!is_sparse && counts->len)
        survey->width = commonest_count(counts, &occurrences);
    g_array_set_size(counts, 0);
    for (guint i = 0; i < survey->count; i++)
        if (is_sparse || survey->rows[i].record->count == survey->width) {
            survey->most_filled = MAX(survey->most_filled, survey->rows[i].filled);
            g_array_append_val(counts, survey->rows[i].filled);
        }
    survey->usual_filled = commonest_count(counts, &occurrences);
}

void survey_clear(Survey *survey)
{
    for (guint i = 0; i < survey->count; i++)
        g_free(survey->rows[i].kinds);
    g_free(survey->rows);
}

Text survey_cell(const SurveyRow *row, guint column)
{
    return column < row->record->capacity ? text_trim(cell_text(row->record->cells[column]))
                                          : text_of("");
}

bool survey_is_dashes(const SurveyRow *row, const SurveyRow *names)
{
    bool is_long = false;
    bool underlines = true;
    for (guint i = 0; i < row->extent; i++) {
        Text text = survey_cell(row, i);
        for (gsize at = 0; at < text.length; at++)
            if (text.bytes[at] != '-')
                return false;
        is_long |= text.length > 2;
        underlines &= text.length == MAX(1, text_count_characters(survey_cell(names, i)));
    }
    return row->filled == row->extent && row->extent >= names->extent && (is_long || underlines);
}

static ValueType kind_at(const Survey *survey, guint row, guint column)
{
    return column < survey->rows[row].extent ? survey->rows[row].kinds[column] : TYPE_EMPTY;
}

/* What most of a column's cells below a row are: TYPE_TEXT if they disagree. */
static ValueType kind_below(const Survey *survey, guint row, guint column)
{
    guint votes[TYPE_TEXT + 1] = {0};
    for (guint i = row + 1; i < survey->count; i++)
        votes[kind_at(survey, i, column)]++;
    guint voters = survey->count - row - 1 - votes[TYPE_EMPTY];
    for (ValueType kind = TYPE_INTEGER; kind < TYPE_TEXT; kind++)
        if (votes[kind] && votes[kind] * 2 >= voters)
            return kind;
    return voters ? TYPE_TEXT : TYPE_EMPTY;
}

static bool goes_against_column(const Survey *survey, guint row, guint column)
{
    ValueType kind = kind_at(survey, row, column);
    ValueType below = kind == TYPE_EMPTY ? TYPE_EMPTY : kind_below(survey, row, column);
    return below != TYPE_EMPTY && below != TYPE_TEXT && below != kind;
}

bool survey_labels_column(const Survey *survey, guint row, guint column)
{
    return kind_at(survey, row, column) == TYPE_TEXT && goes_against_column(survey, row, column) &&
           !stands_in_for_value(survey_cell(&survey->rows[row], column));
}

bool survey_is_header(const Survey *survey, guint row)
{
    for (guint column = 0; column < survey->rows[row].extent; column++)
        if (survey_labels_column(survey, row, column))
            return true;
    return false;
}

/* An e-mail address or a phone number, which names no column. */
static bool is_contact(Text text)
{
    const char *at = memchr(text.bytes, '@', text.length);
    guint digits = 0;
    while (!at && text.length &&
           (is_digit(*text.bytes) || (*text.bytes && strchr("+()/-. ", *text.bytes)))) {
        digits += is_digit(*text.bytes);
        text = text_between(text.bytes + 1, text_end(text));
    }
    return at ? at > text.bytes && memchr(at, '.', (gsize)(text_end(text) - at))
              : !text.length && digits >= MIN_PHONE_DIGITS;
}

static bool has_contacts(const Survey *survey, guint row, guint column)
{
    return row + 1 < survey->count && is_contact(survey_cell(&survey->rows[row], column)) &&
           is_contact(survey_cell(&survey->rows[row + 1], column));
}

bool survey_is_data(const Survey *survey, guint row)
{
    guint fitting_kinds = 0;
    guint misfits = 0;
    for (guint column = 0; column < survey->rows[row].extent; column++) {
        ValueType kind = kind_at(survey, row, column);
        /* SQL Server's tools write these for a null and for an empty text; neither is a name. */
        Text text = survey_cell(&survey->rows[row], column);
        bool is_marker = text_equal(text, text_of("NULL")) || text_equal(text, (Text){"", 1});
        if (is_marker)
            fitting_kinds |= 1U << TYPE_EMPTY;
        else if (goes_against_column(survey, row, column))
            misfits += !stands_in_for_value(text);
        else if (kind == TYPE_TEXT
                     ? has_contacts(survey, row, column)
                     : kind != TYPE_EMPTY && kind_below(survey, row, column) != TYPE_TEXT)
            fitting_kinds |= 1U << kind;
    }
    /* No header has both a number and a date that fit, so those outweigh one misfit. */
    return fitting_kinds && misfits <= (__builtin_popcount(fitting_kinds) > 1);
}
