/* One transaction journals every page that the file moves as it shrinks, which may be as much as it
 * frees. So a full disk is cleared in steps: one load's rows are freed, with a journal that fits
 * the workbench's reserve; the file shrinks by as many pages at a time as there is room for; and
 * what that gains pays for the next step. Each is a transaction, and leaves every load whole or
 * pruned. */
#include "purge.h"

#include "removal.h"
#include "store/load/profiling.h"

enum {
    STEP_SHRINKAGE = 8, /* after one that did not fit */
};

typedef struct {
    const Session *session;
    Workbench *workbench;
    const Rows *loads;
    Extent extent;
    guint freed_count; /* of loads whose rows went in a step of their own */
} Clearance;

/* NULL if another process has dropped it meanwhile. */
static Snapshot *load_at(const Clearance *clearance, guint index)
{
    return snapshot_by_id(&clearance->workbench->sql,
                          row_count((Row){clearance->loads, index}, "id"));
}

static bool provide_profiles(const Clearance *clearance, guint first, guint end, GError **error)
{
    for (guint i = first; i < end && clearance->extent == CLEAR_ROWS; i++) {
        g_autoptr(Snapshot) snapshot = load_at(clearance, i);
        if (snapshot && !measure_if_missing(clearance->session, snapshot, error))
            return false;
    }
    return true;
}

static bool remove_range(const Clearance *clearance, guint first, guint end,
                         void (*removal)(Sql *, const GPtrArray *), GError **error)
{
    if (!provide_profiles(clearance, first, end, error))
        return false;
    workbench_begin(clearance->workbench);
    g_autoptr(GPtrArray) snapshots = snapshots_new();
    for (guint i = first; i < end; i++) {
        Snapshot *snapshot = load_at(clearance, i);
        if (snapshot)
            g_ptr_array_add(snapshots, snapshot);
    }
    removal(&clearance->workbench->sql, snapshots);
    return workbench_end(clearance->workbench, true, error);
}

static bool remove_at_once(const Clearance *clearance, GError **error)
{
    return remove_range(clearance, 0, clearance->loads->count,
                        clearance->extent == CLEAR_ALL ? removal_drop : removal_prune, error);
}

static bool is_lack_of_room(const GError *error)
{
    return g_error_matches(error, ASSAY_ERROR, ASSAY_ERROR_DISK_FULL);
}

/* Another program may have rebuilt the file without the means to. */
static bool can_shrink(Sql *sql)
{
    return sql_run(sql, "PRAGMA auto_vacuum", NULL);
}

static bool shrink(Workbench *workbench, GError **error)
{
    Sql *sql = &workbench->sql;
    guint step = ALL_PAGES;
    for (guint left = 0;
         can_shrink(sql) && (left = (guint)sql_run(sql, "PRAGMA freelist_count", NULL));) {
        step = MIN(step, left);
        g_autoptr(GError) failure = NULL;
        workbench_begin(workbench);
        removal_shrink(sql, step);
        if (sql_run(sql, "PRAGMA freelist_count", NULL) == left)
            return workbench_end(workbench, true, error);
        if (workbench_end(workbench, true, &failure)) {
            step *= 2;
        } else if (is_lack_of_room(failure) && step > 1) {
            step = MAX(step / STEP_SHRINKAGE, 1);
        } else {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return sql_check(sql, error);
}

/* Those that have a profile go first, to make room for the profiles of the others. */
static bool free_one_by_one(Clearance *clearance, bool takes_any, GError **error)
{
    for (guint i = 0; i < clearance->loads->count; i++) {
        g_autoptr(Snapshot) snapshot = load_at(clearance, i);
        if (!snapshot || !snapshot->rows_table || !(snapshot->is_profiled || takes_any))
            continue;
        if (!remove_range(clearance, i, i + 1, removal_free_rows, error))
            return false;
        clearance->freed_count++;
        if (!shrink(clearance->workbench, error))
            return false;
    }
    return true;
}

static bool remove_in_steps(Clearance *clearance, GError **error)
{
    clearance->workbench->may_use_preallocation = true;
    /* Temporary files may be on the same disk. */
    sql_script(&clearance->workbench->sql, "PRAGMA temp_store = MEMORY");
    return shrink(clearance->workbench, error) && free_one_by_one(clearance, false, error) &&
           free_one_by_one(clearance, true, error) && remove_at_once(clearance, error);
}

static bool clear(const Session *session, const Rows *loads, Extent extent, GError **error)
{
    Clearance clearance = {session, session->workbench, loads, extent, 0};
    g_autoptr(GError) failure = NULL;
    /* With nothing to remove, an earlier run may still have been stopped before the file shrank. */
    if (loads->count ? remove_at_once(&clearance, &failure) : shrink(session->workbench, &failure))
        return true;
    if (is_lack_of_room(failure)) {
        session_notice(session, "the disk is full, so this goes in small steps.");
        g_clear_error(&failure);
        if (remove_in_steps(&clearance, &failure))
            return true;
    }
    g_autofree char *cause =
        is_lack_of_room(failure)
            ? g_strdup_printf("workbench %s: the disk is too full even for this.\n"
                              "  Free a little room, or remove a load with more rows first.",
                              session->workbench->path)
            : g_strdup(failure->message);
    if (!clearance.freed_count)
        return fail(error, "%s", cause);
    return fail(error, "%s\n  The rows of %u load%s are gone. The same command does the rest.",
                cause, clearance.freed_count, plural(clearance.freed_count));
}

/* A file that cannot shrink keeps what was removed in its free pages. */
static bool rebuild_if_needed(Workbench *workbench, bool has_removed, GError **error)
{
    Sql *sql = &workbench->sql;
    if (can_shrink(sql) || !(has_removed || sql_run(sql, "PRAGMA freelist_count", NULL)))
        return sql_check(sql, error);
    removal_rebuild(sql);
    g_autoptr(GError) failure = NULL;
    if (sql_check(sql, &failure))
        return true;
    return fail(
        error,
        "%.*s\n  The data is removed, but its bytes stay in the file until that is rebuilt.\n"
        "  The next prune or drop tries again, as does VACUUM in another program.",
        (int)strcspn(failure->message, "\n"), failure->message);
}

bool clearance_run(const Session *session, const Rows *loads, Extent extent, GError **error)
{
    return clear(session, loads, extent, error) &&
           rebuild_if_needed(session->workbench, loads->count, error);
}
