/* Answers one request of SSIS's Data Profiling Task from the snapshots that it is about. */
#pragma once

#include "answer.h"
#include "store/loaded_table.h"

/* A snapshot as SSIS would see it. Requests that share one also share its loaded columns. */
typedef struct {
    LoadedTable *loaded;
    Rows *columns; /* of assay_ssis_coverage */
} RequestTable;

RequestTable *request_table_new(const Session *session, const Snapshot *snapshot, GError **error);
void request_table_free(RequestTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RequestTable, request_table_free)

typedef struct {
    const Request *request;
    RequestTable *tables[2]; /* by side; both are the same unless the request names two */
    /* By side, a ColumnList for each column of the request. It holds the column that is named, or
     * all that the wildcard may stand for. */
    GPtrArray *choices[2];
} RequestRun;

/* Finds the request's columns, and marks them as wanted. `other` may be NULL. A request that
 * overrules a comparison needs tables of its own, in which nothing is loaded yet. */
bool request_run_init(RequestRun *run, const Request *request, RequestTable *table,
                      RequestTable *other, GError **error);
void request_run_clear(RequestRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RequestRun, request_run_clear)

/* Computes and stores the answers. If it fails without being cancelled, it has stored none. */
bool request_run_answer(const RequestRun *run, GError **error);
