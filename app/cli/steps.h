/* A job's steps, each run as the command that it stands for. */
#pragma once

#include "command.h"
#include "job/audit.h"

/* Fails for a mistake in its options that would stop the command. */
bool step_check(const Call *call, const Step *step, GError **error);

/* Tells of any failure itself. For a load, it fills in the counts. */
Status step_run(Call *call, const Plan *plan, const Step *step, guint64 audit_id,
                LoadCounts *counts);

/* Loads the source that these fields describe into a stage, for a job that asks for rows. */
Workbench *step_stage_rows(void *call, const char *const *fields, GError **error);

/* The step's own command line, and a call of it that has no workbench yet. */
typedef struct {
    CommandLine line;
    const Command *command;
    Call call;
    AssaySourceOptions source;
} StepCall;

/* Start from {0}. `more` is one more argument, or NULL. */
bool step_call_init(StepCall *inner, const Call *outer, const Step *step, const char *more,
                    GError **error);
void step_call_clear(StepCall *inner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepCall, step_call_clear)

/* The part of step_run for a load or a derive. With STATUS_FAILED, it may leave an error. */
Status step_load(StepCall *inner, const Plan *plan, const Step *step, guint64 audit_id,
                 LoadCounts *counts, GError **error);
