/* A thread that notices when work has stopped making progress. */
#pragma once

#include "store/session.h"

typedef struct {
    /* For the work to use. Its progress passes through the watchdog, and so do its statements. */
    Session session;
    /* Set when the time is up. Work that takes no notice gets the session's `on_stuck`. */
    atomic_bool must_stop;

    Progress outer;
    atomic_bool has_advanced;
    GAsyncQueue *messages; /* of places, as strings; an empty one ends the thread */
    GThread *thread;
} Watchdog;

/* The time is the session's `script_seconds`. */
Watchdog *watchdog_start(const Session *session);
void watchdog_stop(Watchdog *watchdog);

/* Starts the time afresh, for the work at this place. */
void watchdog_reset(Watchdog *watchdog, const char *place);

char *watchdog_complaint(const Watchdog *watchdog);
