/* What every operation works with. */
#pragma once

#include "base/buffer.h"
#include "base/progress.h"
#include "workbench.h"

typedef struct {
    Workbench *workbench;
    guint threads;
    Budget *budget;
    gsize batch_rows;                  /* 0, except in tests */
    bool skips_warnings;               /* a new profile goes without the built-in rules */
    const char *const *stale_datasets; /* whose loads failed in this run of a job; may be NULL */
    Progress progress;
    double script_seconds; /* that a script may go without progress */
    void (*on_notice)(void *listener, const char *text);
    void *listener;
    void (*on_stuck)(const char *message); /* a script cannot be stopped; this does not return */
} Session;

G_GNUC_PRINTF(2, 3) void session_notice(const Session *session, const char *format, ...);

static inline bool session_is_cancelled(const Session *session)
{
    return cancel_is_requested(session->budget->cancel);
}

/* Fails once the session's work has been cancelled. */
static inline bool session_check(const Session *session, GError **error)
{
    return cancel_check(session->budget->cancel, error);
}

/* For long loops, on any thread. Returns false once they should stop. */
bool session_pulse(const Session *session);

/* Puts the name of what was being read before the error's message. */
void error_locate(GError **error, const char *title);
