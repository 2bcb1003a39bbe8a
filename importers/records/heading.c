#include "heading.h"

#include "header_rows.h"
#include "preamble.h"

static const char ABOVE_TABLE[] = "above the table";

/* Under a group's name, which spans the empty cells after it, the second row names the parts. */
static void join_names(Cell *names, guint width, const SurveyRow *second, Batch *owner)
{
    Text group = text_of("");
    for (guint i = 0; i < width; i++) {
        bool is_named = text_trim(cell_text(names[i])).length;
        bool spans = i + 1 < width && !names[i + 1].length && survey_cell(second, i + 1).length;
        if (is_named)
            group = spans ? text_trim(cell_text(names[i])) : text_of("");
        Text part = survey_cell(second, i);
        if (!part.length || (is_named && !spans))
            continue;
        g_autoptr(GString) name = g_string_append_c(text_copy(group), ' ');
        g_string_append_len(name, part.bytes, (gssize)part.length);
        names[i] = batch_copy(owner, (Text){name->str, name->len}, false);
    }
}

/* R leaves out the name of its first column, the rows' names, and quotes both. */
static bool lacks_first_name(const Survey *survey, guint start)
{
    const Record *header = survey->rows[start].record;
    return header->count + 1 == survey->width && start + 1 < survey->count &&
           header->cells[0].is_literal && survey->rows[start + 1].record->cells[0].is_literal &&
           survey->rows[start + 1].extent == survey->width;
}

/* The header says how wide the table is, but for a delimiter that ends every line. */
static void measure_width(Heading *heading, const Survey *survey, guint start, guint name_count,
                          bool is_sparse)
{
    guint rows_below = survey->count - start - 1;
    guint extent = 0;
    guint ending_in_gap = 0;
    heading->width = heading->header && !is_sparse ? name_count : survey->width;
    for (const SurveyRow *row = &survey->rows[start]; row < survey->rows + survey->count; row++) {
        if (row->record->count <= heading->width)
            extent = MAX(extent, row->extent);
        else
            ending_in_gap += row->extent <= heading->width;
    }
    heading->has_trailing_gap = is_sparse || ending_in_gap * 2 >= MAX(rows_below, 1);
    /* Without names, several empty columns at the end are more likely real. */
    if (extent && extent < heading->width &&
        (heading->header || is_sparse || (extent + 1 == heading->width && rows_below))) {
        heading->width = extent;
        heading->has_trailing_gap = true;
    }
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
        bool is_rule = i == start + 1 && survey_is_dashes(&survey->rows[i], &survey->rows[start]);
        bool is_header = stated_rows == UNSTATED
                             ? i == start + 1 && header_rows_is_second(survey, i)
                             : (int)heading->header_rows < stated_rows;
        if (!is_rule && !is_header)
            break;
        survey->rows[i].record->aside = is_rule ? "dashes under the header" : "a second header row";
        heading->has_dashes |= is_rule;
        heading->header_rows += !is_rule;
    }
}

/* "# of items" is a name, but under other comments the sign is only one more of them. */
static void drop_comment_sign(Cell *name, const GPtrArray *records, const Record *header)
{
    guint index = 0;
    g_ptr_array_find((GPtrArray *)records, header, &index);
    Text above = index ? ((const Record *)records->pdata[index - 1])->raw : text_of("");
    Text text = cell_text(*name);
    if (text_take(&above, "#") && text_take(&text, "# "))
        *name = (Cell){text.bytes, (guint32)text.length, false};
}

static void take_names(Heading *heading, const SurveyRow *header, guint first_column, Batch *owner)
{
    for (guint i = first_column; i < MIN(heading->width, first_column + header->record->capacity);
         i++)
        heading->names[i] = header->record->cells[i - first_column];
    if (heading->header_rows > 1 && !heading->has_dashes)
        join_names(heading->names, heading->width, header + 1, owner);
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
    guint start = options->skipped_lines == UNSTATED ? preamble_find_end(&survey) : 0;
    const SurveyRow *first = &survey.rows[start];
    /* Dashes under nothing, as sqlcmd writes them for SELECT count(*). */
    bool is_nameless = start + 1 < survey.count && first->record->raw.length > 2 &&
                       survey_is_dashes(first, first) && options->header_rows == UNSTATED;
    if (is_nameless)
        first = &survey.rows[++start];
    bool has_header = options->header_rows == UNSTATED
                          ? !is_nameless && header_rows_is_first(&survey, start)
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
    guint unnamed = has_header && lacks_first_name(&survey, start);
    measure_width(heading, &survey, start, first->record->count + unnamed, reader->is_sparse);
    if (heading->width > MAX_COLUMNS || first->record->count > MAX_COLUMNS + 1)
        return fail(error, "has %s columns, and the limit is %s.",
                    COUNT_TEXT(MAX(heading->width, first->record->count)), COUNT_TEXT(MAX_COLUMNS));
    heading->quotes_everything = quotes_every_field(&survey, start, heading->width);
    heading->names = g_new0(Cell, heading->width);
    if (has_header) {
        take_names(heading, first, unnamed, owner);
        drop_comment_sign(heading->names, records, first->record);
    }
    return true;
}
