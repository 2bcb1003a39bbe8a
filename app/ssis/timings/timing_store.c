#include "timing_store.h"

static const char *const STATUS_NAMES[] = {"succeeded", "no start", "cancelled", "unfinished",
                                           "failed"};
static const char *const KIND_NAMES[] = {"task", "container", "package"};
static const char *const BASIS_NAMES[] = {NULL, "nesting", "nesting and name", "events",
                                          "hierarchy"};

#define RUN_PLACES "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"

enum {
    RUN_COLUMNS = 15,
    RUNS_AT_A_TIME = 64,
};

/* An executable in one package. */
typedef struct {
    const Executable *executable;
    Word package;
    guint number;
    GArray *usual; /* of double: the totals of its executions that went well, at last in order */
} Task;

typedef struct {
    Sql *sql;
    guint64 snapshot_id;
    const Timing *timing;
    GHashTable *known; /* a set of Task */
    GPtrArray *tasks;  /* the same, by number from 1 */
    GString *room;
    GStringChunk *times; /* the texts of those in `values` */
    guint waiting;       /* runs that are there, and not yet stored */
    SqlValue values[RUNS_AT_A_TIME * RUN_COLUMNS + 1];
} Storing;

static void storing_clear(Storing *storing)
{
    g_hash_table_unref(storing->known);
    g_ptr_array_unref(storing->tasks);
    g_string_free(storing->room, true);
    g_string_chunk_free(storing->times);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Storing, storing_clear)

static guint hash_task(const void *key)
{
    const Task *task = key;
    return g_direct_hash(task->executable) * 31 + task->package;
}

static gboolean are_same_task(const void *first, const void *second)
{
    const Task *a = first;
    const Task *b = second;
    return a->executable == b->executable && a->package == b->package;
}

static void free_task(void *item)
{
    g_array_unref(((Task *)item)->usual);
    g_free(item);
}

static SqlValue word_value(const Storing *storing, Word word)
{
    return word ? sql_bytes(words_text(storing->timing->log->words, word)) : SQL_NULL;
}

static SqlValue time_value(const Storing *storing, gint64 ticks)
{
    if (ticks == NO_TIME)
        return SQL_NULL;
    temporal_append_canonical(g_string_truncate(storing->room, 0), ticks, TYPE_DATETIME,
                              storing->timing->log->has_zone);
    return sql_text(g_string_chunk_insert(storing->times, storing->room->str));
}

/* Stores it, if it is new. */
static Task *task_of(const Storing *storing, const Total *total)
{
    const Executable *executable = total->executable;
    Task wanted = {executable, total->execution->package, .number = storing->tasks->len + 1};
    Task *task = g_hash_table_lookup(storing->known, &wanted);
    if (task)
        return task;
    wanted.usual = g_array_new(false, false, sizeof(double));
    task = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_add(storing->known, task);
    g_ptr_array_add(storing->tasks, task);
    sql_run(
        storing->sql, "INSERT INTO assay_task VALUES (?, ?, ?, ?, ?, ?, ?, ?, coalesce(?4, ?5))",
        SQL_VALUES(sql_int(storing->snapshot_id), sql_int(task->number),
                   word_value(storing, task->package), word_value(storing, executable->name),
                   word_value(storing, executable->source_id),
                   word_value(storing, executable->path), sql_text(KIND_NAMES[executable->kind]),
                   sql_text(BASIS_NAMES[executable->basis])));
    return task;
}

/* A run that failed or was cut short says nothing of how long the task takes. */
static bool went_well(const Total *total)
{
    return total->status == RUN_SUCCEEDED && !total->went_back;
}

static void store_execution(const Storing *storing, const Execution *execution, guint number)
{
    sql_run(storing->sql, "INSERT INTO assay_task_execution VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_VALUES(sql_int(storing->snapshot_id), sql_int(number),
                       word_value(storing, execution->id), word_value(storing, execution->package),
                       time_value(storing, execution->start), time_value(storing, execution->end),
                       sql_real(seconds_between(execution->start, execution->end)),
                       sql_text(execution->runs->len ? STATUS_NAMES[execution->status] : NULL)));
    for (guint i = 0; i < execution->runs->len; i++) {
        const TaskRun *run = execution_run(execution, i);
        Task *task = run->iteration == 1 ? task_of(storing, run->total) : NULL;
        if (task && went_well(run->total))
            g_array_append_val(task->usual, run->total->seconds);
    }
}

static void label_namesakes(const Storing *storing)
{
    sql_run(storing->sql,
            "UPDATE assay_task SET label = longer FROM (SELECT number AS own,"
            "  count(*) OVER (PARTITION BY name) AS namesakes, coalesce(path, name || ' (' ||"
            "   iif(count(*) OVER (PARTITION BY name, package) = 1 AND package <> name, package,"
            "       coalesce(substr(source_id, 1, 8), 'no id')) || ')', label) AS longer"
            "  FROM assay_task WHERE snapshot_id = ?1)"
            " WHERE namesakes > 1 AND snapshot_id = ?1 AND number = own",
            SQL_VALUES(sql_int(storing->snapshot_id)));
}

/* NULL if this log does not have it. */
static const Task *find_stored_task(const Storing *storing, Row row)
{
    Words *words = storing->timing->log->words;
    Executable executable = {words_add(words, row_text(row, "name")),
                             words_add(words, row_text(row, "source_id")),
                             .path = words_add(words, row_text(row, "path"))};
    Task task = {g_hash_table_lookup(storing->timing->executables, &executable),
                 .package = words_add(words, row_text(row, "package"))};
    return g_hash_table_lookup(storing->known, &task);
}

/* Logs overlap, so an execution counts in the latest load that has it. */
static void add_earlier_loads(const Storing *storing, guint64 dataset_id)
{
    g_autoptr(Rows) earlier = sql_rows(
        storing->sql,
        "SELECT max(snapshot_id) AS snapshot_id, number"
        " FROM assay_snapshot CROSS JOIN assay_task_execution ON id = snapshot_id WHERE dataset_id = ?2"
        " GROUP BY coalesce(execution_id, started_at), iif(execution_id ISNULL, package, NULL)"
        " HAVING max(snapshot_id) < ?1",
        SQL_VALUES(sql_int(storing->snapshot_id), sql_int(dataset_id)));
    for (guint i = 0; i < earlier->count; i++) {
        Row execution = {earlier, i};
        g_autoptr(Rows) totals = sql_rows(
            storing->sql,
            "SELECT package, name, source_id, path, total_seconds FROM assay_task_run r"
            " CROSS JOIN assay_task t ON t.snapshot_id = ?1 AND t.number = task"
            " WHERE r.snapshot_id = ?1 AND execution = ?2 AND total_status = 'succeeded' AND total_seconds >= 0",
            SQL_VALUES(sql_int(row_count(execution, "snapshot_id")),
                       sql_int(row_count(execution, "number"))));
        for (guint n = 0; n < totals->count; n++) {
            const Task *task = find_stored_task(storing, (Row){totals, n});
            double seconds = row_real((Row){totals, n}, "total_seconds");
            if (task)
                g_array_append_val(task->usual, seconds);
        }
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of a sorted array without one item that equals `own`; NAN leaves out none. */
static double median_of_others(const GArray *sorted, double own)
{
    guint count = sorted->len - !isnan(own);
    double sum = 0;
    for (guint half = 0; count && half < 2; half++) {
        const double *middle = &g_array_index(sorted, double, (count - half) / 2);
        sum += middle[*middle >= own];
    }
    return count ? sum / 2 : NAN;
}

static void flush_runs(Storing *storing)
{
    g_autoptr(GString) statement = g_string_new("INSERT INTO assay_task_run VALUES ");
    for (guint i = 0; i < storing->waiting; i++)
        g_string_append(statement, i ? "," RUN_PLACES : RUN_PLACES);
    storing->values[(gsize)storing->waiting * RUN_COLUMNS] = (SqlValue){0};
    if (storing->waiting)
        sql_run(storing->sql, statement->str, storing->values);
    storing->waiting = 0;
    g_string_chunk_clear(storing->times);
}

static void store_run(Storing *storing, const TaskRun *run, guint execution, guint number)
{
    const Total *total = run->total;
    const Task *task = task_of(storing, total);
    bool is_first = run->iteration == 1;
    double own = went_well(total) ? total->seconds : NAN;
    SqlValue row[RUN_COLUMNS] = {
        sql_int(storing->snapshot_id),
        sql_int(execution),
        sql_int(number),
        sql_int(task->number),
        sql_int(run->iteration),
        time_value(storing, run->start),
        time_value(storing, run->end),
        sql_real(run_is_whole(run) ? seconds_between(run->start, run->end) : NAN),
        sql_text(STATUS_NAMES[run->status]),
        run->error ? sql_int(run->error) : SQL_NULL,
        is_first ? sql_int(total->run_count) : SQL_NULL,
        is_first && total->has_seconds ? sql_real(total->seconds) : SQL_NULL,
        is_first ? sql_text(STATUS_NAMES[total->status]) : SQL_NULL,
        is_first ? sql_real(median_of_others(task->usual, own)) : SQL_NULL,
        is_first ? sql_int(task->usual->len - went_well(total)) : SQL_NULL,
    };
    memcpy(storing->values + (gsize)storing->waiting * RUN_COLUMNS, row, sizeof row);
    if (++storing->waiting == RUNS_AT_A_TIME)
        flush_runs(storing);
}

void timing_store(Sql *sql, const Snapshot *snapshot, const Timing *timing)
{
    g_auto(Storing) storing = {sql,
                               snapshot->id,
                               timing,
                               g_hash_table_new(hash_task, are_same_task),
                               g_ptr_array_new_with_free_func(free_task),
                               g_string_new(NULL),
                               g_string_chunk_new(4096),
                               .waiting = 0};
    for (guint i = 0; i < timing->executions->len; i++)
        store_execution(&storing, timing->executions->pdata[i], i + 1);
    label_namesakes(&storing);
    if (snapshot->version > 1)
        add_earlier_loads(&storing, snapshot->dataset_id);
    for (guint i = 0; i < storing.tasks->len; i++)
        g_array_sort(((Task *)storing.tasks->pdata[i])->usual, compare_doubles);
    for (guint i = 0; i < timing->executions->len; i++) {
        const Execution *execution = timing->executions->pdata[i];
        for (guint n = 0; n < execution->runs->len; n++)
            store_run(&storing, execution_run(execution, n), i + 1, n + 1);
    }
    flush_runs(&storing);
}
