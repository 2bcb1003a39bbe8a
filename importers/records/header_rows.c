#include "header_rows.h"

enum {
    EARLIEST_YEAR = 1900,
    LATEST_YEAR = 2100,
};

/* Gives -1 for a cell that is not a small whole number. */
static int count_in(const SurveyRow *row, guint column)
{
    Text text = survey_cell(row, column);
    g_autofree char *digits = g_strndup(text.bytes, MIN(text.length, strlen("99999")));
    gint64 value = -1;
    g_ascii_string_to_signed(digits, 10, 0, LATEST_YEAR, &value, NULL);
    return (int)value;
}

/* From 1000 to 9999, among which a year would not stand out. */
static bool is_year_sized(Text text)
{
    gsize digits = 0;
    while (digits < text.length && is_digit(text.bytes[digits]))
        digits++;
    return digits == strlen("2020") && digits == text.length;
}

/* A crosstab's header, like "country,2019,2020", has the types of its data. */
static bool names_years(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    guint years = 0;
    guint years_below = 0;
    guint others_below = 0;
    bool are_consecutive = true;
    for (guint column = 0, previous = 0; column < row->extent; column++) {
        int year = count_in(row, column);
        if (year < EARLIEST_YEAR)
            continue;
        are_consecutive &= !years++ || ABS(year - (int)previous) == 1;
        previous = (guint)year;
        for (guint below = index + 1; below < survey->count; below++) {
            years_below += is_year_sized(survey_cell(&survey->rows[below], column));
            others_below += count_in(&survey->rows[below], column) < EARLIEST_YEAR;
        }
    }
    bool stands_out = survey->count > index + 1 && !years_below;
    return years && years == row->typed &&
           ((years >= 2 && are_consecutive && (others_below || !years_below)) || stands_out);
}

/* What pandas writes for columns without names: ",0,1,2". */
static bool names_positions(const SurveyRow *row)
{
    for (guint column = 1; column < row->extent; column++)
        if (count_in(row, column) != (int)column - 1)
            return false;
    return row->extent > 2 && !survey_cell(row, 0).length;
}

bool header_rows_is_first(const Survey *survey, guint index)
{
    return !survey_is_data(survey, index) || names_years(survey, index) ||
           names_positions(&survey->rows[index]);
}

/* A lone letter is as likely a size or a grade, and counts only in brackets. */
static bool looks_like_unit(Text text)
{
    static const char *const units[] = {
        "%",     "$",   "€",     "£",     "eur", "usd", "gbp",  "chf", "kg",  "mg",  "lb",
        "lbs",   "km",  "cm",    "mm",    "mi",  "ft",  "ml",   "ms",  "sec", "min", "days",
        "years", "pcs", "units", "count", "°C",  "°F",  "degC", "hPa", "kPa", "bar", "m/s",
        "km/h",  "mph", "kW",    "kWh",   "Hz",  "ppm", "m2",   "m²",  "m3",  "m³",  NULL};
    return text_find(text, units) >= 0 || (text_take(&text, "(") && text_take_last(&text, ")")) ||
           (text_take(&text, "[") && text_take_last(&text, "]"));
}

/* A row of units for columns that have none. */
static bool is_unitless(const SurveyRow *row)
{
    for (guint i = 0; i < row->extent; i++)
        if (survey_cell(row, i).length && !text_equal(survey_cell(row, i), text_of("-")))
            return false;
    return true;
}

bool header_rows_is_second(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    if (row->typed || row->record->flaw)
        return false;
    if (survey->width > 1 && is_unitless(row) && index + 1 < survey->count && row[1].typed)
        return true;
    guint labels = 0;
    bool has_unit = false;
    bool is_one_word = true;
    Text word = {0};
    for (guint column = 0; column < row->extent; column++) {
        if (!survey_labels_column(survey, index, column))
            continue;
        Text text = survey_cell(row, column);
        for (guint below = index + 1; below < survey->count; below++)
            if (text_equal(text, survey_cell(&survey->rows[below], column)))
                return false;
        is_one_word &= !labels++ || text_equal(text, word);
        has_unit |= looks_like_unit(text);
        word = text;
    }
    /* One word over one typed column may as well be a misfit, unless it stands alone. */
    bool has_only_labels = labels == row->filled && labels < survey->width;
    return has_unit || has_only_labels || (labels >= 2 && !is_one_word);
}
