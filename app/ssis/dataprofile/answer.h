/* One result in the terms of SSIS, whether assay computed it or read it from a file. It is stored
 * as a row of assay_answer. */
#pragma once

#include "request.h"
#include "store/snapshot.h"

/* For a count or a flag that an answer does not have. A missing number is NAN. */
#define ANSWER_UNKNOWN ((gint64)-1)

/* The bytes of a missing text are NULL. */
typedef struct {
    gint64 count;
    gint64 length;
    gint64 percent;
    gint64 usual_count;
    Text value; /* or a pattern, or a JSON array of a violation's values */
    Text usual_value;
} AnswerItem;

/* The schema's table assay_answer says what the fields mean. */
typedef struct {
    ProfileKind kind;
    const char *request_id;
    const char *source_ids[2];
    bool is_exact;
    gint64 row_count;
    guint position;
    GString *columns[2]; /* JSON arrays without their closing bracket */
    guint64 parent_id;   /* or 0 */
    gint64 null_count, distinct_count, trims_start, trims_end, holds;
    double strength, mean, stddev;
    Text min_value, max_value;
    GArray *items;
    GStringChunk *texts;
} Answer;

Answer *answer_new(ProfileKind kind);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)

/* Returns a copy that lasts as long as the answer, and has a NUL after it. */
Text answer_keep(Answer *answer, Text text);

/* Adds an empty item. The pointer is valid until the next item is added. */
AnswerItem *answer_add_item(Answer *answer);

void answer_store(Sql *sql, const Snapshot *snapshot, const Answer *answer);

/* If a snapshot has several requests with one ID, the first is kept. `parent_id` is 0 except for an
 * inclusion. */
void request_store(Sql *sql, const Snapshot *snapshot, const Request *request, guint64 parent_id);

/* Removes a snapshot's requests and answers. */
void answers_forget(Sql *sql, const Snapshot *snapshot);
