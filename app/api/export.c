#include "export.h"

#include "store/history.h"
#include "store/load/profiling.h"

/* The loads that a built-in export can come to read, beside those that it is about: their
 * baselines, and those that their foreign keys and requests lead to. */
#define RELATED_LOADS                                                                              \
    "WITH named AS (SELECT id FROM assay_snapshot WHERE id IN (%s))"                               \
    " SELECT group_concat(id) AS ids FROM (SELECT id FROM named"                                   \
    " UNION SELECT id FROM assay_snapshot WHERE id IN (%s)"                                        \
    " UNION SELECT parent_snapshot_id FROM assay_request WHERE snapshot_id IN named"               \
    " UNION SELECT parent_snapshot_id FROM assay_answer WHERE snapshot_id IN named"                \
    " UNION SELECT s.id FROM assay_inclusion JOIN assay_dataset d ON name = parent_dataset"        \
    "  JOIN assay_snapshot s ON dataset_id = d.id AND version = parent_version"                    \
    "  WHERE %d AND snapshot_id IN named)"

#define WHOLE_HISTORY                                                                              \
    "SELECT group_concat(id) AS ids FROM assay_snapshot WHERE id IN (%s)"                          \
    " OR dataset_id IN (SELECT dataset_id FROM assay_snapshot WHERE id IN (%s))"

enum {
    VALUES_IN_MARKDOWN = 3
};

/* A column can list a thousand values, and copying lists is most of the gate's work. These exports
 * get them only once they look at one, as a user's script does. */
static bool rarely_reads_lists(const char *script)
{
    static const char *const scripts[] = {"csv", "ddl", "dot", "junit", "mermaid", NULL};
    return text_find(text_of(script), scripts) >= 0;
}

static char *select_ids(Sql *sql, char *taken_query)
{
    g_autofree char *query = taken_query;
    g_autoptr(Rows) rows = sql_rows(sql, query, NULL);
    return g_strdup(rows->count ? row_text((Row){rows, 0}, "ids").bytes : "");
}

static char *baseline_ids(Sql *sql, const char *ids)
{
    g_auto(GStrv) each = g_strsplit(ids, ",", 0);
    GString *baselines = g_string_new("0");
    for (int i = 0; each[i]; i++)
        g_string_append_printf(baselines, ",%" G_GUINT64_FORMAT,
                               snapshot_baseline_id(sql, g_ascii_strtoull(each[i], NULL, 10)));
    return g_string_free(baselines, false);
}

/* A user's script may ask for any load's profile, and the copy could not make one. */
static bool profile_all(const Session *session, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Rows) waiting = sql_rows(
        sql,
        "SELECT max(id) AS id FROM assay_snapshot WHERE profiled_at ISNULL GROUP BY dataset_id",
        NULL);
    for (guint i = 0; i < waiting->count && !sqlite3_db_readonly(sql->db, "main"); i++) {
        g_autoptr(Snapshot) load = snapshot_by_id(sql, row_count((Row){waiting, i}, "id"));
        if (load && !history_provide_profiles(session, load, error))
            return false;
    }
    return sql_check(sql, error);
}

static MaskedCopy *open_gate(const Session *session, const ExportRequest *request, const char *ids,
                             GError **error)
{
    Sql *sql = &session->workbench->sql;
    bool is_page = g_str_equal(request->script, PAGE_SCRIPT);
    bool is_xml = g_str_equal(request->script, "dataprofile");
    bool reads_parents = is_xml || g_str_equal(request->script, "rules");
    g_autofree char *named =
        g_strjoin(request->compared_ids ? "," : "", ids, request->compared_ids, NULL);
    g_autofree char *baselines = baseline_ids(sql, named);
    g_autofree char *related =
        select_ids(sql, g_strdup_printf(RELATED_LOADS, named, baselines, reads_parents));
    g_autofree char *history =
        is_page ? select_ids(sql, g_strdup_printf(WHOLE_HISTORY, related, ids)) : NULL;
    MaskedCopyRequest wanted = {
        {.level = request->is_redacted ? COPY_SHAPE : COPY_VALUES,
         .is_for_script = true,
         .keeps_answers = is_xml,
         .max_values = g_str_equal(request->script, "markdown") ? VALUES_IN_MARKDOWN : 0},
        .output_ids = is_page ? related : ids,
        .shows_personal = request->shows_personal};
    if (!request->is_users_script) {
        wanted.copy.snapshot_ids = is_page ? history : related;
        wanted.copy.listed_ids = wanted.output_ids;
    }
    if (!request->is_redacted &&
        (request->is_users_script || rarely_reads_lists(request->script))) {
        wanted.copy.listed_ids = request->is_users_script && request->references[0] ? ids : "";
        wanted.may_add_lists = true;
    }
    Workbench *copy = sql_check(sql, error)
                          ? workbench_open_scratch(session->budget, session->workbench->path, error)
                          : NULL;
    return copy ? masked_copy_open(session, copy, &wanted, error) : NULL;
}

static Exported *run_script(const Session *session, const ExportRequest *request,
                            const GPtrArray *snapshots, MaskedCopy *masked_copy, GError **error)
{
    ExportScript script = {
        .script = request->script,
        .snapshots = snapshots,
        .options = request->options,
        .has_named_snapshots = request->references[0],
        .is_raw = request->is_raw,
        .is_to_folder = request->is_to_folder,
        .masked_copy = masked_copy,
    };
    ScriptOutput *output = scripts_run_export(session, &script, error);
    return output ? g_memdup2(&(Exported){.output = output}, sizeof(Exported)) : NULL;
}

Exported *export_run(const Session *session, const ExportRequest *request, GError **error)
{
    g_autoptr(GPtrArray) snapshots = measure_references(session, request->references, error);
    if (!snapshots)
        return NULL;
    /* The report shows each dataset's history, which needs all of its snapshots profiled. */
    for (guint i = 0; g_str_equal(request->script, PAGE_SCRIPT) && i < snapshots->len; i++)
        if (!history_provide_profiles(session, snapshots->pdata[i], error))
            return NULL;
    /* With nothing to mask, a user's script may read all of the workbench, as a rule file can. */
    if (request->is_users_script && request->shows_personal)
        return run_script(session, request, snapshots, NULL, error);
    g_autofree char *ids = snapshot_ids(snapshots);
    g_autoptr(MaskedCopy) gate = !request->is_users_script || profile_all(session, error)
                                     ? open_gate(session, request, ids, error)
                                     : NULL;
    Exported *exported = gate ? run_script(session, request, snapshots, gate, error) : NULL;
    if (exported)
        exported->disclosure = disclosure_of(gate, ids);
    return exported;
}

void exported_free(Exported *exported)
{
    script_output_free(exported->output);
    disclosure_clear(&exported->disclosure);
    g_free(exported);
}
