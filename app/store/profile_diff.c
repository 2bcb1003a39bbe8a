#include "profile_diff.h"

#include "base/name.h"
#include "changes.h"
#include "diff/drift/drift.h"
#include "diff/drift/history_check.h"
#include "portraits.h"
#include "settings.h"
#include "store/load/profiling.h"

DiffSettings *diff_settings_new(Sql *sql, const Snapshot *before, const Snapshot *after,
                                const char *const *given, bool checks_names, GError **error)
{
    g_auto(GStrv) stored = changes_settings(sql, after);
    g_auto(GStrv) settings = settings_join((const char *const *)stored, given);
    g_autoptr(DriftLimits) limits = drift_limits_parse((const char *const *)settings, error);
    if (!limits)
        return NULL;
    guint first_given = 0;
    for (int i = 0; stored[i]; i++)
        first_given += g_str_has_prefix(stored[i], "ignore=");
    g_auto(GStrv) old_names = snapshot_column_names(sql, before);
    g_auto(GStrv) new_names = snapshot_column_names(sql, after);
    g_auto(GStrv) known =
        settings_join((const char *const *)new_names, (const char *const *)old_names);
    g_autoptr(GStrvBuilder) ignored = g_strv_builder_new();
    for (guint i = 0; i < limits->ignored->len; i++) {
        g_auto(GStrv) names =
            name_split_list(limits->ignored->pdata[i], (const char *const *)known);
        for (int n = 0; checks_names && i >= first_given && names[n]; n++)
            if (name_find(names[n], (const char *const *)old_names) < 0 &&
                snapshot_find_column(sql, after, names[n], error) < 0)
                return NULL;
        g_strv_builder_addv(ignored, (const char **)names);
    }
    g_auto(GStrv) all = g_strv_builder_end(ignored);
    DiffSettings *terms = g_new(DiffSettings, 1);
    *terms = (DiffSettings){g_steal_pointer(&limits), name_index_new((const char *const *)all)};
    return terms;
}

void diff_settings_free(DiffSettings *terms)
{
    drift_limits_free(terms->limits);
    g_hash_table_unref(terms->ignored);
    g_free(terms);
}

/* A history tells what one step is usually like, so it serves for a load and its baseline alone. */
static void consult_history(Sql *sql, const Snapshot *before, const Snapshot *after,
                            const DiffSettings *terms, GPtrArray *changes)
{
    g_autoptr(Snapshot) baseline = snapshot_baseline(sql, after);
    g_autoptr(GPtrArray) loads = baseline && baseline->id == before->id
                                     ? changes_history(sql, before, MAX_EARLIER_LOADS)
                                     : NULL;
    if (!loads || loads->len < MIN_EARLIER_LOADS)
        return;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->is_significant && change->kind < MEASURED_KINDS && change->column)
            g_ptr_array_add(columns, change->column);
    }
    g_ptr_array_add(columns, NULL);
    g_autoptr(GHashTable) names = name_index_new((const char *const *)columns->pdata);
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func((GDestroyNotify)portrait_free);
    for (guint i = 0; i < loads->len; i++)
        g_ptr_array_add(history,
                        portrait_load(sql, loads->pdata[i], (PortraitCut){names, true, true, 0}));
    precedent_weigh(changes, history, terms->limits);
}

GPtrArray *diff_profiles(const Session *session, const Snapshot *before, const Snapshot *after,
                         const DiffSettings *terms, GError **error)
{
    if (!measure_if_missing(session, before, error) || !measure_if_missing(session, after, error))
        return NULL;
    Sql *sql = &session->workbench->sql;
    workbench_begin_reading(session->workbench);
    g_autoptr(Portrait) old =
        portrait_load(sql, before, (PortraitCut){terms->ignored, .other_id = after->id});
    g_autoptr(Portrait) new =
        portrait_load(sql, after, (PortraitCut){terms->ignored, .other_id = before->id});
    if (!old->has_values || !new->has_values)
        session_notice(session,
                       "%s was shared without values, so only counts and forms are compared.",
                       (old->has_values ? after : before)->title);
    g_autoptr(GPtrArray) changes = drift_between(old, new, terms->limits, sql->cancel);
    consult_history(sql, before, after, terms, changes);
    return workbench_end(session->workbench, true, error) ? g_steal_pointer(&changes) : NULL;
}

GPtrArray *diff_with_settings(const Session *session, const Snapshot *before, const Snapshot *after,
                              const char *const *settings, GError **error)
{
    g_autoptr(DiffSettings) terms =
        diff_settings_new(&session->workbench->sql, before, after, settings, true, error);
    return terms ? diff_profiles(session, before, after, terms, error) : NULL;
}
