#include "native.h"

#include "store/privacy/masked_copy.h"

#include <lualib.h>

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

Sandbox *sandbox_new(SandboxSettings settings)
{
    Sandbox *sandbox = g_new(Sandbox, 1);
    *sandbox = (Sandbox){
        .settings = settings,
        .watchdog = settings.is_trusted ? NULL : watchdog_start(settings.session),
        .memory_limit = settings.is_trusted ? MAX_SCRIPT_BYTES
                                            : CLAMP(settings.session->budget->limit,
                                                    MIN_SCRIPT_BYTES, MAX_SCRIPT_BYTES),
        .output = g_string_new(NULL),
    };
    if (sandbox->watchdog)
        sandbox->settings.session = &sandbox->watchdog->session;
    sandbox->original = sandbox->settings.session;
    if (settings.gate) {
        sandbox->gated = *sandbox->original;
        sandbox->gated.workbench = settings.gate->copy;
        sandbox->settings.session = &sandbox->gated;
        workbench_watch(settings.gate->copy,
                        sandbox->watchdog ? &sandbox->watchdog->must_stop : NULL);
    }
    sandbox->lua = lua_newstate(allocate, sandbox);
    *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    /* The built-in rules are done before collecting would pay. */
    if (settings.is_trusted)
        lua_gc(sandbox->lua, LUA_GCSTOP);
    return sandbox;
}

void sandbox_free(Sandbox *sandbox)
{
    lua_close(sandbox->lua);
    if (sandbox->settings.gate)
        workbench_watch(sandbox->settings.gate->copy, NULL);
    g_clear_pointer(&sandbox->watchdog, watchdog_stop);
    g_clear_pointer(&sandbox->scratch, workbench_close);
    g_string_free(sandbox->output, true);
    g_free(sandbox);
}

Text sandbox_output(const Sandbox *sandbox)
{
    return (Text){sandbox->output->str, sandbox->output->len};
}

static int require_module(lua_State *lua)
{
    luaL_requiref(lua, luaL_checkstring(lua, 1), load_module, false);
    return 1;
}

static int open_native(lua_State *lua)
{
    static const luaL_Reg *const lists[] = {SCRIPT_FUNCTIONS, STORE_FUNCTIONS,  VALUE_FUNCTIONS,
                                            TABLE_FUNCTIONS,  WRITER_FUNCTIONS, HTML_FUNCTIONS,
                                            GATE_FUNCTIONS};
    lua_newtable(lua);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        luaL_setfuncs(lua, lists[i], 0);
    if (sandbox_of(lua)->settings.more_functions)
        luaL_setfuncs(lua, sandbox_of(lua)->settings.more_functions, 0);
    return 1;
}

static void open_libraries(lua_State *lua)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8},
        {LUA_OSLIBNAME, luaopen_os},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    luaL_requiref(lua, "assay.native", open_native, false);
    lua_register(lua, "require", require_module);
}

static void push_variant(lua_State *lua, GVariant *value)
{
    if (g_variant_is_of_type(value, G_VARIANT_TYPE_BOOLEAN)) {
        lua_pushboolean(lua, g_variant_get_boolean(value));
    } else if (g_variant_is_of_type(value, G_VARIANT_TYPE_BYTESTRING)) {
        lua_pushstring(lua, g_variant_get_bytestring(value));
    } else {
        lua_newtable(lua);
        for (gsize i = 0; i < g_variant_n_children(value); i++) {
            g_autoptr(GVariant) item = g_variant_get_child_value(value, i);
            push_variant(lua, item);
            lua_seti(lua, -2, (lua_Integer)i + 1);
        }
    }
}

static GVariant *pop_variant(lua_State *lua)
{
    GVariant *value = NULL;
    if (lua_istable(lua, -1)) {
        GVariantBuilder items = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_BYTESTRING_ARRAY);
        for (lua_Integer i = 1; i <= luaL_len(lua, -1); i++) {
            lua_geti(lua, -1, i);
            g_variant_builder_add_value(&items, pop_variant(lua));
        }
        value = g_variant_builder_end(&items);
    } else {
        value = lua_isboolean(lua, -1) ? g_variant_new_boolean(lua_toboolean(lua, -1))
                                       : g_variant_new_bytestring(lua_tostring(lua, -1));
    }
    lua_pop(lua, 1);
    return value;
}

typedef struct {
    const char *module;
    GVariant *request;
    GVariantDict *answer;
} Run;

static int run_protected(lua_State *lua)
{
    Run *run = lua_touserdata(lua, 1);
    open_libraries(lua);
    luaL_requiref(lua, run->module, load_module, false);
    lua_newtable(lua);
    GVariantIter entries;
    g_variant_iter_init(&entries, run->request);
    const char *key = NULL;
    for (GVariant *value = NULL; g_variant_iter_loop(&entries, "{&sv}", &key, &value);) {
        push_variant(lua, value);
        lua_setfield(lua, -2, key);
    }
    lua_call(lua, 1, 1);
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        key = lua_tostring(lua, -2);
        g_variant_dict_insert_value(run->answer, key, pop_variant(lua));
    }
    return 0;
}

GVariant *sandbox_run(Sandbox *sandbox, const char *module, GVariant *request, GError **error)
{
    g_autoptr(GVariant) held = g_variant_ref_sink(request);
    g_autoptr(GVariantDict) answer = g_variant_dict_new(NULL);
    lua_pushcfunction(sandbox->lua, run_protected);
    lua_pushlightuserdata(sandbox->lua, &(Run){module, held, answer});
    if (lua_pcall(sandbox->lua, 1, 0, 0) == LUA_OK)
        return g_variant_ref_sink(g_variant_dict_end(answer));
    if (session_check(sandbox->settings.session, error))
        error_set(error, "%s", lua_tostring(sandbox->lua, -1));
    return NULL;
}
