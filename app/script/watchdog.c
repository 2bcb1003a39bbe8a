#include "watchdog.h"

enum {
    TICK_MICROSECONDS = 20000,
    GRACE_MICROSECONDS = 2000000,
};

static void note_advance(void *context, ProgressUpdate advance)
{
    Watchdog *watchdog = context;
    atomic_store_explicit(&watchdog->has_advanced, true, memory_order_relaxed);
    watchdog->outer.report(watchdog->outer.context, advance);
}

char *watchdog_explain(const Watchdog *watchdog)
{
    g_autoptr(GError) interrupt = NULL;
    if (!session_check(&watchdog->session, &interrupt))
        return g_strdup(interrupt->message);
    return g_strdup_printf("ran for %g s without progress, and was stopped.\n"
                           "  If it needs longer, raise --timeout.",
                           watchdog->session.script_seconds);
}

static void report_stuck(const Watchdog *watchdog, const char *position)
{
    g_autofree char *reason = watchdog_explain(watchdog);
    g_autofree char *message = g_strconcat(position, ": ", reason, NULL);
    watchdog->session.on_stuck(watchdog->session.listener, message);
}

static void *watch(void *context)
{
    Watchdog *watchdog = context;
    const Session *session = &watchdog->session;
    g_autofree char *position = g_strdup("a script");
    gint64 allowed = (gint64)(session->script_seconds * G_USEC_PER_SEC);
    gint64 advanced_at = g_get_monotonic_time();
    for (bool is_reported = false;;) {
        char *message = g_async_queue_timeout_pop(watchdog->positions, TICK_MICROSECONDS);
        if (message) {
            g_free(position);
            position = message;
        }
        if (!*position)
            return NULL;
        gint64 now = g_get_monotonic_time();
        if (atomic_exchange(&watchdog->has_advanced, false) ||
            atomic_exchange(&session->workbench->has_waited, false))
            advanced_at = now;
        gint64 overdue =
            now - advanced_at - (session_is_cancelled(&watchdog->session) ? 0 : allowed);
        watchdog->must_stop = overdue > 0;
        bool is_stuck = overdue > GRACE_MICROSECONDS;
        if (is_stuck && !is_reported)
            report_stuck(watchdog, position);
        is_reported = is_stuck;
    }
}

Watchdog *watchdog_start(const Session *session)
{
    Watchdog *watchdog = g_new(Watchdog, 1);
    *watchdog = (Watchdog){*session, .outer = session->progress, .positions = g_async_queue_new()};
    watchdog->session.progress = (Progress){note_advance, watchdog};
    workbench_watch(session->workbench, &watchdog->must_stop);
    watchdog->thread = g_thread_new("watchdog", watch, watchdog);
    return watchdog;
}

void watchdog_stop(Watchdog *watchdog)
{
    g_async_queue_push(watchdog->positions, g_strdup(""));
    g_thread_join(watchdog->thread);
    g_async_queue_unref(watchdog->positions);
    workbench_watch(watchdog->session.workbench, NULL);
    g_free(watchdog);
}

void watchdog_reset(Watchdog *watchdog, const char *position)
{
    watchdog->has_advanced = true;
    g_async_queue_push(watchdog->positions, g_strdup(position));
    /* Only the thread writes the flag, so wait until it has cleared it. */
    while (watchdog->must_stop && !session_is_cancelled(&watchdog->session))
        g_thread_yield();
}
