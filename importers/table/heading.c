/* The evidence is how full a row is, and whether its cells are of the kinds that the rows below it
 * have. A header is text over typed columns. Where no column is typed, the first full row is taken
 * for the header. */
#include "heading.h"

#include "survey.h"

enum {
    MOST_DETAIL_ROWS = 24,
    LONGEST_UNIT = 16,
    EARLIEST_YEAR = 1900,
    LATEST_YEAR = 2100,
};

static const char ABOVE_TABLE[] = "above the table";

static Text cell_at(const SurveyRow *row, guint column)
{
    return column < row->record->capacity ? text_trim(cell_text(row->record->cells[column]))
                                          : text_of("");
}

static bool is_dashes(const SurveyRow *row, const SurveyRow *names)
{
    bool is_long = false;
    bool underlines = true;
    for (guint i = 0; i < row->extent; i++) {
        Text text = cell_at(row, i);
        for (gsize at = 0; at < text.length; at++)
            if (text.bytes[at] != '-')
                return false;
        is_long |= text.length > 2;
        underlines &= text.length == text_count_characters(cell_at(names, i));
    }
    return row->filled == row->extent && row->extent >= names->extent && (is_long || underlines);
}

/* "#,name" and "# x,y" may be headers, and "#12,red" may be data. */
static bool is_comment(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    Text first = cell_text(row->record->cells[0]);
    bool has_next = index + 1 < survey->count;
    if (row->record->cells[0].is_literal || !has_next ||
        !(text_take(&first, "#") || text_take(&first, "//") || text_take(&first, "```") ||
          text_take(&first, "-- ")))
        return false;
    if (row->record->count != survey->width || survey_is_header(survey, index + 1))
        return true;
    bool is_sentence = first.length && *first.bytes == ' ';
    return is_sentence && (survey->width == 1 || !survey_is_data(survey, index + 1));
}

static bool is_title(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    bool names_all_but_index = row->extent == survey->width && row->filled == row->extent - 1;
    return row->record->flaw || is_comment(survey, index) ||
           (row->filled * 2 <= survey->most_filled && !names_all_but_index &&
            !survey_is_data(survey, index));
}

static bool has_repeats(const SurveyRow *row)
{
    for (guint i = 1; i < row->extent; i++)
        if (cell_at(row, i).length && text_equal(cell_at(row, i), cell_at(row, i - 1)))
            return true;
    return false;
}

/* Like "Run at:,10:15". */
static bool has_label(const SurveyRow *row)
{
    Text first = cell_at(row, 0);
    return text_take_last(&first, ":");
}

/* Whether the rows from `start` are export details or group names above a header at `index`. */
static bool are_details(const Survey *survey, guint start, guint index)
{
    const SurveyRow *header = &survey->rows[index];
    bool are_slighter = true;
    bool are_narrower = true;
    guint data_rows = 0;
    for (guint i = start; i < index; i++) {
        const SurveyRow *row = &survey->rows[i];
        bool is_label = has_label(row);
        are_narrower &= is_label || row->extent < header->extent;
        are_slighter &= is_label || row->filled < header->filled || row->record->flaw ||
                        row->record->count != survey->width || is_comment(survey, i) ||
                        (has_repeats(row) && !has_repeats(header));
        data_rows += !is_label && row->extent == header->extent && survey_is_data(survey, i);
    }
    if (header->filled < survey->most_filled || header->typed || has_label(header))
        return false;
    if (!survey_is_header(survey, index))
        return are_narrower && header->follows_gap;
    return (are_slighter && !data_rows) || (header->follows_gap && data_rows * 2 < index - start);
}

static guint find_start(const Survey *survey)
{
    guint start = 0;
    while (start < survey->count && is_title(survey, start))
        start++;
    if (start == survey->count)
        return 0;
    for (guint i = start + 1; i < MIN(survey->count, start + MOST_DETAIL_ROWS); i++) {
        const SurveyRow *row = &survey->rows[i];
        if (row->extent == survey->width && is_dashes(row, row - 1) &&
            (i == start + 1 || survey_is_header(survey, i - 1)))
            return i - 1;
        if (are_details(survey, start, i))
            return i;
        if (survey_is_data(survey, i) && row->extent == survey->width && survey->width > 2)
            break;
    }
    /* With no header below them, sparse rows as wide as the table are more likely part of it. */
    while (start && survey->rows[start].typed && !survey->rows[start].follows_gap &&
           survey->rows[start - 1].record->count >= survey->width && !is_comment(survey, start - 1))
        start--;
    return start;
}

/* A crosstab's header, like "country,2019,2020", has the types of its data. */
static bool counts_years(const SurveyRow *row)
{
    guint64 previous = 0;
    guint years = 0;
    for (guint i = 0; i < row->extent; i++) {
        g_autofree char *text = g_strndup(cell_at(row, i).bytes, cell_at(row, i).length);
        guint64 year = 0;
        if (!g_ascii_string_to_unsigned(text, 10, EARLIEST_YEAR, LATEST_YEAR, &year, NULL))
            continue;
        if (previous && year != previous + 1 && year != previous - 1)
            return false;
        previous = year;
        years++;
    }
    return years >= 2 && years == row->typed;
}

static bool looks_like_unit(Text text)
{
    static const char *const units[] = {
        "%",  "$",  "€",    "£",   "eur", "usd", "gbp",  "chf",   "kg",   "g",     "mg",
        "t",  "lb", "lbs",  "m",   "km",  "cm",  "mm",   "mi",    "ft",   "in",    "l",
        "ml", "s",  "ms",   "sec", "min", "h",   "days", "years", "pcs",  "units", "count",
        "°C", "°F", "degC", "K",   "hPa", "kPa", "bar",  "m/s",   "km/h", "mph",   "V",
        "A",  "W",  "kW",   "kWh", "Hz",  "ppm", "m2",   "m²",    "m3",   "m³",    NULL};
    return (text.length <= LONGEST_UNIT && text_find(text, units) >= 0) ||
           (text_take(&text, "(") && text_take_last(&text, ")")) ||
           (text_take(&text, "[") && text_take_last(&text, "]"));
}

/* A row of units for columns that have none. */
static bool is_unitless(const SurveyRow *row)
{
    for (guint i = 0; i < row->extent; i++)
        if (cell_at(row, i).length && !text_equal(cell_at(row, i), text_of("-")))
            return false;
    return true;
}

/* One word over one typed column may as well be a misfit, so that takes more evidence. */
static bool is_second_header(const Survey *survey, guint index)
{
    const SurveyRow *row = &survey->rows[index];
    if (row->typed || row->record->flaw)
        return false;
    if (survey->width > 1 && is_unitless(row))
        return true;
    guint labels = 0;
    bool has_unit = false;
    bool is_one_word = true;
    Text word = {0};
    for (guint column = 0; column < row->extent; column++) {
        Text text = cell_at(row, column);
        if (!survey_labels_column(survey, index, column))
            continue;
        for (guint below = index + 1; below < survey->count; below++)
            if (text_equal(text, cell_at(&survey->rows[below], column)))
                return false;
        is_one_word &= !labels++ || text_equal(text, word);
        has_unit |= looks_like_unit(text);
        word = text;
    }
    return has_unit || (labels >= 2 && !is_one_word && *word.bytes != '#');
}

/* Under a group's name, which spans the empty cells after it, the second row names the parts. */
static void join_names(Cell *names, guint width, const SurveyRow *second, Batch *owner)
{
    Text group = text_of("");
    for (guint i = 0; i < width; i++) {
        bool is_named = text_trim(cell_text(names[i])).length;
        bool spans = i + 1 < width && !names[i + 1].length && cell_at(second, i + 1).length;
        if (is_named)
            group = spans ? text_trim(cell_text(names[i])) : text_of("");
        Text part = cell_at(second, i);
        if (!part.length || (is_named && !spans))
            continue;
        g_autoptr(GString) name = g_string_append_c(text_copy(group), ' ');
        g_string_append_len(name, part.bytes, (gssize)part.length);
        names[i] = batch_copy(owner, (Text){name->str, name->len}, false);
    }
}

/* The first row says how wide the table is, but for a delimiter that ends every line. */
static void measure_width(Heading *heading, const Survey *survey, guint start, bool is_sparse)
{
    const SurveyRow *first = &survey->rows[start];
    guint extent = 0;
    guint ending_in_gap = 0;
    for (guint i = start; i < survey->count; i++) {
        const SurveyRow *row = &survey->rows[i];
        if (is_sparse || row->record->count <= first->record->count)
            extent = MAX(extent, row->extent);
        ending_in_gap +=
            row->record->count > first->record->count && row->extent <= first->record->count;
    }
    heading->width = heading->header || is_sparse ? first->record->count : survey->width;
    if (is_sparse && extent > heading->width)
        heading->width = extent;
    if (extent < heading->width &&
        (heading->header ||
         (!is_sparse && extent + 1 == heading->width && survey->count - start > 1))) {
        heading->width = extent;
        heading->has_trailing_gap = true;
    }
    heading->has_trailing_gap |=
        is_sparse || ending_in_gap * 2 >= MAX(survey->count - start - 1, 1);
}

static bool quotes_every_field(const Survey *survey, guint start, guint width)
{
    for (guint i = start; i < survey->count; i++) {
        const Record *record = survey->rows[i].record;
        for (guint column = 0;
             !record->flaw && !record->aside && column < MIN(record->capacity, width); column++)
            if (!record->cells[column].is_literal)
                return false;
    }
    return true;
}

static void take_header(Heading *heading, const Survey *survey, guint start, int stated_rows)
{
    heading->header = record_copy(survey->rows[start].record);
    heading->header_rows = 1;
    for (guint i = start + 1; i < survey->count; i++) {
        bool is_rule = i == start + 1 && is_dashes(&survey->rows[i], &survey->rows[start]);
        bool is_header = stated_rows == UNSTATED ? i == start + 1 && is_second_header(survey, i)
                                                 : (int)heading->header_rows < stated_rows;
        if (!is_rule && !is_header)
            break;
        survey->rows[i].record->aside = is_rule ? "dashes under the header" : "a second header row";
        heading->has_dashes |= is_rule;
        heading->header_rows += !is_rule;
    }
}

bool heading_find(Heading *heading, GPtrArray *records, const RecordReader *reader,
                  const ReadOptions *options, Batch *owner, GError **error)
{
    g_auto(Survey) survey;
    survey_init(&survey, records, reader->is_sparse);
    if (!survey.count) {
        g_set_error_literal(error, ASSAY_ERROR, ASSAY_ERROR_NO_TABLE,
                            options->skipped_lines > 0 || options->footer_lines > 0
                                ? "has nothing left after --skip and --footer."
                                : "is empty: it has no header and no rows.");
        return false;
    }
    guint start = options->skipped_lines == UNSTATED ? find_start(&survey) : 0;
    const SurveyRow *first = &survey.rows[start];
    bool has_header = options->header_rows == UNSTATED
                          ? !survey_is_data(&survey, start) || counts_years(first)
                          : options->header_rows > 0;
    if (has_header && first->record->flaw)
        return fail(error, "line %" G_GUINT64_FORMAT ": the header %s.", first->record->line,
                    first->record->flaw);

    *heading = (Heading){.first_line = first->record->line};
    for (guint i = 0; i < start; i++)
        if (has_header || !survey.rows[i].record->flaw)
            survey.rows[i].record->aside = ABOVE_TABLE;
    if (has_header)
        take_header(heading, &survey, start, options->header_rows);
    measure_width(heading, &survey, start, reader->is_sparse);
    if (heading->width > MOST_COLUMNS || first->record->count > MOST_COLUMNS + 1)
        return fail(error, "has %s columns, and the limit is %s.", COUNT_TEXT(first->record->count),
                    COUNT_TEXT(MOST_COLUMNS));
    heading->quotes_everything = quotes_every_field(&survey, start, heading->width);

    heading->names = g_new0(Cell, heading->width);
    for (guint i = 0; has_header && i < MIN(heading->width, first->record->capacity); i++)
        heading->names[i] = first->record->cells[i];
    if (heading->header_rows > 1 && !heading->has_dashes)
        join_names(heading->names, heading->width, first + 1, owner);
    return true;
}
