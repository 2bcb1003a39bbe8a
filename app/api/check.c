#include "check.h"

#include "script/sandbox.h"
#include "store/load/profiling.h"
#include "store/profile_diff.h"
#include "store/query_catalog.h"

void check_outcome_clear(CheckOutcome *outcome)
{
    g_strfreev(outcome->snapshot_ids);
    g_strfreev(outcome->finding_ids);
    g_strfreev(outcome->problems);
}

static void add_answers(GStrv *list, GVariant *answer, const char *key)
{
    g_autofree const char **added = NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (*list)
        g_strv_builder_addv(builder, (const char **)*list);
    if (g_variant_lookup(answer, key, "^a&ay", &added))
        g_strv_builder_addv(builder, added);
    g_strfreev(*list);
    *list = g_strv_builder_end(builder);
}

static bool run_rules(SandboxSettings settings, const char *module, GVariant *request,
                      CheckOutcome *outcome, GError **error)
{
    g_autoptr(Sandbox) sandbox = sandbox_new(settings);
    g_autoptr(GVariant) answer = sandbox_run(sandbox, module, request, error);
    if (answer && outcome) {
        add_answers(&outcome->snapshot_ids, answer, "snapshot_ids");
        add_answers(&outcome->finding_ids, answer, "finding_ids");
        add_answers(&outcome->problems, answer, "problems");
    }
    return answer != NULL;
}

bool check_built_in(const Session *session, const Snapshot *snapshot, bool reads_rows,
                    CheckOutcome *outcome, GError **error)
{
    GVariantDict request = G_VARIANT_DICT_INIT(NULL);
    g_variant_dict_insert(&request, "load", "^ay", snapshot->title);
    g_variant_dict_insert(&request, "reads_rows", "b", reads_rows);
    return run_rules((SandboxSettings){session, .is_trusted = true}, "assay.warning",
                     g_variant_dict_end(&request), outcome, error);
}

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

bool check_round(Check *check, CheckOutcome *outcome, GError **error)
{
    const Session *session = check->session;
    g_autoptr(GPtrArray) round = take_round(check);
    for (guint i = 0; !check->files[0] && i < round->len; i++)
        if (!check_built_in(session, round->pdata[i], true, outcome, error))
            return false;
    g_auto(GStrv) targets = snapshot_titles(round);
    g_auto(GStrv) bound = snapshot_titles(check->bound);
    GVariantDict request = G_VARIANT_DICT_INIT(NULL);
    g_variant_dict_insert(&request, "files", "^aay", check->files);
    g_variant_dict_insert(&request, "targets", "^aay", targets);
    g_variant_dict_insert(&request, "bound", "^aay", bound);
    return run_rules((SandboxSettings){session, .provide_profile = measure_if_missing,
                                       .compare = diff_with_settings},
                     "assay.checking", g_variant_dict_end(&request), outcome, error);
}
