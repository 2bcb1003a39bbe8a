#include "ingest.h"

#include "base/name.h"
#include "dataset_names.h"
#include "file_dates.h"
#include "same_extract.h"
#include "store/reports.h"

enum {
    MAX_PLACES = 100 /* of the latest sources, which are searched for one from the same place */
};

typedef struct {
    const Session *session;
    const IngestRequest *request;
    Item *const *items;
    guint item_count;

    char *source; /* as it is stored */
    Naming naming;
    Snapshot *previous;
    Snapshot *precedent; /* a load that failed its check teaches the next nothing */
    char *other_place;   /* the precedent's source, if that is from another place; or NULL */
    GStrv options;
    Settings *settings;
    Source *first_source; /* kept open, since a pipe cannot be opened twice */
    GPtrArray *columns;   /* ended by NULL */
    Snapshot *snapshot;
    RowWriter *writer;

    GString *layout; /* of the first source */
    GString *digest;
    guint64 short_row_count;
} Ingest;

static void ingest_clear(Ingest *job)
{
    naming_clear(&job->naming);
    g_clear_pointer(&job->previous, snapshot_free);
    g_clear_pointer(&job->precedent, snapshot_free);
    g_free(job->other_place);
    g_free(job->source);
    g_strfreev(job->options);
    g_clear_pointer(&job->settings, settings_free);
    g_clear_pointer(&job->first_source, source_free);
    g_ptr_array_unref(job->columns);
    g_clear_pointer(&job->snapshot, snapshot_free);
    g_clear_pointer(&job->writer, row_writer_free);
    g_string_free(job->layout, true);
    g_string_free(job->digest, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ingest, ingest_clear)

static const char *const *column_names(const Ingest *job)
{
    return (const char *const *)job->columns->pdata;
}

/* The latest snapshot of the dataset that is from the same place as the source; or NULL. */
static Snapshot *find_from_same_place(Sql *sql, const Snapshot *latest, const char *source,
                                      bool must_be_good)
{
    g_autoptr(Rows) earlier = sql_rows(
        sql,
        "SELECT max(id) AS id, source FROM assay_snapshot WHERE dataset_id = ? AND (NOT ? OR " IS_GOOD
        ") GROUP BY source ORDER BY 1 DESC LIMIT ?",
        SQL_VALUES(sql_int(latest->dataset_id), sql_int(must_be_good), sql_int(MAX_PLACES)));
    for (guint i = 0; i < earlier->count; i++)
        if (place_is_same(source, row_string((Row){earlier, i}, "source")))
            return snapshot_by_id(sql, row_count((Row){earlier, i}, "id"));
    return NULL;
}

static void add_options(GStrvBuilder *options, Sql *sql, const Snapshot *snapshot,
                        bool of_value_formats)
{
    g_auto(GStrv) stored = snapshot_options(sql, snapshot);
    for (int i = 0; stored[i]; i++)
        if (of_value_formats == (g_str_has_prefix(stored[i], "decimal-mark=") ||
                                 g_str_has_prefix(stored[i], "date-order=")))
            g_strv_builder_add(options, stored[i]);
}

/* The options that a load takes over from the dataset's latest one, which may be NULL. A place that
 * has been loaded from before keeps its own decimal mark and day order. */
static GStrv inherit_options(Sql *sql, const IngestRequest *request, const Snapshot *latest,
                             const char *source)
{
    if (!latest || request->forgets_options || request->has_all_options)
        return g_new0(char *, 1);
    g_autoptr(Snapshot) local = find_from_same_place(sql, latest, source, false);
    g_auto(GStrv) earlier = NULL;
    if (local && local->id != latest->id) {
        g_autoptr(GStrvBuilder) options = g_strv_builder_new();
        add_options(options, sql, latest, false);
        add_options(options, sql, local, true);
        earlier = g_strv_builder_end(options);
    } else {
        earlier = snapshot_options(sql, latest);
    }
    return settings_inherit((const char *const *)earlier, request->options);
}

/* Files of one name may come from places that write numbers and dates differently. So the last good
 * load from the same place goes before the last good load of all. */
static void choose_precedent(Ingest *job)
{
    Sql *sql = &job->session->workbench->sql;
    if (!job->previous || job->request->forgets_options)
        return;
    job->precedent = find_from_same_place(sql, job->previous, job->source, true);
    if (job->precedent)
        return;
    job->precedent = snapshot_next_baseline(sql, job->naming.dataset);
    g_autoptr(Rows) found = job->precedent ? report_snapshot(sql, job->precedent) : NULL;
    if (found && found->count)
        job->other_place = g_strdup(row_string((Row){found, 0}, "source"));
}

static bool settle_options(Ingest *job, GError **error)
{
    Sql *sql = &job->session->workbench->sql;
    const IngestRequest *request = job->request;
    job->previous = snapshot_latest(sql, job->naming.dataset);
    choose_precedent(job);
    g_auto(GStrv) inherited = inherit_options(sql, request, job->previous, job->source);
    if (job->previous && inherited[0]) {
        g_autofree char *typed = settings_describe((const char *const *)inherited);
        session_notice(job->session, "%s keeps %s from its last load; --forget-options drops that.",
                       job->previous->dataset, typed);
    }
    job->options = settings_join((const char *const *)inherited, request->options);
    job->settings = settings_parse((const char *const *)job->options, error);
    return job->settings && sql_check(sql, error);
}

/* Among several tables, an empty one is passed over: the result is then NULL with no error. */
static Source *open_item(const Ingest *job, guint index, GError **error)
{
    GError *failure = NULL;
    ReadOptions reading = job->settings->reading;
    Source *source = item_open(job->items[index], &reading, &failure);
    items_move_on(job->items, job->item_count, index);
    if (job->item_count > 1 && g_error_matches(failure, ASSAY_ERROR, ASSAY_ERROR_NO_TABLE) &&
        job->items[index]->may_be_empty)
        g_clear_error(&failure);
    error_locate(&failure, job->items[index]->title);
    if (failure)
        g_propagate_error(error, failure);
    return source;
}

static bool gather_columns(Ingest *job, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < job->item_count; i++) {
        GError *failure = NULL;
        g_autoptr(Source) source = open_item(job, i, &failure);
        if (failure) {
            g_propagate_error(error, failure);
            return false;
        }
        for (guint column = 0; source && column < source->column_count; column++)
            if (g_hash_table_add(known, name_key(source->names[column])))
                g_ptr_array_add(job->columns, g_strdup(source->names[column]));
        if (i == 0)
            job->first_source = g_steal_pointer(&source);
    }
    return job->columns->len || fail(error, "%s: holds no table.", job->items[0]->path);
}

/* Keeps the columns that --columns names, in the table's order. */
static bool pick_columns(Ingest *job, GError **error)
{
    const GPtrArray *lists = job->settings->columns;
    g_autoptr(GHashTable) places = name_index_new(column_names(job));
    g_autofree bool *is_picked = g_new0(bool, job->columns->len);
    for (guint i = 0; i < lists->len; i++) {
        g_auto(GStrv) names = name_split_list(lists->pdata[i], column_names(job));
        for (int n = 0; names[n]; n++) {
            int place = name_index_find(places, names[n]);
            if (place < 0) {
                g_autofree char *advice = name_advice(names[n], column_names(job));
                return fail(error, "has no column named %s, which --columns names.%s", names[n],
                            advice);
            }
            is_picked[place] = true;
        }
    }
    for (guint i = job->columns->len; i-- > 0;)
        if (!is_picked[i])
            g_ptr_array_remove_index(job->columns, i);
    return true;
}

static bool check_columns(Ingest *job, GError **error)
{
    if (!job->request->is_staged &&
        (!measure_check_types(job->request->options, column_names(job), error) ||
         (job->settings->columns && !pick_columns(job, error))))
        return false;
    guint count = job->columns->len;
    if (count > MAX_COLUMNS)
        return fail(error, "has %s columns, and the limit is %s.", COUNT_TEXT(count),
                    COUNT_TEXT(MAX_COLUMNS));
    if (count > MAX_STORED_COLUMNS && job->request->keeps_rows)
        return fail(
            error,
            "has %s columns, and a snapshot holds at most %s.\n"
            "  Use profile --no-rows to keep the profile alone, or pick some with --columns.",
            COUNT_TEXT(count), COUNT_TEXT(MAX_STORED_COLUMNS));
    return true;
}

static bool add_source(Ingest *job, Load *load, Source *source, const char *title, GError **error)
{
    if (!job->items[0]->source)
        session_notice(job->session, "%s: %s", title, source->layout->str);
    g_autoptr(GHashTable) places = name_index_new((const char *const *)source->names);
    g_autofree int *columns = g_new(int, load->column_count);
    guint missing = 0;
    for (guint i = 0; i < load->column_count; i++) {
        columns[i] = name_index_find(places, column_names(job)[i]);
        missing += columns[i] < 0;
    }
    if (missing)
        session_notice(job->session,
                       "%s: lacks %u of the dataset's columns, so its rows are null there.", title,
                       missing);
    if (!load_add(load, source, columns, title, error)) {
        error_locate(error, title);
        return false;
    }
    for (guint i = 0; i < source->notices->len; i++)
        session_notice(job->session, "%s: %s", title, (const char *)source->notices->pdata[i]);
    if (!job->layout->len)
        g_string_assign(job->layout, source->layout->str);
    g_string_append(job->digest, source->digest ? source->digest : "");
    job->snapshot->is_sample |= source->is_sample;
    job->short_row_count += source->padded_count;
    return true;
}

static bool add_sources(Ingest *job, Load *load, GError **error)
{
    for (guint i = 0; i < job->item_count; i++) {
        GError *failure = NULL;
        g_autoptr(Source) source =
            i ? open_item(job, i, &failure) : g_steal_pointer(&job->first_source);
        if (failure) {
            g_propagate_error(error, failure);
            return false;
        }
        if (source && !add_source(job, load, source, job->items[i]->title, error))
            return false;
    }
    return true;
}

/* A foreign key's table is taken to be the dataset that it would become beside this one. A source
 * that lies in no file names the dataset itself. */
static char *name_parent(const Ingest *job, const DeclaredKey *key)
{
    Item parent = *job->items[0];
    if (!key->parent || parent.source)
        return g_strdup(key->parent);
    bool is_itself = names_match(key->parent, parent.member);
    parent.member = key->parent;
    parent.is_one_of_many = true;
    g_auto(Naming) naming = {0};
    naming_choose(&naming, &parent, is_itself ? job->naming.dataset : NULL, NULL, NULL);
    return g_steal_pointer(&naming.dataset);
}

static void store_declarations(const Ingest *job, const Source *source)
{
    Sql *sql = &job->session->workbench->sql;
    for (guint i = 0; i < source->keys->len; i++) {
        g_autofree char *parent = name_parent(job, source->keys->pdata[i]);
        snapshot_add_declared_key(sql, job->snapshot, source->keys->pdata[i], parent);
    }
    g_autoptr(GHashTable) places =
        source->declarations ? name_index_new((const char *const *)source->names) : NULL;
    for (guint i = 0; places && i < job->columns->len; i++) {
        const Declaration *declaration =
            &source->declarations[name_index_find(places, column_names(job)[i])];
        if (declaration->type || declaration->collation)
            snapshot_declare_column(sql, job->snapshot, i, declaration);
    }
}

/* All that is known before the rows. */
static void describe_snapshot(const Ingest *job)
{
    const IngestRequest *request = job->request;
    Sql *sql = &job->session->workbench->sql;
    snapshot_set_options(sql, job->snapshot, (const char *const *)job->options);
    if (job->item_count == 1)
        store_declarations(job, job->first_source);
    if (request->is_in_batch)
        sql_run(sql, "UPDATE assay_snapshot SET batch = coalesce(nullif(?, 0), id) WHERE id = ?",
                SQL_VALUES(sql_int(request->batch), sql_int(job->snapshot->id)));
    if (request->awaited_checks)
        awaited_checks_store(sql, job->snapshot, request->awaited_checks);
    if (request->annotate)
        request->annotate(request->context, job->snapshot);
}

static bool fill_snapshot(Ingest *job, GError **error)
{
    const Session *session = job->session;
    const IngestRequest *request = job->request;
    Sql *sql = &session->workbench->sql;
    job->snapshot = snapshot_create(sql, job->naming.dataset, job->naming.label, job->source,
                                    column_names(job), request->keeps_rows);
    if (!sql_check(sql, error))
        return false;
    describe_snapshot(job);
    if (request->keeps_rows)
        job->writer = row_writer_new(sql, job->snapshot->rows_table, job->columns->len);

    Measurement measurement = {
        .snapshot = job->snapshot,
        .columns = column_names(job),
        .settings = job->settings,
        .precedent = job->precedent,
        .other_place = job->other_place,
        .is_named = request->as != NULL,
        .has_rows = request->keeps_rows,
        .doubts_point = job->first_source && job->first_source->doubts_point,
        .finds_types_only = !request->profiles,
        .advise = request->advise,
        .context = request->context,
    };
    g_autoptr(Profiler) profiler = measure_begin(session, &measurement);
    const GPtrArray *markers = request->is_staged ? NULL : job->settings->null_markers;
    Load load = {
        .profiler = profiler,
        .column_count = job->columns->len,
        .sql = sql,
        .cancel = sql->cancel,
        .snapshot = job->snapshot,
        .writer = job->writer,
        .null_markers = markers ? (const char *const *)markers->pdata : NULL,
        .threads = session->threads,
        .batch_rows = session->batch_rows,
        .progress = &session->progress,
    };
    workbench_start_syncing(session->workbench);
    if (!add_sources(job, &load, error))
        return false;
    snapshot_complete(sql, job->snapshot, load.row_count, job->short_row_count, job->layout->str,
                      job->digest->str);
    job->snapshot->is_profiled = request->profiles;
    return measure_end(session, &measurement, profiler, error);
}

static void remark(const Ingest *job)
{
    const Snapshot *snapshot = job->snapshot;
    if (job->naming.is_from_date)
        session_notice(
            job->session,
            "%s: the date in its name makes it load %" G_GUINT64_FORMAT " of %s, labelled %s.",
            job->items[0]->title, snapshot->version, snapshot->dataset, job->naming.label);
    g_autoptr(Rows) before = job->previous && job->naming.is_from_date
                                 ? report_snapshot(&job->session->workbench->sql, job->previous)
                                 : NULL;
    const char *label = before && before->count ? row_string((Row){before, 0}, "label") : NULL;
    if (label && dating_precedes(job->naming.label, label))
        session_notice(job->session,
                       "%s is dated before %s (%s), but follows it and is compared with it.",
                       snapshot->title, job->previous->title, label);
    if (job->previous && g_strcmp0(job->previous->digest, snapshot->digest) == 0)
        session_notice(job->session,
                       "%s is identical to the previous load, %s: the source has the same bytes.",
                       snapshot->title, job->previous->title);
}

/* What assay_snapshots.source holds. A zip may have files of one name in several folders, so a file
 * in such a folder is recorded with its path in the zip. */
static char *describe_source(const char *origin, Item *const *items, guint item_count)
{
    const Item *first = items[0];
    if (first->source)
        return g_strdup(origin);
    if (g_str_equal(origin, "-"))
        return g_strdup(first->title);
    g_autofree char *absolute =
        g_canonicalize_filename(item_count > 1 ? origin : first->path, NULL);
    bool is_nested =
        item_count == 1 && first->is_stream && first->member && strchr(first->member, '/');
    g_autofree char *path = g_strjoin("/", absolute, is_nested ? first->member : NULL, NULL);
    return g_utf8_make_valid(path, -1);
}

Snapshot *ingest(const Session *session, const IngestRequest *request, const char *origin,
                 Item *const *items, guint item_count, GError **error)
{
    g_auto(Ingest) job = {session,
                          request,
                          items,
                          item_count,
                          .source = describe_source(origin, items, item_count),
                          .columns = g_ptr_array_new_null_terminated(1, g_free, true),
                          .layout = g_string_new(NULL),
                          .digest = g_string_new(NULL)};
    /* A folder as one dataset takes no label from the date in one of its files' names. */
    Item unnamed = {.stem = ""};
    if (!naming_choose(&job.naming, item_count > 1 ? &unnamed : items[0], request->as,
                       request->label, error) ||
        !settle_options(&job, error) || !gather_columns(&job, error))
        return NULL;
    if (!check_columns(&job, error)) {
        error_locate(error, item_count > 1 ? origin : items[0]->title);
        return NULL;
    }
    workbench_begin(session->workbench);
    if (!workbench_end(session->workbench, fill_snapshot(&job, error), error))
        return NULL;
    if (!request->is_staged)
        remark(&job);
    return g_steal_pointer(&job.snapshot);
}

static bool includes_all(GStrv options, GStrv others)
{
    for (int i = 0; others[i]; i++)
        if (!g_strv_contains((const char *const *)options, others[i]))
            return false;
    return true;
}

Snapshot *ingest_find_unchanged(const Session *session, const IngestRequest *request,
                                const Item *item)
{
    Sql *sql = &session->workbench->sql;
    g_auto(Naming) naming = {0};
    g_autoptr(Snapshot) latest = naming_choose(&naming, item, request->as, request->label, NULL)
                                     ? snapshot_latest(sql, naming.dataset)
                                     : NULL;
    if (!latest || request->forgets_options)
        return NULL;
    g_autoptr(Snapshot) known = snapshot_by_id(
        sql, (guint64)sql_run(
                 sql, "SELECT max(id) FROM assay_snapshot WHERE dataset_id = ? AND label IS ?",
                 SQL_VALUES(sql_int(latest->dataset_id), sql_text(naming.label))));
    /* The latest load must have the rows that are asked for. An older one may well be pruned. */
    if (!known || !known->digest ||
        (known->id == latest->id && request->keeps_rows && !known->rows_table))
        return NULL;
    g_autofree char *source = describe_source(item->path, (Item *const[]){(Item *)item}, 1);
    g_auto(GStrv) inherited = inherit_options(sql, request, latest, source);
    g_auto(GStrv) options = settings_join((const char *const *)inherited, request->options);
    g_auto(GStrv) stored = snapshot_options(sql, known);
    g_autoptr(Settings) settings = settings_parse((const char *const *)options, NULL);
    if (!settings || !includes_all(options, stored) || !includes_all(stored, options))
        return NULL;
    g_autofree char *digest = item_digest(item, &settings->reading);
    return g_strcmp0(digest, known->digest) == 0 ? g_steal_pointer(&known) : NULL;
}
