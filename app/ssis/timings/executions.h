/* The executions in a log of SSIS. An execution is one start of a package. It consists of runs,
 * each of one executable: a task, a container or a package. */
#pragma once

#include "importers/log/event_log.h"

/* From the least severe to the most severe. */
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
} KindBasis;

/* A task, a container or a package. Copied packages share their ids, so one executable may be in
 * several packages. */
typedef struct {
    StringId name;
    StringId source_id; /* 0 if it has a path */
    StringId path;      /* without the numbers of iterations */
    TaskKind kind;
    KindBasis basis;
    bool moves_data; /* it has logged the events of a data flow, so it is not a container */
} Executable;

typedef struct Execution Execution;

/* The sum of the runs of one executable in one execution. */
typedef struct {
    Execution *execution;
    Executable *executable;
    guint run_count;
    double seconds; /* of the runs with both ends */
    bool has_seconds;
    bool has_negative_run; /* one of those ended before it began */
    RunStatus status;      /* the most severe */

    /* These are used only while pairing. The first two are indexes into the execution's runs,
     * counted from 1. */
    guint last_open;
    guint last_closed;
    bool has_plain_events;
} TaskTotal;

/* Positions are those of events, from 1. */
typedef struct {
    TaskTotal *total;
    gint64 start; /* may be NO_TIME */
    gint64 end;   /* may be NO_TIME */
    guint opened; /* the position of its first event */
    guint closed; /* 0 without an end */
    guint error;  /* 0 without one */
    guint iteration;
    RunStatus status;
    bool has_result; /* its status is stated in the log, and not inferred from errors */

    /* These are used only while pairing. */
    bool awaits_package_end;
    bool is_duplicate;
    guint open_before; /* its total's last_open when it began */
} TaskRun;

struct Execution {
    StringId id;            /* 0 if the log gives none */
    StringId package;       /* 0 if unknown */
    gint64 start;           /* of its first event */
    gint64 end;             /* of its last */
    GArray *runs;           /* of TaskRun, in the order of opening */
    Execution *open_before; /* while pairing one without an id: the earlier one of its package that
                               is still open */
    RunStatus status;       /* if it has runs */
};

typedef struct {
    EventLog *log;
    GPtrArray *executions; /* in the order of their first events */
    GHashTable *executables;
    GHashTable *totals;
} Timing;

/* Call this once all runs are paired. It finds the containers, merges the executions that Windows
 * logged separately, and sets all totals and statuses. */
void executions_conclude(Timing *timing);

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
