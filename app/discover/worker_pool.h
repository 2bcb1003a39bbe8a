/* What the threads of one search share: the table, the results, and the decision to stop.
 *
 * Within a search, columns are numbered from the most varied to the least. A *target* is what a set
 * of columns may determine: a column, or the row itself, which is numbered after the last column.
 * To determine the row is to be a key. */
#pragma once

#include "column_set.h"
#include "search.h"
#include "violations.h"

typedef struct Crew Crew;

/* One thread's tools. */
typedef struct {
    Crew *crew;
    Trail *trail;
    GroupCounter census;
} Worker;

typedef void (*Task)(Worker *worker, gsize number, void *context);

/* Tasks that may run in any order. */
typedef struct {
    const char *name; /* for the progress bar */
    Task task;
    gsize task_count;
    void *context;
    double work_to_follow; /* in later stages, as a multiple of this one's; 0 if unknown */
} Stage;

struct Crew {
    const SearchSettings *settings;
    CodedTable table;
    guint set_words;   /* in a ColumnSet */
    ColumnSet targets; /* those that were asked for */
    Constraints *found;
    GMutex lock; /* for whatever tasks add to, and for the callbacks */

    /* The rest is private. */
    guint *positions; /* of the columns in the caller's table */
    Trailhead head;
    Worker *workers;
    atomic_size_t claimed; /* bytes */
    atomic_bool is_over_budget;
    const Stage *stage;
    atomic_size_t tasks_taken, tasks_done;
    gint64 began_at, stage_began_at;
    _Atomic gint64 next_report_at;
    bool has_warned;
};

Crew *crew_new(const CodedTable *table, const SearchSettings *settings);
void crew_free(Crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, crew_free)

/* Returns when all tasks are done, or the search has stopped. */
void crew_run(Crew *crew, Stage stage);

/* By an interrupt, or for want of memory. */
bool crew_has_stopped(const Crew *crew);

/* The opposite, for a long task to ask often, since this also reports progress. */
bool crew_goes_on(Crew *crew);

/* Accounts for results and candidates. False stops the search, as they do not fit. */
bool crew_claim(Crew *crew, gsize bytes);
void crew_release(Crew *crew, gsize bytes);

/* A target's codes, or NULL for the row itself. */
const Codes *crew_target_codes(const Crew *crew, guint target);

/* Adds a result. `breach` may be NULL for an exact one. */
void crew_record(Crew *crew, const guint *columns, guint count, guint target, const Breach *breach);
