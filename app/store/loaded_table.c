#include "loaded_table.h"

#include "base/name.h"
#include "base/parallel.h"
#include "query_catalog.h"
#include "reports.h"
#include "settings.h"
#include "store/load/load.h"

static Meaning recall_meaning(Row column, const Settings *settings)
{
    int equality = text_find(row_text(column, "equality"), EQUALITY_NAMES);
    return (Meaning){stored_attempt(column, settings), (Comparison)MAX(equality, 0),
                     row_count(column, "distinct_count")};
}

Frame *frame_new(const Session *session, guint64 snapshot_id, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Snapshot) snapshot = snapshot_by_id(sql, snapshot_id);
    if (!snapshot) {
        if (sql_check(sql, error))
            error_set(error, "the load was dropped meanwhile.");
        return NULL;
    }
    g_auto(GStrv) options = snapshot_options(sql, snapshot);
    g_autoptr(Rows) columns = report_columns(sql, snapshot, 0);
    g_autoptr(Settings) settings = sql_check(sql, error) && snapshot_check_rows(snapshot, error)
                                       ? settings_parse((const char *const *)options, error)
                                       : NULL;
    if (!settings)
        return NULL;
    Frame *frame = g_new(Frame, 1);
    *frame = (Frame){
        .session = session,
        .snapshot = g_steal_pointer(&snapshot),
        .column_count = columns->count,
        .names = rows_strings(columns, "column_name"),
        .comparison = settings->comparison,
        .meanings = g_new(Meaning, columns->count),
        .is_wanted = g_new0(bool, columns->count),
        .dictionaries = g_new0(Dictionary *, columns->count),
    };
    for (guint i = 0; i < columns->count; i++) {
        frame->meanings[i] = recall_meaning((Row){columns, i}, settings);
        frame->comparison = comparison_between(frame->comparison, frame->meanings[i].comparison);
    }
    return frame;
}

void frame_want(Frame *frame, const ColumnList *columns)
{
    for (guint i = 0; i < columns->count; i++)
        frame->is_wanted[columns->columns[i]] = true;
}

void frame_unload(Frame *frame)
{
    for (guint i = 0; i < frame->column_count; i++) {
        frame->is_wanted[i] = false;
        g_clear_pointer(&frame->dictionaries[i], dictionary_free);
    }
}

Codes *frame_codes(const Frame *frame)
{
    Codes *columns = g_new0(Codes, frame->column_count);
    for (guint i = 0; i < frame->column_count; i++)
        if (frame->dictionaries[i])
            columns[i] = *dictionary_values(frame->dictionaries[i]);
    return columns;
}

void frame_free(Frame *frame)
{
    frame_unload(frame);
    snapshot_free(frame->snapshot);
    g_strfreev(frame->names);
    g_free(frame->meanings);
    g_free(frame->is_wanted);
    g_free(frame->dictionaries);
    g_free(frame);
}

typedef struct {
    Frame *frame;
    const SideTask *side_task;
    GArray *columns; /* of guint, ascending */
    Source *source;
    Engine *engine;
    GError *error;
} Scan;

static void interpret_column(void *context, gsize number)
{
    const Scan *scan = context;
    guint column = g_array_index(scan->columns, guint, number);
    Dictionary *dictionary = scan->frame->dictionaries[column] = g_new0(Dictionary, 1);
    dictionary->meaning = scan->frame->meanings[column];
    engine_take_column(scan->engine, (guint)number, &dictionary->tally, &dictionary->codes);
    dictionary_interpret(dictionary);
    /* Working on columns takes as much again. */
    const Budget *budget = scan->frame->session->budget;
    if (budget->used > budget_room(budget) / 3)
        dictionary_shelve(dictionary);
    session_pulse(scan->frame->session);
}

static void read_columns(Scan *scan)
{
    Frame *frame = scan->frame;
    const Session *session = frame->session;
    guint count = scan->columns->len;
    g_autofree Evidence *unused = g_new0(Evidence, count);
    g_autoptr(Engine) engine =
        engine_new(count, unused, (EngineSettings){.budget = session->budget});
    Load load = {engine, count, .threads = session->threads, .batch_rows = session->batch_rows,
                 .progress = &session->progress};
    if (!load_add(&load, scan->source, NULL, NULL, &scan->error))
        return;
    engine_seal(engine);
    scan->engine = engine;
    parallel_for(session->threads, count, interpret_column, scan);
    interrupt_check(&scan->error);
}

static void run_part(void *context, gsize number)
{
    Scan *scan = context;
    if (number == 0 && scan->side_task)
        scan->side_task->run(scan->side_task->context);
    else if (scan->source)
        read_columns(scan);
}

Source *frame_open_rows(const Frame *frame, Excerpt excerpt, GError **error)
{
    Sql *sql = &frame->session->workbench->sql;
    /* Another process may have pruned it since the frame was made. */
    g_autoptr(Snapshot) current = snapshot_by_id(sql, frame->snapshot->id);
    if (current && current->rows_table)
        return row_reader_open(sql, current, excerpt, error);
    if (sql_check(sql, error))
        error_set(error, "its rows were removed meanwhile.");
    return NULL;
}

static bool scan_rows(Scan *scan, GError **error)
{
    const Frame *frame = scan->frame;
    Excerpt excerpt = {(guint *)scan->columns->data, scan->columns->len, NULL};
    g_autoptr(Source) source = excerpt.column_count ? frame_open_rows(frame, excerpt, error) : NULL;
    if (excerpt.column_count && !source)
        return false;
    scan->source = source;
    parallel_for(frame->session->threads, scan->side_task ? 2 : 1, run_part, scan);
    if (scan->error)
        g_propagate_error(error, scan->error);
    return !scan->error;
}

bool frame_load(Frame *frame, const SideTask *side_task, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < frame->column_count; i++)
        if (frame->is_wanted[i] && !frame->dictionaries[i])
            g_array_append_val(columns, i);
    if (!columns->len && !side_task)
        return true;
    Workbench *workbench = frame->session->workbench;
    bool is_alone = sqlite3_get_autocommit(workbench->sql.db);
    if (is_alone)
        workbench_begin_reading(workbench);
    bool is_read = scan_rows(&(Scan){frame, side_task, .columns = columns}, error);
    if (is_alone ? workbench_end(workbench, is_read, error) : is_read)
        return true;
    error_locate(error, frame->snapshot->title);
    return false;
}
