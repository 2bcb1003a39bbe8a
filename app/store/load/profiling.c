#include "profiling.h"

#include "base/name.h"
#include "script/scripts.h"
#include "ssis/dataprofile/answer.h"
#include "store/discoveries.h"
#include "store/row_reader.h"
#include "store/stored_profile.h"
#include "values/declared.h"

static void keep_value_format(Evidence *evidence, const ValueFormats *restated)
{
    ValueFormat own = evidence->previous;
    if (!restated->mark && (own == VALUE_FORMAT_POINT || own == VALUE_FORMAT_COMMA))
        evidence->pinned.mark = own;
    if (!restated->order && (own == VALUE_FORMAT_DMY || own == VALUE_FORMAT_MDY))
        evidence->pinned.order = own;
}

/* A file from another place may share no more than its name with the precedent. Its decimal mark
 * and day order then apply only if the user has named the dataset, and with a notice. */
static void doubt_value_format(Evidence *evidence, const Measurement *measurement)
{
    if (measurement->is_named) {
        evidence->previous_source = measurement->other_place;
    } else if (evidence->previous != VALUE_FORMAT_CODE) {
        evidence->has_comma_elsewhere = evidence->previous == VALUE_FORMAT_COMMA;
        evidence->previous = VALUE_FORMAT_NONE;
    }
}

static void recall_value_formats(Sql *sql, const Measurement *measurement, GHashTable *places,
                                 Evidence *evidence)
{
    g_autoptr(Rows) columns = snapshot_columns(sql, measurement->precedent);
    for (guint i = 0; i < columns->count; i++) {
        int place = name_index_find(places, row_string((Row){columns, i}, "name"));
        int convention = text_find(row_text((Row){columns, i}, "convention"), VALUE_FORMAT_NAMES);
        if (place < 0)
            continue;
        evidence[place].was_boolean =
            text_equal(row_text((Row){columns, i}, "type"), text_of(TYPE_NAMES[TYPE_BOOLEAN]));
        evidence[place].previous = MAX(convention, VALUE_FORMAT_NONE);
        if (measurement->restated)
            keep_value_format(&evidence[place], measurement->restated);
        if (measurement->other_place)
            doubt_value_format(&evidence[place], measurement);
    }
}

/* A database's types and collations hold, unless the user says otherwise. */
static void heed_declarations(Sql *sql, const Snapshot *snapshot, Evidence *evidence, guint count)
{
    g_autoptr(Rows) columns = snapshot_columns(sql, snapshot);
    for (guint i = 0; i < MIN(columns->count, count); i++) {
        Row column = {columns, i};
        if (evidence[i].comparison == COMPARE_VALUE && row_has(column, "collation"))
            evidence[i].comparison = declared_comparison(row_string(column, "collation"));
        if (!row_has(column, "declared_type"))
            continue;
        evidence[i].pinned_type = declared_value_type(row_string(column, "declared_type"));
        evidence[i].is_declared_text = evidence[i].pinned_type == TYPE_TEXT;
        if (!evidence[i].is_declared_text)
            evidence[i].pinned = (ValueFormats){VALUE_FORMAT_POINT, VALUE_FORMAT_NONE};
    }
}

Profiler *measure_begin(const Session *session, const Measurement *measurement)
{
    const Settings *settings = measurement->settings;
    guint count = g_strv_length((GStrv)measurement->columns);
    g_autofree Evidence *evidence = g_new(Evidence, count);
    for (guint i = 0; i < count; i++)
        evidence[i] = (Evidence){
            .pinned = settings->conventions,
            .comparison = settings->comparison,
            .has_placeholders = !settings->null_markers,
            .doubts_point = measurement->doubts_point,
        };
    heed_declarations(&session->workbench->sql, measurement->snapshot, evidence, count);
    g_autoptr(GHashTable) places = name_index_new(measurement->columns);
    for (guint i = 0; i < settings->types->len; i++) {
        int place = name_index_find(places, settings->typed_columns->pdata[i]);
        if (place >= 0)
            evidence[place].pinned_type = g_array_index(settings->types, ValueType, i);
    }
    if (measurement->precedent)
        recall_value_formats(&session->workbench->sql, measurement, places, evidence);
    for (guint i = 0; measurement->advise && i < count; i++)
        measurement->advise(measurement->context, i, &evidence[i]);
    return profiler_new(count, evidence,
                        (ProfilerSettings){session->threads, session->budget, measurement->has_rows,
                                           measurement->finds_types_only});
}

bool measure_end(const Session *session, const Measurement *measurement, Profiler *profiler,
                 GError **error)
{
    const Snapshot *snapshot = measurement->snapshot;
    Sql *sql = &session->workbench->sql;
    g_autoptr(Profile) profile = profiler_finish(profiler, &session->progress, error);
    if (!profile)
        return false;
    session->progress.report(session->progress.context, (Advance){.stage = "saving"});
    stored_profile_write_types(sql, snapshot, profile);
    if (!measurement->finds_types_only)
        stored_profile_write(sql, snapshot, profile);
    for (guint i = 0; i < profile->column_count; i++) {
        const char *name = measurement->columns[i];
        if (profile->columns[i].notice)
            session_notice(session, "%s: column %s %s", snapshot->dataset, name,
                           profile->columns[i].notice);
    }
    return sql_check(sql, error) &&
           (measurement->finds_types_only || session->skips_warnings ||
            scripts_run_built_in_rules(session, snapshot, false, NULL, error));
}

bool measure_check_types(const char *const *options, const char *const *columns, GError **error)
{
    g_autoptr(Settings) settings = settings_parse(options, error);
    g_autoptr(GHashTable) places = name_index_new(columns);
    for (guint i = 0; settings && i < settings->typed_columns->len; i++) {
        const char *name = settings->typed_columns->pdata[i];
        if (name_index_find(places, name) < 0) {
            g_autofree char *advice = name_advice(name, columns);
            return fail(error, "has no column named %s, which --type names.%s", name, advice);
        }
    }
    return settings != NULL;
}

static bool measure_rows(const Session *session, const Snapshot *snapshot, const char *const *given,
                         GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_auto(GStrv) earlier = snapshot_options(sql, snapshot);
    g_auto(GStrv) inherited = settings_inherit((const char *const *)earlier, given);
    g_auto(GStrv) options = settings_join((const char *const *)inherited, given);
    g_autoptr(Settings) settings = settings_parse((const char *const *)options, error);
    g_autoptr(Source) source =
        settings ? row_reader_open(sql, snapshot, (Excerpt){0}, error) : NULL;
    if (!source || !measure_check_types(given, (const char *const *)source->names, error))
        return false;

    g_autoptr(Settings) restated = settings_parse(given, NULL);
    Measurement measurement = {snapshot,
                               (const char *const *)source->names,
                               settings,
                               snapshot,
                               &restated->conventions,
                               .has_rows = true};
    g_autoptr(Profiler) profiler = measure_begin(session, &measurement);
    Load load = {profiler,
                 source->column_count,
                 .threads = session->threads,
                 .batch_rows = session->batch_rows,
                 .progress = &session->progress,
                 .cancel = session->budget->cancel};
    snapshot_set_options(sql, snapshot, (const char *const *)options);
    if (given[0]) {
        discoveries_forget(sql, snapshot->id);
        answers_forget(sql, snapshot);
        answers_forget_onto(sql, snapshot);
    }
    return load_add(&load, source, NULL, snapshot->dataset, error) &&
           measure_end(session, &measurement, profiler, error);
}

bool measure_stored(const Session *session, const Snapshot *snapshot, const char *const *options,
                    GError **error)
{
    for (int i = 0; options[i]; i++)
        if (!setting_is_about_values(options[i]))
            return fail(error, "--%.*s is for reading a file, and %s is a stored snapshot.",
                        (int)strcspn(options[i], "="), options[i], snapshot->dataset);
    workbench_begin(session->workbench);
    /* Another process may have pruned it while this one waited. */
    g_autoptr(Snapshot) current = snapshot_by_id(&session->workbench->sql, snapshot->id);
    bool ok = sql_check(&session->workbench->sql, error) &&
              (current && current->rows_table
                   ? measure_rows(session, current, options, error)
                   : fail(error, "has no rows to profile again: they were pruned, or never kept."));
    if (workbench_end(session->workbench, ok, error))
        return true;
    error_locate(error, snapshot->dataset);
    return false;
}

bool measure_if_missing(const Session *session, const Snapshot *snapshot, GError **error)
{
    return snapshot->is_profiled ||
           measure_stored(session, snapshot, (const char *const[]){NULL}, error);
}

GPtrArray *measure_references(const Session *session, const char *const *references, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_auto(GStrv) all = references[0] ? NULL : dataset_names(sql);
    g_autoptr(GPtrArray) snapshots = snapshots_new();
    for (const char *const *at = all ? (const char *const *)all : references; *at; at++) {
        Snapshot *snapshot = snapshot_find(sql, *at, error);
        if (!snapshot)
            return NULL;
        g_ptr_array_add(snapshots, snapshot);
        if (!measure_if_missing(session, snapshot, error))
            return NULL;
    }
    return sql_check(sql, error) ? g_steal_pointer(&snapshots) : NULL;
}
