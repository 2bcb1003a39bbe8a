#include "cli/loading.h"
#include "cli/print/discovery.h"
#include "store/given_constraint.h"
#include "store/load/profiling.h"
#include "store/reports.h"

static bool test_hypothesis(Call *call, const GPtrArray *snapshots, DiscoveryKind kind,
                            const char *text, GError **error)
{
    if (snapshots->len != 1 || !call->arguments[0])
        return fail(error, "--%s is about one dataset, which must be named.",
                    HYPOTHESIS_OPTIONS[kind]);
    const Snapshot *snapshot = snapshots->pdata[0];
    g_autoptr(Hypothesis) hypothesis = hypothesis_parse(call->session, snapshot, kind, text, error);
    g_autoptr(Workbench) answer = hypothesis ? hypothesis_test(hypothesis, error) : NULL;
    if (!answer)
        return false;
    progress_bar_erase(&call->bar);
    if (call->output.format == FORMAT_TABLE) {
        discovery_print_one(&call->output.terminal, &answer->sql, snapshot->id, kind);
    } else {
        g_autoptr(Rows) rows = report_hypothesis(&answer->sql);
        print_rows(&call->output, rows);
    }
    return sql_check(&answer->sql, error);
}

static GPtrArray *all_with_rows(Call *call, GError **error)
{
    GPtrArray *snapshots = measure_references(call->session, call->arguments, error);
    for (guint i = 0; snapshots && i < snapshots->len;) {
        const Snapshot *snapshot = snapshots->pdata[i];
        if (snapshot->rows_table) {
            i++;
            continue;
        }
        session_notice(call->session, "%s has no rows, and was passed over.", snapshot->title);
        g_ptr_array_remove_index(snapshots, i);
    }
    if (!snapshots || snapshots->len)
        return snapshots;
    g_ptr_array_unref(snapshots);
    error_set(error, "no dataset has rows to search.");
    return NULL;
}

static bool print_all(Call *call, const GPtrArray *snapshots, const DiscoveryScope *scope,
                      GError **error)
{
    g_autofree char *ids = snapshot_ids(snapshots);
    g_autofree char *query = report_discoveries_query(ids, scope->finds);
    g_autoptr(Cursor) cursor =
        cursor_of_query(query_new_untranslated(&call->session->workbench->sql, query, error));
    return cursor && print_cursor(&call->output, cursor, G_MAXUINT64, error);
}

static bool search(Call *call, const GPtrArray *snapshots, const DiscoveryScope *scope,
                   GError **error)
{
    int asked = -1;
    for (DiscoveryKind kind = 0; kind < DISCOVERY_KIND_COUNT; kind++)
        if (command_line_get(call->line, HYPOTHESIS_OPTIONS[kind])) {
            if (asked >= 0)
                return fail(error, "give only one of --key, --dependency and --inclusion.");
            asked = (int)kind;
        }
    if (asked >= 0)
        return test_hypothesis(call, snapshots, asked,
                               command_line_get(call->line, HYPOTHESIS_OPTIONS[asked]), error);
    return discovery_run(call, snapshots, scope, command_line_get(call->line, "all"), error) &&
           (call->output.format == FORMAT_TABLE || print_all(call, snapshots, scope, error));
}

static ExitCode run(Call *call, GError **error)
{
    DiscoveryScope scope;
    if (!discovery_read_scope(call, &scope, error))
        return EXIT_FAILED;
    g_auto(Loaded) loaded = {0};
    ExitCode code = load_arguments(call, call->arguments, LOAD_TO_USE, &loaded, error);
    g_autoptr(GPtrArray) all = *error || call->arguments[0] ? NULL : all_with_rows(call, error);
    const GPtrArray *snapshots = all ? all : loaded.snapshots;
    return !*error && snapshots->len && search(call, snapshots, &scope, error) ? code : EXIT_FAILED;
}

const Command DISCOVER_COMMAND = {
    .name = "discover",
    .usage = "[SOURCE|DATASET...]",
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_SEARCH | OPTIONS_ALL | OPTIONS_KEY | OPTIONS_HYPOTHESIS | OPTIONS_SOURCE |
               OPTIONS_READING | OPTIONS_OUTPUT,
    .summary = "Find keys, dependencies and foreign keys",
    .details = "With nothing named, in the latest load of every dataset. With --key, --dependency\n"
               "or --inclusion it tests just that one, and stores nothing.",
    .examples = "assay discover\n"
                "assay discover orders --max-columns all --strength 1 --only keys\n"
                "assay discover orders --dependency customer:country\n"
                "assay discover orders --inclusion sku:orders@1.sku",
    .run = run,
};
