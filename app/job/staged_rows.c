#include "staged_rows.h"

#include "appended.h"
#include "base/name.h"
#include "error_file.h"
#include "merge.h"
#include "store/condition.h"
#include "store/load/ingest.h"
#include "store/reports.h"

typedef struct {
    const Session *session;
    const LandingRequest *request;
    Snapshot *previous;     /* that the rows are added to; or NULL */
    LoadedTable *tables[2]; /* of that, for a merge, and of the staged rows */
    GStrv columns;
    Source *splice;
    Evidence *advice; /* by column, like the next */
    bool *is_typed;   /* by the old rows, which a few new ones do not overrule */
    char *digest;     /* of the new rows */
} Landing;

static void landing_clear(Landing *landing)
{
    g_clear_pointer(&landing->previous, snapshot_free);
    g_clear_pointer(&landing->tables[0], loaded_table_free);
    g_clear_pointer(&landing->tables[1], loaded_table_free);
    g_strfreev(landing->columns);
    g_free(landing->advice);
    g_free(landing->is_typed);
    g_free(landing->digest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Landing, landing_clear)

static Snapshot *find_previous(const Session *session, const Step *step)
{
    return step_has_mode(step, "full") ? NULL
                                       : snapshot_latest(&session->workbench->sql, step->name);
}

/* Whoever looks at an extract with `assay profile` makes it the latest load of its dataset. */
static bool check_succession(const Session *session, const Snapshot *previous, GError **error)
{
    Sql *sql = &session->workbench->sql;
    guint64 gathered = (guint64)sql_run(
        sql,
        "SELECT max(earlier.version) FROM assay_snapshot s JOIN assay_snapshot earlier USING (dataset_id)"
        " WHERE s.id = ? AND s.lineage ISNULL AND s.standing IS NOT 'accepted' AND earlier.lineage NOTNULL"
        " AND s.id NOT IN (SELECT snapshot_id FROM assay_step WHERE snapshot_id NOTNULL)",
        SQL_VALUES(sql_int(previous->id)));
    return sql_check(sql, error) &&
           (!gathered ||
            fail(
                error,
                "%s was not loaded by a job, and would take the place of the rows gathered in load "
                "%" G_GUINT64_FORMAT
                ".\n  To go on from those, assay drop %s; to start afresh from it, assay accept %s.",
                previous->title, gathered, previous->title, previous->title));
}

bool landing_check(const Session *session, const Step *step, GError **error)
{
    g_autoptr(Snapshot) previous = find_previous(session, step);
    return !previous ||
           (check_succession(session, previous, error) && snapshot_check_rows(previous, error) &&
            snapshot_check_whole(previous, error) && profiling_ensure(session, previous, error));
}

/* A row for which the condition is null does not meet it. */
static RowSet *select_rows(const Session *session, LoadedTable *table, const char *where,
                           GError **error)
{
    if (!where)
        return row_set_new_full(table->snapshot->row_count);
    g_autoptr(Condition) condition = condition_new(table, where, error);
    if (condition)
        query_catalog_tell(condition->catalog, session->on_notice, session->listener);
    if (condition && conditions_evaluate(table, &condition, 1, error) && condition->error)
        g_propagate_error(error, g_steal_pointer(&condition->error));
    g_prefix_error(error, "where: ");
    loaded_table_unload(table);
    return condition && !*error ? g_steal_pointer(&condition->true_rows) : NULL;
}

static void add_columns(GPtrArray *columns, GHashTable *known, GStrv taken)
{
    g_auto(GStrv) names = taken;
    for (int i = 0; names[i]; i++)
        if (g_hash_table_add(known, name_key(names[i])))
            g_ptr_array_add(columns, g_strdup(names[i]));
}

/* Those that the dataset has keep their places. A surrogate key comes first. */
static GStrv list_columns(const Landing *landing)
{
    const Step *step = landing->request->step;
    GPtrArray *columns = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (landing->previous)
        add_columns(columns, known,
                    snapshot_column_names(&landing->session->workbench->sql, landing->previous));
    add_columns(columns, known, step_get_all(step, "surrogate"));
    add_columns(columns, known, g_strdupv(landing->tables[1]->names));
    add_columns(columns, known, merge_own_columns(step));
    return (GStrv)g_ptr_array_free(columns, false);
}

/* The cells of both loads are read again together, and must be read as they were before. */
static bool gather_advice(Landing *landing, Sql *sql, const Snapshot *snapshot, GError **error)
{
    g_autoptr(GHashTable) places = name_index_new((const char *const *)landing->columns);
    g_autoptr(Rows) columns = report_columns(sql, snapshot, 0);
    for (guint i = 0; i < columns->count; i++) {
        Row column = {columns, i};
        int place = name_index_find(places, row_string(column, "column_name"));
        Evidence *advice = &landing->advice[place];
        ValueFormat own = MAX(text_find(row_text(column, "convention"), VALUE_FORMAT_NAMES), 0);
        ValueFormat *pinned =
            own <= VALUE_FORMAT_COMMA ? &advice->pinned.mark : &advice->pinned.order;
        if (own == VALUE_FORMAT_CODE)
            advice->previous = own;
        else if (own && *pinned && *pinned != own)
            return fail(error,
                        "column %s is written as %s in the new rows, and as %s in the old.\n"
                        "  One dataset can hold only one form.",
                        row_string(column, "column_name"), VALUE_FORMAT_NAMES[own],
                        VALUE_FORMAT_NAMES[*pinned]);
        else if (own)
            *pinned = own;
        /* The rows that are left of a text column may all look like numbers. */
        bool is_text = text_equal(row_text(column, "type"), text_of("text"));
        if (!landing->is_typed[place] && is_text)
            advice->pinned_type = TYPE_TEXT;
        advice->was_boolean |= text_equal(row_text(column, "type"), text_of("boolean"));
        landing->is_typed[place] |= !text_equal(row_text(column, "type"), text_of("empty"));
    }
    return true;
}

static void advise(void *context, guint column, Evidence *evidence)
{
    const Evidence *advice = &((const Landing *)context)->advice[column];
    evidence->pinned_type = evidence->pinned_type ? evidence->pinned_type : advice->pinned_type;
    evidence->pinned.mark = advice->pinned.mark ? advice->pinned.mark : evidence->pinned.mark;
    evidence->pinned.order = advice->pinned.order ? advice->pinned.order : evidence->pinned.order;
    evidence->was_boolean |= advice->was_boolean;
    evidence->previous = advice->previous ? advice->previous : evidence->previous;
}

/* Runs a statement for each row of a query on the stage. It takes that row's values after the new
 * load's id. */
static void carry(const Landing *landing, const Snapshot *snapshot, const char *query,
                  const char *statement)
{
    const LandingRequest *request = landing->request;
    g_autoptr(Rows) rows =
        sql_rows(&request->stage->workbench->sql, query, SQL_VALUES(sql_int(request->staged->id)));
    g_autofree SqlValue *values = g_new0(SqlValue, rows->column_count + 2);
    values[0] = sql_int(snapshot->id);
    for (guint row = 0; row < rows->count; row++) {
        for (guint i = 0; i < rows->column_count; i++) {
            sqlite3_value *value = rows->values->pdata[row * rows->column_count + i];
            values[i + 1] =
                sqlite3_value_type(value) == SQLITE_NULL ? SQL_NULL : sql_bytes(value_text(value));
        }
        sql_run(&landing->session->workbench->sql, statement, values);
    }
}

/* What only the reading of the source could tell. Declared keys hold for a whole table alone. */
static void carry_all(const Landing *landing, const Snapshot *snapshot)
{
    carry(
        landing, snapshot,
        "SELECT database_name, table_name, isolation, listed_rows FROM assay_snapshot WHERE id = ?",
        "UPDATE assay_snapshot SET (database_name, table_name, isolation, listed_rows) = (?2, ?3, ?4, ?5) WHERE id = ?1");
    carry(
        landing, snapshot,
        "SELECT name, declared_type, collation, is_nullable FROM assay_column WHERE snapshot_id = ? AND coalesce(declared_type, collation) NOTNULL",
        "UPDATE assay_column SET (declared_type, collation, is_nullable) = (?3, ?4, ?5)"
        " WHERE snapshot_id = ?1 AND name = ?2 COLLATE NOCASE");
    carry(
        landing, snapshot,
        "SELECT file, line, reason, is_rejected, text FROM assay_skipped_line WHERE snapshot_id = ? ORDER BY rowid",
        "INSERT INTO assay_skipped_line VALUES (?, ?, ?, ?, ?, ?)");
    if (step_has_mode(landing->request->step, "full"))
        carry(
            landing, snapshot,
            "SELECT number, kind, columns, parent_dataset, parent_columns FROM assay_declared_key WHERE snapshot_id = ?",
            "INSERT INTO assay_declared_key VALUES (?, ?, ?, ?, ?, ?)");
}

static void begin_storing(void *context, const Snapshot *snapshot)
{
    const Landing *landing = context;
    Sql *sql = &landing->session->workbench->sql;
    carry_all(landing, snapshot);
    if (!step_has_mode(landing->request->step, "full"))
        sql_run(sql,
                "UPDATE assay_snapshot SET lineage = coalesce((SELECT " LINEAGE
                " FROM assay_snapshot WHERE id = ?), ?) WHERE id = ?",
                SQL_VALUES(sql_int(landing->previous ? landing->previous->id : 0),
                           sql_text(landing->digest), sql_int(snapshot->id)));
    bool is_in_turn =
        step_has_mode(landing->request->step, "full") ||
        sql_run(
            sql,
            "SELECT coalesce((SELECT iif(rows_table NOTNULL, id, -1) FROM assay_snapshot WHERE dataset_id = ? AND id < ?"
            " ORDER BY id DESC), 0) = ?",
            SQL_VALUES(sql_int(snapshot->dataset_id), sql_int(snapshot->id),
                       sql_int(landing->previous ? landing->previous->id : 0)));
    if (!sql->error && (is_in_turn || fail(&sql->error, "another program has changed %s meanwhile.",
                                           snapshot->dataset)))
        splice_begin(landing->splice, &sql->error);
}

static Snapshot *store(Landing *landing, const Strand *strands, guint count, GError **error)
{
    const LandingRequest *request = landing->request;
    Workbench *stage = request->stage->workbench;
    g_autoptr(Rows) found = report_snapshot(&stage->sql, request->staged);
    g_auto(GStrv) options = snapshot_options(&stage->sql, request->staged);
    landing->advice = g_new0(Evidence, g_strv_length(landing->columns));
    landing->is_typed = g_new0(bool, g_strv_length(landing->columns));
    if (!sql_check(&stage->sql, error) ||
        (landing->previous &&
         !gather_advice(landing, &landing->session->workbench->sql, landing->previous, error)) ||
        !gather_advice(landing, &stage->sql, request->staged, error))
        return NULL;
    Row load = {found, 0};
    g_autoptr(Source) source = landing->splice =
        splice_open((const char *const *)landing->columns, strands, count);
    g_string_assign(source->layout, row_text(load, "layout").bytes);
    source->digest = g_strdup(landing->digest);
    source->short_row_count = row_count(load, "short_row_count");
    source->is_sample = request->staged->is_sample;
    InputTable item = input_table_of_source(&source, request->staged->dataset);
    g_autoptr(Settings) settings = settings_parse((const char *const *)options, error);
    if (!settings)
        return NULL;
    IngestRequest ingesting = {request->step->name, row_string(load, "label"),
                               settings->options,   .has_all_options = true,
                               .is_staged = true,   .keeps_rows = true,
                               .profiles = true,    .annotate = begin_storing,
                               .add_hints = advise, .awaited_checks = request->awaited_checks,
                               .context = landing};
    workbench_begin_reading(stage);
    Snapshot *snapshot = ingest_run(landing->session, &ingesting, row_string(load, "source"),
                                    (InputTable *const[]){&item}, 1, error);
    workbench_end(stage, true, NULL);
    return snapshot;
}

static Snapshot *merge_and_store(Landing *landing, Strand strands[2], LoadCounts *counts,
                                 GError **error)
{
    const LandingRequest *request = landing->request;
    if (landing->previous &&
        !(landing->tables[0] = loaded_table_new(landing->session, landing->previous->id, error)))
        return NULL;
    g_autoptr(Merge) merge = merge_new(request->step, request->audit_id, landing->tables[0],
                                       landing->tables[1], strands[1].rows, error);
    if (!merge)
        return NULL;
    counts->inserted = (gint64)merge_inserted(merge);
    counts->updated = (gint64)merge_updated(merge);
    merge_lay_out(merge, (const char *const *)landing->columns, &strands[0], &strands[1]);
    return store(landing, strands + !landing->previous, 1 + !!landing->previous, error);
}

/* A job that is run again must not double its rows, nor add mended ones to those that failed. */
static Snapshot *append_and_store(Landing *landing, const Strand strands[2], LoadCounts *counts,
                                  GError **error)
{
    const LandingRequest *request = landing->request;
    const Snapshot *previous = landing->previous;
    Sql *sql = &landing->session->workbench->sql;
    if (!step_get(request->step, "again") &&
        appended_has(sql, previous, request->step, request->staged->digest)) {
        session_notice(
            landing->session,
            "%s has these very rows already, so they were not appended; again = true would.",
            previous->title);
        counts->inserted = 0;
        /* An accepted load would fail its check again. A copy is compared with it, and passes. */
        return request->awaited_checks->len &&
                       snapshot_has_check_status(sql, previous, CHECK_STATUS_ACCEPTED)
                   ? store(landing, strands, 1, error)
                   : snapshot_copy(previous);
    }
    if (!snapshot_has_check_status(sql, previous, CHECK_STATUS_FAILED))
        return store(landing, strands, 2, error);
    error_set(
        error,
        "%s has failed a check.\n  To append to it, first assay accept %s; to go back, assay drop %s.",
        previous->title, previous->title, previous->title);
    return NULL;
}

Snapshot *landing_run(const Session *session, const LandingRequest *request, LoadCounts *counts,
                      GError **error)
{
    const Step *step = request->step;
    g_auto(Landing) landing = {session, request, .previous = find_previous(session, step)};
    LoadedTable *table = landing.tables[1] =
        loaded_table_new(request->stage, request->staged->id, error);
    g_autofree RowSet *rows =
        table ? select_rows(session, table, step_get(step, "where"), error) : NULL;
    if (!rows || (!step_has_mode(step, "full") && !snapshot_check_whole(request->staged, error)))
        return NULL;
    g_autofree RowSet *filtered = row_set_new_full(rows->row_count);
    row_set_apply(filtered, SET_ONLY_FIRST, rows);
    counts->filtered = (gint64)row_set_count(filtered);
    counts->inserted = (gint64)row_set_count(rows);
    if (request->error_file &&
        !set_aside_write(request->error_file, request->stage->workbench, request->staged,
                         counts->filtered ? filtered : NULL, request->is_raw, error))
        return NULL;
    landing.digest = g_strconcat(request->staged->digest, step_get(step, "where"), NULL);
    landing.columns = list_columns(&landing);
    Strand strands[2] = {{&session->workbench->sql, .snapshot = landing.previous},
                         {&request->stage->workbench->sql, request->staged, .rows = rows}};
    if (step_has_mode(step, "merge"))
        return merge_and_store(&landing, strands, counts, error);
    return landing.previous ? append_and_store(&landing, strands, counts, error)
                            : store(&landing, strands + 1, 1, error);
}
