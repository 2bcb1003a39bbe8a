#include "requests.h"

#include "request_run.h"
#include "snapshot_index.h"

static void add_failure(Requests *requests, const Request *request, const char *title,
                        const char *why)
{
    g_ptr_array_add(requests->failures, g_error_new(ASSAY_ERROR, ASSAY_ERROR_FAILED,
                                                    "%s, line %d: %s was not answered%s%s: %s",
                                                    request->file, request->line, request->id,
                                                    title ? " for " : "", title ? title : "", why));
}

static bool read_file(const Session *session, GPtrArray *all, const char *path, GError **error)
{
    g_autofree char *resolved = session_path(session, path);
    g_autoptr(Input) input = input_open(resolved, NULL, NULL, error);
    g_autoptr(Document) document = input ? document_read(input, NULL, NULL, error) : NULL;
    if (!document)
        return false;
    for (guint i = 0; i < document->notices->len; i++)
        session_notice(session, "%s, %s", path, (const char *)document->notices->pdata[i]);
    bool has_any = document->requests->len;
    while (document->requests->len) {
        Request *request = g_ptr_array_steal_index(document->requests, 0);
        g_ptr_array_add(all, request);
        request->file = g_strdup(path);
        request->rank = all->len;
    }
    return has_any || fail(error, "holds no request of the Data Profiling Task.");
}

Requests *requests_read(const Session *session, const char *const *paths, GError **error)
{
    g_autoptr(Requests) requests = g_new(Requests, 1);
    *requests =
        (Requests){g_ptr_array_new_with_free_func((GDestroyNotify)request_free), g_ptr_array_new(),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free)};
    for (int i = 0; paths[i]; i++)
        if (!read_file(session, requests->all, paths[i], error)) {
            error_locate(error, paths[i]);
            return NULL;
        }
    request_make_ids_unique(requests->all);
    for (guint i = 0; i < requests->all->len; i++) {
        Request *request = requests->all->pdata[i];
        if (request->failure)
            add_failure(requests, request, NULL, request->failure->message);
        else
            g_ptr_array_add(requests->valid, request);
    }
    return g_steal_pointer(&requests);
}

void requests_free(Requests *requests)
{
    g_ptr_array_unref(requests->all);
    g_ptr_array_unref(requests->valid);
    g_ptr_array_unref(requests->failures);
    g_free(requests);
}

static char *name_table(const RequestSide *side)
{
    return side->schema ? g_strjoin(".", side->schema, side->table, NULL) : g_strdup(side->table);
}

GStrv requests_list_tables(const Requests *requests)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < 2 * requests->valid->len; i++) {
        const RequestSide *side = &((const Request *)requests->valid->pdata[i / 2])->sides[i % 2];
        if (side->table)
            g_ptr_array_add(names, name_table(side));
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

typedef struct {
    const Session *session;
    Requests *requests;
    const SnapshotIndex *index;
    const Snapshot *snapshot;
    RequestTable *table; /* for the requests that compare in the usual way */
} Answering;

static RequestTable *open_other(const Answering *answering, const RequestSide *side, GError **error)
{
    const Snapshot *other = snapshot_index_find_beside(answering->index, side, answering->snapshot);
    if (other)
        return request_table_new(answering->session, other, error);
    g_autofree char *name = name_table(side);
    error_set(error, "it needs table %s too, which is not among these snapshots.", name);
    return NULL;
}

static bool answer_request(const Answering *answering, const Request *request, GError **error)
{
    bool needs_own_table = request_has_comparisons(request);
    g_autoptr(RequestTable) own =
        needs_own_table ? request_table_new(answering->session, answering->snapshot, error) : NULL;
    g_autoptr(RequestTable) other = request->sides[1].table && !*error
                                        ? open_other(answering, &request->sides[1], error)
                                        : NULL;
    g_auto(RequestRun) run = {0};
    if (*error || !request_run_init(&run, request, own ? own : answering->table, other, error) ||
        !request_run_answer(&run, error))
        return false;
    request_store(&answering->session->workbench->sql, answering->snapshot, request,
                  other && request->kind == PROFILE_INCLUSION ? other->loaded->snapshot->id : 0);
    return true;
}

/* Announces the columns that the requests need, so that one scan of the rows reads them all. */
static void want_columns(const Answering *answering, const GPtrArray *asked)
{
    for (guint i = 0; i < asked->len; i++) {
        const Request *request = asked->pdata[i];
        g_auto(RequestRun) run = {0};
        if (!request_has_comparisons(request) && !request->sides[1].table)
            request_run_init(&run, request, answering->table, NULL, NULL);
    }
}

/* Returns false, with no error, if none could be answered. */
static bool answer_all(const Answering *answering, const GPtrArray *asked, GError **error)
{
    const Session *session = answering->session;
    answers_forget(&session->workbench->sql, answering->snapshot);
    want_columns(answering, asked);
    bool has_any = false;
    for (guint i = 0; i < asked->len; i++) {
        g_autoptr(GError) failure = NULL;
        session->progress.report(session->progress.context,
                                 (ProgressUpdate){"answering", (double)i / asked->len, 0});
        bool is_answered = answer_request(answering, asked->pdata[i], &failure);
        if (!sql_check(&session->workbench->sql, error) || !session_check(session, error))
            return false;
        if (!is_answered)
            add_failure(answering->requests, asked->pdata[i], answering->snapshot->title,
                        failure->message);
        has_any |= is_answered;
    }
    return has_any;
}

static bool answer_snapshot(Answering answering, const GPtrArray *asked, GError **error)
{
    workbench_begin(answering.session->workbench);
    g_autoptr(RequestTable) table = answering.table =
        request_table_new(answering.session, answering.snapshot, error);
    return workbench_end(answering.session->workbench,
                         table && answer_all(&answering, asked, error), error);
}

/* Adds one failure for each missing table, however many requests name it. */
static void report_missing(Requests *requests, const GPtrArray *missing)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < missing->len; i++) {
        char *name = name_table(((const Request *)missing->pdata[i])->sides);
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name));
        g_hash_table_insert(counts, name, GSIZE_TO_POINTER(count + 1));
    }
    for (guint i = 0; i < missing->len; i++) {
        const Request *request = missing->pdata[i];
        g_autofree char *name = name_table(request->sides);
        guint64 count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name));
        if (g_hash_table_remove(counts, name))
            g_ptr_array_add(
                requests->failures,
                g_error_new(
                    ASSAY_ERROR, ASSAY_ERROR_FAILED,
                    "%s, line %d: table %s is not among these snapshots, so %s request%s not answered.\n"
                    "  If a file holds it, load that with --as and the table's name.",
                    request->file, request->line, name, COUNT_TEXT(count),
                    count == 1 ? " was" : "s were"));
    }
}

/* Maps each snapshot to the array of its requests. */
static GHashTable *assign(Requests *requests, const SnapshotIndex *index)
{
    GHashTable *assigned =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (guint i = 0; i < requests->valid->len; i++) {
        Request *request = requests->valid->pdata[i];
        g_autoptr(GPtrArray) matches = snapshot_index_find(index, request->sides);
        if (!matches->len)
            g_ptr_array_add(missing, request);
        for (guint n = 0; n < matches->len; n++) {
            if (!g_hash_table_contains(assigned, matches->pdata[n]))
                g_hash_table_insert(assigned, matches->pdata[n], g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(assigned, matches->pdata[n]), request);
        }
    }
    report_missing(requests, missing);
    return assigned;
}

GPtrArray *requests_answer(const Session *session, Requests *requests, const GPtrArray *snapshots,
                           GError **error)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < snapshots->len; i++)
        if (!((const Snapshot *)snapshots->pdata[i])->is_imported)
            g_ptr_array_add(own, snapshots->pdata[i]);
    g_autoptr(SnapshotIndex) index = snapshot_index_new(&session->workbench->sql, own);
    g_autoptr(GHashTable) assigned = assign(requests, index);
    g_autoptr(GPtrArray) answered = g_ptr_array_new();
    for (guint i = 0; i < snapshots->len && session_check(session, error); i++) {
        const GPtrArray *asked = g_hash_table_lookup(assigned, snapshots->pdata[i]);
        GError *failure = NULL;
        if (!asked)
            continue;
        if (answer_snapshot((Answering){session, requests, index, snapshots->pdata[i], NULL}, asked,
                            &failure))
            g_ptr_array_add(answered, snapshots->pdata[i]);
        else if (!failure || session_is_cancelled(session))
            g_clear_error(&failure);
        else
            g_ptr_array_add(requests->failures, failure);
    }
    return !*error && session_check(session, error) ? g_steal_pointer(&answered) : NULL;
}
