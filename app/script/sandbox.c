/* The allocator counts Lua's memory and refuses what would pass the limit. Time is limited by the
 * watchdog, whose flag is tested by SQLite and by the hook in bind_scripts.c. */
#include "sandbox.h"

#define MAX_SCRIPT_BYTES ((gsize)1 << 30)
#define MIN_SCRIPT_BYTES ((gsize)16 << 20)

static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    Sandbox *sandbox = context;
    gsize others = sandbox->memory_used - (block ? old_size : 0);
    if (size > (block ? old_size : 0) &&
        size > sandbox->memory_limit - MIN(others, sandbox->memory_limit))
        return NULL;
    void *resized = g_try_realloc(block, size);
    if (resized || !size)
        sandbox->memory_used = others + size;
    return resized;
}

static Sandbox *create(const Session *session, gsize memory_limit)
{
    Sandbox *sandbox = g_new(Sandbox, 1);
    *sandbox =
        (Sandbox){session, session, .memory_limit = memory_limit, .output = g_string_new(NULL)};
    sandbox->lua = lua_newstate(allocate, sandbox);
    *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    return sandbox;
}

Sandbox *sandbox_new_trusted(const Session *session)
{
    Sandbox *sandbox = create(session, MAX_SCRIPT_BYTES);
    /* Built-in scripts end before collecting their garbage would pay. */
    lua_gc(sandbox->lua, LUA_GCSTOP);
    return sandbox;
}

Sandbox *sandbox_new(const Session *session, MaskedCopy *masked_copy)
{
    Watchdog *watchdog = watchdog_start(session);
    Sandbox *sandbox = create(&watchdog->session,
                              CLAMP(session->budget->limit, MIN_SCRIPT_BYTES, MAX_SCRIPT_BYTES));
    sandbox->watchdog = watchdog;
    sandbox->masked_copy = masked_copy;
    if (masked_copy) {
        sandbox->masked_session = watchdog->session;
        sandbox->masked_session.workbench = masked_copy->copy;
        sandbox->session = &sandbox->masked_session;
        workbench_watch(masked_copy->copy, &watchdog->must_stop);
    }
    return sandbox;
}

void sandbox_free(Sandbox *sandbox)
{
    lua_close(sandbox->lua);
    if (sandbox->masked_copy)
        workbench_watch(sandbox->masked_copy->copy, NULL);
    g_clear_pointer(&sandbox->watchdog, watchdog_stop);
    g_clear_pointer(&sandbox->scratch, workbench_close);
    g_string_free(sandbox->output, true);
    g_free(sandbox);
}

bool sandbox_write(Sandbox *sandbox, Text text)
{
    if (sandbox->memory_used + text.length > sandbox->memory_limit)
        return false;
    sandbox->memory_used += text.length;
    g_string_append_len(sandbox->output, text.bytes, (gssize)text.length);
    return true;
}
