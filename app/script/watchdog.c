#include "watchdog.h"

enum {
    TICK_MICROSECONDS = 20000,
    GRACE_MICROSECONDS = 2000000,
};

static void note_advance(void *context, Advance advance)
{
    Watchdog *watchdog = context;
    atomic_store_explicit(&watchdog->has_advanced, true, memory_order_relaxed);
    watchdog->outer.report(watchdog->outer.context, advance);
}

char *watchdog_complaint(const Watchdog *watchdog)
{
    g_autoptr(GError) interrupt = NULL;
    if (!session_check(&watchdog->session, &interrupt))
        return g_strdup(interrupt->message);
    return g_strdup_printf("ran for %g s without progress, and was stopped.\n"
                           "  If it needs longer, raise --timeout.",
                           watchdog->session.script_seconds);
}

/* A script can be where no hook reaches it, as inside one endless string.find. */
static void give_up(const Watchdog *watchdog, const char *place)
{
    g_autofree char *complaint = watchdog_complaint(watchdog);
    g_autofree char *message = g_strconcat(place, ": ", complaint, NULL);
    watchdog->session.on_stuck(watchdog->session.listener, message);
}

static void *watch(void *context)
{
    Watchdog *watchdog = context;
    const Session *session = &watchdog->session;
    g_autofree char *place = g_strdup("a script");
    gint64 allowed = (gint64)(session->script_seconds * G_USEC_PER_SEC);
    gint64 advanced_at = g_get_monotonic_time();
    for (;;) {
        char *message = g_async_queue_timeout_pop(watchdog->messages, TICK_MICROSECONDS);
        if (message) {
            g_free(place);
            place = message;
        }
        if (!*place)
            return NULL;
        gint64 now = g_get_monotonic_time();
        if (atomic_exchange(&watchdog->has_advanced, false) ||
            atomic_exchange(&session->workbench->has_waited, false))
            advanced_at = now;
        gint64 overdue =
            now - advanced_at - (session_is_cancelled(&watchdog->session) ? 0 : allowed);
        watchdog->must_stop = overdue > 0;
        if (overdue > GRACE_MICROSECONDS)
            give_up(watchdog, place);
    }
}

Watchdog *watchdog_start(const Session *session)
{
    Watchdog *watchdog = g_new(Watchdog, 1);
    *watchdog = (Watchdog){*session, .outer = session->progress, .messages = g_async_queue_new()};
    watchdog->session.progress = (Progress){note_advance, watchdog};
    workbench_watch(session->workbench, &watchdog->must_stop);
    watchdog->thread = g_thread_new("watchdog", watch, watchdog);
    return watchdog;
}

void watchdog_stop(Watchdog *watchdog)
{
    g_async_queue_push(watchdog->messages, g_strdup(""));
    g_thread_join(watchdog->thread);
    g_async_queue_unref(watchdog->messages);
    workbench_watch(watchdog->session.workbench, NULL);
    g_free(watchdog);
}

void watchdog_reset(Watchdog *watchdog, const char *place)
{
    watchdog->has_advanced = true;
    g_async_queue_push(watchdog->messages, g_strdup(place));
    /* Only the thread writes the flag. */
    while (watchdog->must_stop && !session_is_cancelled(&watchdog->session))
        g_thread_yield();
}
