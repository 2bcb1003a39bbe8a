/* Two steps. Rows that give themselves away are passed over: comments, and those with few cells.
 * Then the rows after them are searched for a better header, which would show them to be details
 * too. Where the evidence is even, a row stays in the table. */
#include "preamble.h"

enum {
    MAX_DETAIL_ROWS = 24
};

static bool is_spaced(const SurveyRow *row)
{
    const Record *record = row->record;
    return record->capacity > 1 && record->cells[1].length && *record->cells[1].text == ' ';
}

/* Like "Sales, first quarter", above rows that have no space after their delimiter. */
static bool is_prose(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    if (!is_spaced(row) || index + 1 == survey->count)
        return false;
    const SurveyRow *next = row + 1;
    return !is_spaced(next) && !next->typed && next->filled >= row->filled;
}

/* "#,name" and "# x,y" may be headers, and "#12,red" may be data. */
static bool is_comment(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    Text first = cell_text(row->record->cells[0]);
    if (row->record->cells[0].is_literal || index + 1 == survey->count ||
        !(text_take(&first, "#") || text_take(&first, "//") || text_take(&first, "```") ||
          text_take(&first, "-- ")))
        return false;
    if (row->record->count != survey->width || survey_is_header(survey, index + 1))
        return true;
    return text_take(&first, " ") &&
           (survey->width == 1 || is_spaced(row) || row->typed || is_comment(survey, index + 1));
}

/* Like "Run at:,10:15", or the record that opens a mainframe's file. */
static bool is_detail(const Survey *survey, guint index)
{
    static const char *const record_types[] = {"H", "HDR", "HEAD", "HEADER", NULL};
    const SurveyRow *row = &survey->rows[index];
    Text label = survey_cell(row, 0);
    Text value = survey_cell(row, 1);
    if (text_take_last(&label, ":"))
        return !text_take_last(&value, ":") && !survey_is_data(survey, index + 1);
    return row->record->count != survey->width && row->typed && text_find(label, record_types) >= 0;
}

static bool is_title(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    if (row->record->flaw || is_comment(survey, index) || is_prose(survey, index) ||
        (index + 1 < survey->count && is_detail(survey, index)))
        return true;
    bool names_all_but_index = row->extent == survey->width && row->filled == row->extent - 1;
    return row->filled * 2 <= survey->most_filled && row->filled < MAX(survey->usual_filled, 2) &&
           !names_all_but_index && !survey_is_data(survey, index);
}

static bool has_repeats(const SurveyRow *row)
{
    for (guint i = 1; i < row->extent; i++)
        if (survey_cell(row, i).length && text_equal(survey_cell(row, i), survey_cell(row, i - 1)))
            return true;
    return false;
}

/* Whether a row makes a worse header than a later one. */
static bool is_slighter(const Survey *survey, guint index, const SurveyRow *header)
{
    const SurveyRow *row = &survey->rows[index];
    return row->filled < header->filled || row->record->count != survey->width || row->typed ||
           is_title(survey, index) || (has_repeats(row) && !has_repeats(header));
}

/* Whether the rows from `start` are export details or group names above a header at `index`. */
static bool are_details(const Survey *survey, guint start, guint index)
{
    const SurveyRow *header = &survey->rows[index];
    if (header->filled < survey->most_filled || header->typed || is_title(survey, index))
        return false;
    bool are_slighter = true;
    bool are_narrower = true;
    guint data_rows = 0;
    for (guint i = start; i < index; i++) {
        const SurveyRow *row = &survey->rows[i];
        are_narrower &= row->extent < header->extent;
        are_slighter &= is_slighter(survey, i, header);
        data_rows += row->extent == header->extent && survey_is_data(survey, i);
    }
    if (!survey_is_header(survey, index))
        return are_narrower && header->follows_gap;
    return (are_slighter && !data_rows) || (header->follows_gap && data_rows * 2 < index - start);
}

guint preamble_find_end(const Survey *survey)
{
    const SurveyRow *rows = survey->rows;
    guint start = 0;
    while (start < survey->count && is_title(survey, start))
        start++;
    if (start == survey->count)
        return 0;
    for (guint i = MAX(start, 1); i < MIN(survey->count, start + MAX_DETAIL_ROWS); i++) {
        if (rows[i].extent == survey->width && !rows[i].follows_gap &&
            survey_is_dashes(&rows[i], &rows[i - 1]) &&
            (i <= start + 1 || survey_is_header(survey, i - 1)))
            return i - 1;
        if (i > start && are_details(survey, start, i))
            return i;
        if (i > start && survey_is_data(survey, i) && rows[i].extent == survey->width &&
            survey->width > 2)
            break;
    }
    /* With no header below them, sparse rows as wide as the table are more likely part of it. */
    while (start && rows[start].typed && !rows[start].follows_gap &&
           rows[start - 1].record->count >= survey->width && !is_comment(survey, start - 1) &&
           !is_detail(survey, start - 1))
        start--;
    return start;
}
