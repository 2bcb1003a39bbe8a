#include "check.h"

#include "store/query_catalog.h"

Check check_begin(const Session *session, const char *const *files, const GPtrArray *targets)
{
    Check check = {session, files, g_ptr_array_new(), g_ptr_array_new()};
    for (const char *const *name = session->stale_datasets; name && *name; name++)
        dataset_mark_stale(&session->workbench->sql, *name);
    g_ptr_array_extend(check.waiting, (GPtrArray *)targets, NULL, NULL);
    return check;
}

void check_clear(Check *check)
{
    g_ptr_array_unref(check->waiting);
    g_ptr_array_unref(check->bound);
}

static GPtrArray *take_round(Check *check)
{
    GPtrArray *round = snapshots_take_round(check->waiting);
    for (guint i = 0; i < round->len; i++) {
        Snapshot *load = round->pdata[i];
        guint earlier = 0;
        if (g_ptr_array_find_with_equal_func(check->bound, load, snapshots_share_dataset, &earlier))
            g_ptr_array_remove_index(check->bound, earlier);
        g_ptr_array_add(check->bound, load);
        /* Only the SQL in rule files names datasets. */
        if (check->files[0])
            query_bind_names(&check->session->workbench->sql, load);
    }
    return round;
}

bool check_round(Check *check, RuleResults *results, GError **error)
{
    const Session *session = check->session;
    g_autoptr(GPtrArray) round = take_round(check);
    for (guint i = 0; !check->files[0] && i < round->len; i++)
        if (!scripts_run_built_in_rules(session, round->pdata[i], true, results, error))
            return false;
    return scripts_run_rules(session, check->files, round, check->bound, results, error);
}
