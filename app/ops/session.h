/* What every operation works with. */
#pragma once

#include "engine/progress.h"
#include "store/workbench.h"

typedef struct {
    Workbench *workbench;
    guint threads;
    gsize memory_limit;
    gsize batch_rows; /* 0, except in tests */
    Progress progress;
    void (*on_notice)(void *context, const char *text); /* with the progress's context */
} Session;

G_GNUC_PRINTF(2, 3) void session_notice(const Session *session, const char *format, ...);

/* Puts the name of what was being read before the error's message. */
void error_locate(GError **error, const char *title);
