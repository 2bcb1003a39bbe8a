#include "request_run.h"

#include "base/escape.h"

RequestTable *request_table_new(const Session *session, const Snapshot *snapshot, GError **error)
{
    LoadedTable *loaded = loaded_table_new(session, snapshot->id, error);
    if (!loaded)
        return NULL;
    RequestTable *subject = g_new(RequestTable, 1);
    *subject = (RequestTable){
        loaded,
        sql_rows(&session->workbench->sql,
                 "SELECT * FROM assay_ssis_coverage WHERE snapshot_id = ? ORDER BY position",
                 SQL_VALUES(sql_int(snapshot->id)))};
    for (guint i = 0; i < MIN(subject->columns->count, loaded->column_count); i++)
        if (row_count((Row){subject->columns, i}, "misfit_count")) {
            /* To SSIS it is text, whose values are as they are spelled. */
            loaded->column_types[i].comparison = COMPARE_TEXT;
            loaded->column_types[i].distinct_count = G_MAXUINT64;
        }
    return subject;
}

void request_table_free(RequestTable *subject)
{
    loaded_table_free(subject->loaded);
    rows_free(subject->columns);
    g_free(subject);
}

static bool is_covered(Row column, ProfileKind kind)
{
    if (kind == PROFILE_LENGTHS || kind == PROFILE_PATTERNS)
        return row_count(column, "has_lengths");
    return kind == PROFILE_NULLS ||
           row_count(column, kind == PROFILE_STATISTICS ? "has_statistics" : "has_values");
}

static ColumnList *choose_covered(const RequestTable *subject, ProfileKind kind)
{
    ColumnList *covered = column_list_with_capacity(subject->columns->count);
    for (guint i = 0; i < subject->columns->count; i++)
        if (is_covered((Row){subject->columns, i}, kind))
            covered->columns[covered->count++] = i;
    return covered;
}

/* One that is named is answered even where SSIS would pass over its type, if it can be. */
static ColumnList *choose_named(const RequestTable *subject, ProfileKind kind,
                                const RequestColumn *asked, GError **error)
{
    LoadedTable *loaded = subject->loaded;
    int index = snapshot_find_column(&loaded->session->workbench->sql, loaded->snapshot,
                                     asked->name, error);
    if (index < 0 || (guint)index >= subject->columns->count)
        return NULL;
    ColumnType *column_type = &loaded->column_types[index];
    ValueType type = column_type->spec.widest;
    if (kind == PROFILE_STATISTICS && type != TYPE_EMPTY && !type_is_ordered(type)) {
        error_set(error, "column %s is %s, which has no statistics.\n  --type pins another type.",
                  asked->name, TYPE_NAMES[type]);
        return NULL;
    }
    if (asked->comparison && type == TYPE_TEXT) {
        column_type->comparison = request_column_comparison(asked, column_type->comparison);
        column_type->distinct_count = G_MAXUINT64; /* which the profile counted in another way */
    }
    return column_list_new(&(guint){(guint)index}, 1);
}

static bool check_named_once(const RequestRun *inquiry, guint side, guint place, GError **error)
{
    guint column = *request_run_choices(inquiry, side, place)->columns;
    for (guint i = 0; i < place; i++)
        if (!request_run_is_wild(inquiry, side, i) &&
            *request_run_choices(inquiry, side, i)->columns == column)
            return fail(error, "column %s is named twice.",
                        inquiry->subjects[side]->loaded->names[column]);
    return true;
}

bool request_run_init(RequestRun *inquiry, const Request *request, RequestTable *subject,
                      RequestTable *other, GError **error)
{
    *inquiry = (RequestRun){
        request,
        {subject, other ? other : subject},
        {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)}};
    for (guint side = 0; side < 2; side++) {
        const RequestTable *owner = inquiry->subjects[side];
        if (request->kind >= PROFILE_KEY && !snapshot_check_whole(owner->loaded->snapshot, error))
            return false;
        for (guint i = 0; i < request->sides[side].columns->len; i++) {
            const RequestColumn *asked =
                &g_array_index(request->sides[side].columns, RequestColumn, i);
            ColumnList *columns = asked->name ? choose_named(owner, request->kind, asked, error)
                                              : choose_covered(owner, request->kind);
            if (!columns)
                return false;
            g_ptr_array_add(inquiry->choices[side], columns);
            if (asked->name && !check_named_once(inquiry, side, i, error))
                return false;
            if (request->kind > PROFILE_STATISTICS) /* the profile has those two */
                loaded_table_want(owner->loaded, columns);
        }
    }
    return true;
}

void request_run_clear(RequestRun *inquiry)
{
    g_clear_pointer(&inquiry->choices[0], g_ptr_array_unref);
    g_clear_pointer(&inquiry->choices[1], g_ptr_array_unref);
}

bool request_run_answer(const RequestRun *inquiry, GError **error)
{
    ProfileKind kind = inquiry->request->kind;
    if (kind != PROFILE_NULLS && !inquiry->subjects[0]->loaded->snapshot->row_count)
        return true;
    if (!loaded_table_load(inquiry->subjects[0]->loaded, NULL, error) ||
        !loaded_table_load(inquiry->subjects[1]->loaded, NULL, error))
        return false;
    if (kind == PROFILE_INCLUSION)
        return answer_inclusions(inquiry, error);
    return kind < PROFILE_KEY ? answer_columns(inquiry, error) : answer_constraints(inquiry, error);
}

bool request_run_check_size(double candidates, GError **error)
{
    return candidates <= MAX_CANDIDATES ||
           fail(error,
                "its wildcards stand for more than %s candidates, which is the limit.\n"
                "  Name some of the columns, or let assay discover search.",
                COUNT_TEXT((guint64)MAX_CANDIDATES));
}

Answer *request_run_begin_answer(const RequestRun *inquiry, const ColumnList *columns,
                                 const ColumnList *others)
{
    const Request *request = inquiry->request;
    const Snapshot *snapshot = inquiry->subjects[0]->loaded->snapshot;
    Answer *answer = answer_new(request->kind);
    answer->request_id = request->id;
    answer->source_ids[0] = request->sides[0].source_id;
    answer->is_exact = !snapshot->is_sample;
    answer->row_count = (gint64)snapshot->row_count;
    answer->position = columns->columns[0] + 1;
    const ColumnList *lists[2] = {columns, others};
    for (guint side = 0; side < 2; side++)
        for (guint i = 0; lists[side] && i < lists[side]->count; i++)
            json_append_item(
                answer->columns[side],
                text_of(inquiry->subjects[side]->loaded->names[lists[side]->columns[i]]));
    return answer;
}

Answer *request_run_answer_violations(const RequestRun *inquiry, const ColumnList *columns,
                                      const ColumnList *others, guint64 breach_count,
                                      guint64 checked_count, const GArray *violations)
{
    Answer *answer = request_run_begin_answer(inquiry, columns, others);
    answer->holds = !breach_count;
    answer->strength =
        breach_count ? (double)(checked_count - breach_count) / (double)checked_count : 1;
    EncodedColumn *const *encoded_columns = inquiry->subjects[0]->loaded->encoded_columns;
    g_autoptr(GString) values = g_string_new(NULL);
    g_auto(ValueScratch) room = {0};
    for (guint i = 0; violations && i < violations->len; i++) {
        Violation violation = g_array_index(violations, Violation, i);
        g_string_assign(values, "[");
        for (guint c = 0; c < columns->count; c++)
            json_append_item(values, encoded_column_at(encoded_columns[columns->columns[c]],
                                                       violation.row, &room));
        AnswerItem *item = answer_add_item(answer);
        item->value = answer_keep(answer, text_of_string(g_string_append_c(values, ']')));
        item->count = violation.count;
        if (answer->kind != PROFILE_DEPENDENCY)
            continue;
        item->usual_count = violation.usual_count;
        item->usual_value = answer_keep(answer, encoded_column_at(encoded_columns[*others->columns],
                                                                  violation.usual_row, &room));
    }
    return answer;
}

void request_run_store(const RequestRun *inquiry, Answer *taken)
{
    g_autoptr(Answer) answer = taken;
    const LoadedTable *loaded = inquiry->subjects[0]->loaded;
    if (answer)
        answer_store(&loaded->session->workbench->sql, loaded->snapshot, answer);
}
