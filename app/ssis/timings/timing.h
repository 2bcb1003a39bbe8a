/* The runs of tasks in a log of SSIS: each start paired with its end, and containers set apart. */
#pragma once

#include "importers/log/event_log.h"

/* In rising order of gravity. */
typedef enum {
    RUN_SUCCEEDED, /* as far as the log tells */
    RUN_LACKS_START,
    RUN_CANCELLED,
    RUN_UNFINISHED,
    RUN_FAILED,
} RunStatus;

typedef enum {
    TASK_PLAIN,
    TASK_CONTAINER,
    TASK_PACKAGE,
} TaskKind;

/* How a container or a package is known to be one. */
typedef enum {
    BASIS_NONE,
    BASIS_NESTING,
    BASIS_NAME, /* along with nesting */
    BASIS_EVENTS,
    BASIS_HIERARCHY,
} Basis;

/* Whatever can run, in any package that has it: copied packages share their ids. */
typedef struct {
    Word name;
    Word source_id; /* 0 if it has a path */
    Word path;      /* without the numbers of iterations */
    TaskKind kind;
    Basis basis;
    bool moves_data; /* it has logged the events of a data flow, and so is no container */
} Executable;

typedef struct Execution Execution;

/* One executable in one execution. */
typedef struct {
    Execution *execution;
    Executable *executable;
    guint run_count;
    double seconds; /* of the runs with both ends */
    bool has_seconds;
    bool went_back;   /* one of those ended before it began */
    RunStatus status; /* the gravest */

    /* While pairing. The first two are places among the execution's runs, from 1. */
    guint last_open;
    guint last_closed;
    bool has_plain_events;
} Total;

/* Positions are those of events, from 1. */
typedef struct {
    Total *total;
    gint64 start; /* may be NO_TIME, like the next */
    gint64 end;
    guint opened; /* the position of its first event */
    guint closed; /* 0 without an end */
    guint error;  /* 0 without one */
    guint iteration;
    RunStatus status;
    bool has_result; /* so that its status is stated, and not inferred from errors */

    /* While pairing. */
    bool awaits_package_end;
    bool is_double;
    guint open_before; /* its total's last_open when it began */
} TaskRun;

struct Execution {
    Word id; /* may be 0, like the next */
    Word package;
    gint64 start;           /* of its first event */
    gint64 end;             /* of its last */
    GArray *runs;           /* of TaskRun, in the order of opening */
    Execution *open_before; /* while pairing, for one without an id: its package's that was open */
    RunStatus status;       /* if it has runs */
};

typedef struct {
    EventLog *log;
    GPtrArray *executions; /* in the order of their first events */
    GHashTable *executables;
    GHashTable *totals;
} Timing;

/* Borrows a settled log, and adds to its words. */
Timing *timing_pair(EventLog *log);
void timing_free(Timing *timing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timing, timing_free)

static inline TaskRun *execution_run(const Execution *execution, guint index)
{
    return &g_array_index(execution->runs, TaskRun, index);
}

static inline bool run_is_whole(const TaskRun *run)
{
    return run->start != NO_TIME && run->end != NO_TIME;
}

static inline double seconds_between(gint64 start, gint64 end)
{
    return (double)(end - start) / TICKS_PER_SECOND;
}
