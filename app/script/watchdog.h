/* A thread that notices when a script has gone too long without progress.
 *
 * It first sets a flag, which stops the script at its next instruction or SQL step. A script can be
 * where neither is reached, for example inside one endless string.find. If it has not stopped two
 * seconds later, the watchdog calls the session's `on_stuck`, and the front end may exit. */
#pragma once

#include "store/session.h"

typedef struct {
    /* The session for the script to use. Its progress reports restart the clock. */
    Session session;
    atomic_bool must_stop; /* the time is up; only the thread writes this */

    Progress outer; /* the progress of the session that was given */
    atomic_bool has_advanced;
    GAsyncQueue *positions; /* strings from watchdog_reset; an empty one ends the thread */
    GThread *thread;
} Watchdog;

/* The time limit is the session's `script_seconds`. */
Watchdog *watchdog_start(const Session *session);
void watchdog_stop(Watchdog *watchdog);

/* Restarts the clock. `position` names the script or the rule that runs next, for messages. */
void watchdog_reset(Watchdog *watchdog, const char *position);

/* Returns a message that says why the script was stopped. */
char *watchdog_explain(const Watchdog *watchdog);
