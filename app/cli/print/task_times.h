/* Prints where the time of SSIS runs went. */
#pragma once

#include "ssis/timings/task_runs.h"
#include "terminal.h"

typedef struct {
    const Snapshot *snapshot;
    ExecutionRange range;
    double over_seconds;
    bool shows_all;
} TimesView;

void task_times_print(const Terminal *terminal, Sql *sql, const TimesView *view);
