#include "export.h"

#include "script/bind_report.h"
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

static Exported *run_script(SandboxSettings settings, const ExportRequest *request, GStrv loads,
                            GError **error)
{
    GVariantDict arguments = G_VARIANT_DICT_INIT(NULL);
    g_variant_dict_insert(&arguments, "script", "^ay", request->script);
    g_variant_dict_insert(&arguments, "loads", "^aay", loads);
    g_variant_dict_insert(&arguments, "options", "^aay", request->options);
    g_variant_dict_insert(&arguments, "is_raw", "b", request->is_raw);
    g_variant_dict_insert(&arguments, "has_named_loads", "b", request->references[0] != NULL);
    g_variant_dict_insert(&arguments, "is_to_folder", "b", request->is_to_folder);
    g_autoptr(Sandbox) sandbox = sandbox_new(settings);
    g_autoptr(GVariant) answer =
        sandbox_run(sandbox, "assay.exporting", g_variant_dict_end(&arguments), error);
    if (!answer)
        return NULL;
    Exported *exported = g_new0(Exported, 1);
    exported->text = text_copy(sandbox_output(sandbox));
    g_variant_lookup(answer, "files", "^aay", &exported->files);
    g_variant_lookup(answer, "starts", "^aay", &exported->starts);
    return exported;
}

Exported *export_run(const Session *session, const ExportRequest *request, GError **error)
{
    g_autoptr(GPtrArray) snapshots = measure_references(session, request->references, error);
    bool is_page = g_str_equal(request->script, PAGE_SCRIPT);
    if (!snapshots || (is_page && !page_prepare(session, snapshots, error)))
        return NULL;
    g_auto(GStrv) loads = snapshot_titles(snapshots);
    SandboxSettings settings = {session, .more_functions = is_page ? PAGE_FUNCTIONS : NULL};
    /* With nothing to mask, a user's script may read all of the workbench, as a rule file can. */
    if (request->is_users_script && request->shows_personal) {
        settings.provide_profile = measure_if_missing;
        return run_script(settings, request, loads, error);
    }
    g_autofree char *ids = snapshot_ids(snapshots);
    g_autoptr(MaskedCopy) gate = !request->is_users_script || profile_all(session, error)
                                     ? open_gate(session, request, ids, error)
                                     : NULL;
    settings.gate = gate;
    Exported *exported = gate ? run_script(settings, request, loads, error) : NULL;
    if (exported)
        exported->disclosure = disclosure_of(gate, ids);
    return exported;
}

void exported_free(Exported *exported)
{
    g_string_free(exported->text, true);
    g_strfreev(exported->files);
    g_strfreev(exported->starts);
    disclosure_clear(&exported->disclosure);
    g_free(exported);
}

Text exported_file(const Exported *exported, guint index)
{
    const char *text = exported->text->str;
    const char *next = exported->starts[index + 1];
    return text_between(text + g_ascii_strtoull(exported->starts[index], NULL, 10),
                        text + (next ? g_ascii_strtoull(next, NULL, 10) : exported->text->len));
}
