#include "examine.h"

#include "profile/profiler.h"
#include "store/load/load.h"
#include "store/row_reader.h"
#include "values/personal_column.h"

/* Takes a column's id, its load's id and its name. A violation quotes several columns at once. */
static const char STORED_VALUES[] =
    "WITH quoted AS (SELECT iif(kind = 'dependency', json_insert(columns, '$[#]', other_columns ->> 0),"
    "  columns) AS names, iif(strength ISNULL, json_array(value), json_insert(value, '$[#]', usual_value)) AS cells"
    "  FROM assay_answer JOIN assay_answer_item ON answer_id = id"
    "  WHERE snapshot_id = ?2 AND kind <> 'patterns' AND instr(columns || other_columns, json_quote(?3)))"
    " SELECT value FROM (SELECT value FROM assay_frequency WHERE column_id = ?1"
    "  UNION SELECT example FROM assay_pattern WHERE column_id = ?1"
    "  UNION SELECT min_value FROM assay_profile WHERE column_id = ?1"
    "  UNION SELECT max_value FROM assay_profile WHERE column_id = ?1"
    "  UNION SELECT cell.value FROM quoted, json_each(names) name, json_each(cells) cell"
    "   WHERE name.value = ?3 AND name.key = cell.key) WHERE value NOTNULL";

/* SSIS may have been asked for patterns alone, and those can spell parts of a value. */
static bool has_pattern_of_email(Mask *mask, const MaskColumn *column)
{
    return sql_run(mask->sql,
                   "SELECT 1 FROM assay_imported_column JOIN assay_answer_item"
                   " ON answer_id = patterns_id WHERE column_id = ? AND value GLOB '?*@?*.?*'",
                   SQL_VALUES(sql_int(column->id)));
}

static void judge(MaskColumn *column, const PersonalEvidence *evidence, ValueType type)
{
    MaskField *field = column->field;
    PersonalKind kind = personal_judge(evidence, column->load->subject, column->name, type);
    if (kind && !field->personal && !field->is_cleared)
        field->personal = PERSONAL_NAMES[kind];
}

static void examine_column(Mask *mask, MaskColumn *column)
{
    g_autoptr(Rows) rows = sql_rows(
        mask->sql, STORED_VALUES,
        SQL_VALUES(sql_int(column->id), sql_int(column->load->id), sql_text(column->name)));
    PersonalEvidence evidence = {0};
    for (guint i = 0; i < rows->count; i++) {
        Text value = row_text((Row){rows, i}, "value");
        personal_search(&evidence, value);
        if (i % (rows->count / MAX_SAMPLED + 1) == 0)
            personal_sample(&evidence, value);
    }
    evidence.is_found[PERSONAL_EMAIL] |= has_pattern_of_email(mask, column);
    evidence.is_unseen = !rows->count;
    judge(column, &evidence, column->type);
}

void examine_stored_values(Mask *mask, MaskSnapshot *load)
{
    for (guint i = 0; i < load->columns->len; i++) {
        MaskColumn *column = load->columns->pdata[i];
        if (!column->is_examined && !column->field->personal)
            examine_column(mask, column);
    }
}

bool examine_rows(Mask *mask, MaskSnapshot *load, GError **error)
{
    const Session *session = mask->session;
    guint count = load->columns->len;
    if (!count || ((const MaskColumn *)load->columns->pdata[0])->is_examined)
        return true;
    g_autoptr(Snapshot) snapshot = snapshot_by_id(mask->sql, load->id);
    if (!snapshot)
        return sql_check(mask->sql, error);
    g_autoptr(Source) source = row_reader_open(mask->sql, snapshot, (Excerpt){0}, error);
    if (!source)
        return false;
    g_autofree Evidence *hints = g_new0(Evidence, count);
    for (guint i = 0; i < count; i++)
        hints[i].has_placeholders = true;
    g_autoptr(Profiler) profiler = profiler_new(
        count, hints, (ProfilerSettings){session->threads, session->budget, false, true});
    Load reading = {profiler, count, .threads = session->threads, .batch_rows = session->batch_rows,
                    .progress = &session->progress};
    g_autoptr(Profile) profile = load_add(&reading, source, NULL, snapshot->dataset, error)
                                     ? profiler_finish(profiler, &session->progress, error)
                                     : NULL;
    for (guint i = 0; profile && i < count; i++) {
        MaskColumn *column = load->columns->pdata[i];
        judge(column, &profile->columns[i].personal, column->type);
        column->is_examined = true;
    }
    return profile != NULL;
}
