/* A child package may log under its parent's execution, and the parent's own run may be missing. So
 * the root is the outermost package, and only if nothing lies outside it. */
#include "executions.h"

static bool is_package(const TaskRun *run)
{
    return run->total->executable->kind == TASK_PACKAGE;
}

/* A row of statistics has one position, which tells nothing of when it ended. */
static bool is_one_record(const TaskRun *run)
{
    return run->start != NO_TIME && run->opened == run->closed;
}

/* Times alone would be misled by a change of the clocks, and positions by threads. */
static bool begins_before(const TaskRun *run, const TaskRun *other)
{
    return run->start != NO_TIME && run->start < other->start && run->opened < other->opened;
}

static bool ends_after(const TaskRun *run, const TaskRun *other)
{
    return other->closed && run->end > other->end &&
           (run->closed > other->closed || is_one_record(other));
}

static bool surrounds(const TaskRun *run, const TaskRun *other)
{
    bool is_earlier = run->start == NO_TIME
                          ? run->closed != 0
                          : other->start != NO_TIME && run->opened < other->opened;
    return is_earlier && other->closed && !is_one_record(other) &&
           (!run->closed || run->closed > other->closed);
}

/* `run` was opened after `other`. Where rows of statistics tie, no failure must be hidden. */
static bool is_further_out(const TaskRun *run, const TaskRun *other)
{
    if (surrounds(run, other) || (other->start == NO_TIME && !other->closed))
        return true;
    if (run->start != other->start || !is_one_record(other))
        return false;
    return !run->closed || run->end > other->end ||
           (run->end == other->end && run->status > other->status);
}

/* "Nightly" of \Nightly\Load; empty without a path. */
static Text package_in_path(const TaskRun *run, const Words *words)
{
    Text path = words_text(words, run->total->executable->path);
    if (!text_take(&path, "\\"))
        return text_of("");
    const char *stop = memchr(path.bytes, '\\', path.length);
    return stop ? text_between(path.bytes, stop) : path;
}

/* The first run whose path names a package that has no run of its own. */
static const TaskRun *find_orphan(const Execution *execution, const Words *words)
{
    if (!execution->runs->len || !execution_run(execution, 0)->total->executable->path)
        return NULL;
    g_autoptr(GHashTable) packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) room = g_string_new(NULL);
    for (guint i = 0; i < execution->runs->len; i++)
        if (is_package(execution_run(execution, i))) {
            Text name = package_in_path(execution_run(execution, i), words);
            g_hash_table_add(packages, g_strndup(name.bytes, name.length));
        }
    for (guint i = 0; i < execution->runs->len; i++) {
        Text name = package_in_path(execution_run(execution, i), words);
        g_string_append_len(g_string_truncate(room, 0), name.bytes, (gssize)name.length);
        if (name.length && !g_hash_table_contains(packages, room->str))
            return execution_run(execution, i);
    }
    return NULL;
}

TaskRun *execution_root(const Execution *execution, const Words *words)
{
    TaskRun *root = NULL;
    for (guint i = 0; i < execution->runs->len; i++) {
        TaskRun *run = execution_run(execution, i);
        if (is_package(run) && (!root || is_further_out(run, root)))
            root = run;
    }
    for (guint i = 0; root && i < execution->runs->len; i++) {
        const TaskRun *run = execution_run(execution, i);
        if (!is_package(run) &&
            (begins_before(run, root) || ends_after(run, root) || surrounds(run, root)))
            return NULL;
    }
    const TaskRun *orphan = root ? find_orphan(execution, words) : NULL;
    return orphan && orphan->start == root->start && orphan->end == root->end ? NULL : root;
}

void execution_conclude(Execution *execution, Words *words)
{
    const TaskRun *root = execution_root(execution, words);
    if (root) {
        execution->package = root->total->executable->name;
        execution->status = root->total->status;
        return;
    }
    /* The catalog writes a package's row when that ends. */
    const TaskRun *orphan = find_orphan(execution, words);
    execution->package = orphan ? words_add(words, package_in_path(orphan, words)) : 0;
    execution->status = orphan ? RUN_UNFINISHED : RUN_SUCCEEDED;
    for (guint i = 0; i < execution->runs->len; i++)
        execution->status = MAX(execution->status, execution_run(execution, i)->status);
}
