#include "profile_diff.h"

#include "base/name.h"
#include "changes.h"
#include "diff/drift/drift.h"
#include "store/load/profiling.h"
#include "stored_profile.h"

enum {
    COMPARED_PARTS =
        WITH_COLUMNS | WITH_VALUES | WITH_LENGTHS | WITH_PATTERNS | WITH_PERCENTILES | WITH_METRICS
};

static const char *const RELATION_NAMES[RELATION_KINDS + 1] = {"keys", "dependencies",
                                                               "inclusions"};

ProfileDiffSettings *profile_diff_settings_new(Sql *sql, const Snapshot *before,
                                               const Snapshot *after, DiffRequest given,
                                               bool checks_names, GError **error)
{
    DriftLimits limits = DEFAULT_DRIFT_LIMITS;
    g_auto(GStrv) thresholds = changes_settings(sql, after, "threshold");
    if (!drift_limits_set(&limits, (const char *const *)thresholds, error) ||
        !drift_limits_set(&limits, given.thresholds, error))
        return NULL;
    g_auto(GStrv) old_names = snapshot_column_names(sql, before);
    g_auto(GStrv) new_names = snapshot_column_names(sql, after);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_addv(names, (const char **)new_names);
    g_strv_builder_addv(names, (const char **)old_names);
    g_auto(GStrv) known = g_strv_builder_end(names);

    /* Only the given names are checked. A stored one may be of a column that is gone. */
    g_auto(GStrv) stored = changes_settings(sql, after, "ignore");
    g_autoptr(GStrvBuilder) ignored = g_strv_builder_new();
    g_strv_builder_addv(ignored, (const char **)stored);
    for (int i = 0; given.ignored && given.ignored[i]; i++) {
        g_auto(GStrv) listed = name_split_list(given.ignored[i], (const char *const *)known);
        for (int n = 0; checks_names && listed[n]; n++)
            if (name_find(listed[n], (const char *const *)old_names) < 0 &&
                snapshot_find_column(sql, after, listed[n], error) < 0)
                return NULL;
        g_strv_builder_addv(ignored, (const char **)listed);
    }
    g_auto(GStrv) all = g_strv_builder_end(ignored);
    ProfileDiffSettings *settings = g_new(ProfileDiffSettings, 1);
    *settings = (ProfileDiffSettings){limits, name_index_new((const char *const *)all)};
    return settings;
}

void profile_diff_settings_free(ProfileDiffSettings *settings)
{
    g_hash_table_unref(settings->ignored);
    g_free(settings);
}

static Relation read_relation(Sql *sql, Row row)
{
    Relation relation = {
        .kind = row_choice(row, "kind", RELATION_NAMES),
        .columns = sql_json_strings(sql, row_string(row, "columns")),
        .parent = g_strdup(row_string(row, "parent_dataset")),
        .violations = {row_real(row, "breach_count"), row_real(row, "checked_count")},
        .is_notable = row_integer(row, "is_notable"),
        .is_primary = row_has(row, "remark"),
    };
    if (relation.parent) {
        g_auto(GStrv) columns = sql_json_strings(sql, row_string(row, "parent_columns"));
        g_autofree char *list = g_strjoinv(", ", columns);
        relation.target = g_strdup_printf("%s (%s)", relation.parent, list);
    } else {
        relation.target = g_strdup(row_text(row, "dependent").bytes);
    }
    return relation;
}

/* `other` is the snapshot that this one is compared with. */
static RelationSet *load_relations(Sql *sql, const Profile *profile, const Snapshot *snapshot,
                                   const Snapshot *other)
{
    RelationSet *set = relation_set_new(profile);
    const SqlValue *id = SQL_VALUES(sql_int(snapshot->id));
    g_autoptr(Rows) searches =
        sql_rows(sql, "SELECT * FROM assay_search WHERE snapshot_id = ? ORDER BY run", id);
    if (!searches->count)
        return set;
    for (Row row = {searches, 0}; row.index < searches->count; row.index++)
        set->searches[row_choice(row, "kind", RELATION_NAMES)] = (RelationSearch){
            .was_made = !profile->is_imported,
            .max_columns = row_has(row, "max_columns") ? row_real(row, "max_columns") : INFINITY,
            .min_strength = row_real(row, "strength"),
        };
    /* A search may have covered thousands of tables. Only the parents of these two matter. */
    set->parents = sql_strings(
        sql,
        "SELECT name FROM assay_dataset d"
        " WHERE name IN (SELECT parent_dataset FROM assay_inclusion WHERE snapshot_id IN (?1, ?2))"
        " AND EXISTS (SELECT 1 FROM assay_snapshot s CROSS JOIN assay_search ON snapshot_id = s.id"
        " WHERE dataset_id = d.id AND kind = 'inclusions' AND run IN"
        " (SELECT run FROM assay_search WHERE snapshot_id = ?1 AND kind = 'inclusions'))",
        SQL_VALUES(*id, sql_int(other->id)));
    g_autoptr(Rows) found =
        sql_rows(sql, "SELECT * FROM assay_discovery WHERE snapshot_id = ?", id);
    for (Row row = {found, 0}; row.index < found->count; row.index++) {
        Relation relation = read_relation(sql, row);
        g_array_append_val(set->found, relation);
    }
    return set;
}

/* History tells how large one step usually is. So it applies only when a snapshot is compared with
 * its baseline. */
static void check_history(const Session *session, const Snapshot *before, const Snapshot *after,
                          const DriftLimits *limits, GPtrArray *changes)
{
    Sql *sql = &session->workbench->sql;
    if (snapshot_baseline_id(sql, after->id) != before->id)
        return;
    g_autoptr(GPtrArray) snapshots = changes_history(sql, before, DRIFT_MAX_HISTORY);
    if (snapshots->len < DRIFT_MIN_HISTORY)
        return;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->is_significant && change->kind < CHANGE_MEASURED_KINDS && change->column)
            g_ptr_array_add(columns, change->column);
    }
    g_ptr_array_add(columns, NULL);
    g_autoptr(GHashTable) names = name_index_new((const char *const *)columns->pdata);
    ProfileSelection selection = {COMPARED_PARTS, .only_columns = names};
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    for (guint i = 0; i < snapshots->len; i++)
        g_ptr_array_add(history, stored_profile_load(session, snapshots->pdata[i], selection));
    drift_check_history(changes, history, limits);
}

GPtrArray *profile_diff_run(const Session *session, const Snapshot *before, const Snapshot *after,
                            const ProfileDiffSettings *settings, GError **error)
{
    if (!profiling_ensure(session, before, error) || !profiling_ensure(session, after, error))
        return NULL;
    Sql *sql = &session->workbench->sql;
    workbench_begin_reading(session->workbench);
    ProfileSelection selection = {COMPARED_PARTS | WITH_FINDINGS,
                                  .skipped_columns = settings->ignored};
    g_autoptr(Profile) old = stored_profile_load(session, before, selection);
    g_autoptr(Profile) new = stored_profile_load(session, after, selection);
    g_autoptr(RelationSet) old_relations = load_relations(sql, old, before, after);
    g_autoptr(RelationSet) new_relations = load_relations(sql, new, after, before);
    if (old->is_redacted || new->is_redacted)
        session_notice(session,
                       "%s was shared without values, so its values and ranges are not compared.",
                       (old->is_redacted ? old : new)->title);
    g_autoptr(GPtrArray) changes =
        drift_find(old, new, (const RelationSet *[]){old_relations, new_relations},
                   &settings->limits, sql->cancel);
    check_history(session, before, after, &settings->limits, changes);
    return workbench_end(session->workbench, true, error) ? g_steal_pointer(&changes) : NULL;
}

GPtrArray *profile_diff_with_settings(const Session *session, const Snapshot *before,
                                      const Snapshot *after, DiffRequest given, GError **error)
{
    g_autoptr(ProfileDiffSettings) settings =
        profile_diff_settings_new(&session->workbench->sql, before, after, given, true, error);
    return settings ? profile_diff_run(session, before, after, settings, error) : NULL;
}
