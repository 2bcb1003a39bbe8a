/* One request, brought together with the loads that it is about, and the ways of answering it. */
#pragma once

#include "answer.h"
#include "discover/constraint.h"
#include "store/loaded_table.h"

/* The most keys, dependencies or inclusions that one request may stand for. */
#define MAX_CANDIDATES 5e6

typedef struct {
    LoadedTable *loaded;
    Rows *columns; /* of assay_ssis_coverage */
} RequestTable;

RequestTable *request_table_new(const Session *session, const Snapshot *snapshot, GError **error);
void request_table_free(RequestTable *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RequestTable, request_table_free)

typedef struct {
    const Request *request;
    RequestTable
        *subjects[2]; /* by side; the second is the first, unless it has a table of its own */
    /* By side, a ColumnList for each column that is asked for: of the one that it names, or of
     * those that its wildcard stands for. */
    GPtrArray *choices[2];
} RequestRun;

/* Finds the columns, and marks them as wanted. A request with comparisons of its own needs subjects
 * of its own, in which nothing is loaded yet. */
bool request_run_init(RequestRun *inquiry, const Request *request, RequestTable *subject,
                      RequestTable *other, GError **error);
void request_run_clear(RequestRun *inquiry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RequestRun, request_run_clear)

/* Stores the answers. If it fails for any reason but an interrupt, it has stored none. */
bool request_run_answer(const RequestRun *inquiry, GError **error);

/* The rest is for the three files that do the answering. */
bool answer_columns(const RequestRun *inquiry, GError **error);
bool answer_constraints(const RequestRun *inquiry, GError **error);
bool answer_inclusions(const RequestRun *inquiry, GError **error);

static inline const ColumnList *request_run_choices(const RequestRun *inquiry, guint side,
                                                    guint place)
{
    return inquiry->choices[side]->pdata[place];
}

static inline bool request_run_is_wild(const RequestRun *inquiry, guint side, guint place)
{
    return !g_array_index(inquiry->request->sides[side].columns, RequestColumn, place).name;
}

/* Fails if the count is above the limit. */
bool request_run_check_size(double candidates, GError **error);

/* An answer about these columns of each side; `others` may be NULL. From any thread. */
Answer *request_run_begin_answer(const RequestRun *inquiry, const ColumnList *columns,
                                 const ColumnList *others);

/* The same, with a strength and Violations, which may be NULL if no row is in breach. */
Answer *request_run_answer_violations(const RequestRun *inquiry, const ColumnList *columns,
                                      const ColumnList *others, guint64 breach_count,
                                      guint64 checked_count, const GArray *violations);

/* Takes the answer, which may be NULL. */
void request_run_store(const RequestRun *inquiry, Answer *taken);
