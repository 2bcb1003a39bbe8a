/* Loading scripts, and running them within their limits. */
#include "native.h"

#include "importers/text/decoder.h"

/* Made from scripts/ by the Makefile: each path and then its text, and at the end NULL. */
extern const char *const EMBEDDED_SCRIPTS[];

enum {
    STEPS_BETWEEN_CHECKS = 10000,
    MAX_SCRIPT_FILE_BYTES = 16 << 20,
    READING_STEP = 64 << 10,
};

static const char *find_embedded(const char *path)
{
    for (const char *const *entry = EMBEDDED_SCRIPTS; *entry; entry += 2)
        if (g_str_equal(entry[0], path))
            return entry[1];
    return NULL;
}

static int keep_code(lua_State *lua, const void *bytes, size_t size, void *code)
{
    (void)lua;
    g_string_append_len(code, bytes, (gssize)size);
    return 0;
}

/* Each profile gets a Lua state of its own, but the compiling is done once. The name of a chunk of
 * ours begins with =, and that of a script with @. */
static void push_compiled(lua_State *lua, const char *source, const char *name)
{
    static _Thread_local GHashTable *compiled;
    compiled = compiled ? compiled : g_hash_table_new(NULL, NULL);
    GString *code = g_hash_table_lookup(compiled, source);
    if (code ? luaL_loadbufferx(lua, code->str, code->len, name, "b")
             : luaL_loadbufferx(lua, source, strlen(source), name, "t"))
        lua_error(lua);
    if (!code) {
        code = g_string_new(NULL);
        g_hash_table_insert(compiled, (void *)source, code);
        lua_dump(lua, keep_code, code, false);
    }
}

int load_module(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    const char *source =
        find_embedded(lua_pushfstring(lua, "%s.lua", luaL_gsub(lua, name, ".", "/")));
    luaL_argcheck(lua, source, 1, "no such module");
    push_compiled(lua, source, lua_pushfstring(lua, "=%s", name));
    lua_call(lua, 0, 1);
    return 1;
}

static int load_built_in(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    const char *source = find_embedded(path);
    if (!source)
        return 0;
    luaL_checktype(lua, 2, LUA_TTABLE);
    push_compiled(lua, source, lua_pushfstring(lua, "@%s", path));
    lua_pushvalue(lua, 2);
    lua_setupvalue(lua, -2, 1);
    return 1;
}

static int built_in_text(lua_State *lua)
{
    const char *text = find_embedded(luaL_checkstring(lua, 1));
    luaL_argcheck(lua, text, 1, "no such file");
    lua_pushstring(lua, text);
    return 1;
}

static int built_in_paths(lua_State *lua)
{
    const char *folder = luaL_checkstring(lua, 1);
    lua_newtable(lua);
    for (const char *const *entry = EMBEDDED_SCRIPTS; *entry; entry += 2)
        if (g_str_has_prefix(*entry, folder) && !strchr(*entry + strlen(folder), '/')) {
            lua_pushstring(lua, *entry);
            lua_seti(lua, -2, luaL_len(lua, -2) + 1);
        }
    return 1;
}

static bool decode_all(Decoder *decoder, GString *text, GError **error)
{
    while (!decoder_is_done(decoder)) {
        gsize start = text->len;
        gsize written = 0;
        bool is_read =
            decoder_read(decoder, g_string_set_size(text, start + READING_STEP)->str + start,
                         READING_STEP, &written, NULL);
        g_string_truncate(text, start + written);
        if (text->len > MAX_SCRIPT_FILE_BYTES)
            return fail(error, "is larger than 16 MB, which is the limit for a script.");
        if (is_read)
            continue;
        gsize line = 1;
        for (gsize i = 0; i < text->len; i++)
            line += text->str[i] == '\n';
        return fail(error, "line %zu is not %s text. Save the script as UTF-8.", line,
                    decoder_encoding(decoder));
    }
    return true;
}

static bool read_text(const char *path, GString *text, GError **error)
{
    g_autoptr(Input) input = input_open(path, NULL, NULL, error);
    Decoder *decoder = input ? decoder_new(input, NULL, error) : NULL;
    bool is_read = decoder && decode_all(decoder, text, error);
    g_clear_pointer(&decoder, decoder_free);
    if (!is_read)
        error_locate(error, path);
    return is_read;
}

static int read_script(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    GString *text = push_buffer(lua);
    GError *error = NULL;
    if (!read_text(path, text, &error))
        return raise_error(lua, error);
    lua_pushlstring(lua, text->str, text->len);
    return 1;
}

static int real_path(lua_State *lua)
{
    push_taken(lua, realpath(luaL_checkstring(lua, 1), NULL));
    return 1;
}

static bool find_script_table(lua_State *lua, lua_Debug *table)
{
    for (int level = 0; lua_getstack(lua, level, table); level++)
        if (lua_getinfo(lua, "Sl", table) && *table->source == '@')
            return true;
    return false;
}

static int script_position(lua_State *lua)
{
    lua_Debug table;
    if (!find_script_table(lua, &table))
        return 0;
    lua_pushstring(lua, table.source + 1);
    lua_pushinteger(lua, table.currentline);
    return 2;
}

/* The message handler. It makes sure of a place in the script, whatever was raised. */
static int place_error(lua_State *lua)
{
    const char *message = lua_isstring(lua, 1)
                              ? lua_tostring(lua, 1)
                              : lua_pushfstring(lua, "raised a %s value.", luaL_typename(lua, 1));
    lua_Debug table;
    if (g_regex_match_simple("^[^\\n]*?\\.lua:\\d+: ", message, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        lua_pushstring(lua, message);
    else if (find_script_table(lua, &table))
        lua_pushfstring(lua, "%s:%d: %s", table.source + 1, table.currentline, message);
    else
        lua_pushfstring(lua, "%s: %s", lua_tostring(lua, lua_upvalueindex(1)), message);
    return 1;
}

static void stop_if_asked(lua_State *lua, lua_Debug *unused)
{
    (void)unused;
    const Watchdog *watchdog = sandbox_of(lua)->watchdog;
    if (!watchdog->must_stop)
        return;
    /* At every step from now on, so that no pcall can go on from it. */
    lua_sethook(lua, stop_if_asked, LUA_MASKCOUNT, 1);
    push_taken(lua, watchdog_complaint(watchdog));
    lua_error(lua);
}

static void restart_clock(lua_State *lua, const char *place, bool is_hooked)
{
    Watchdog *watchdog = sandbox_of(lua)->watchdog;
    if (!watchdog)
        return;
    watchdog_reset(watchdog, place);
    lua_sethook(lua, is_hooked ? stop_if_asked : NULL, LUA_MASKCOUNT, STEPS_BETWEEN_CHECKS);
}

static int try_function(lua_State *lua)
{
    const char *place = luaL_checkstring(lua, 1);
    lua_pushvalue(lua, 1);
    lua_pushcclosure(lua, place_error, 1);
    lua_insert(lua, 2);
    bool is_nested = lua_gethook(lua);
    restart_clock(lua, place, true);
    int status = lua_pcall(lua, lua_gettop(lua) - 3, 0, 2);
    restart_clock(lua, place, is_nested);
    GError *error = NULL;
    if (!session_check(session_of(lua), &error))
        return raise_error(lua, error);
    if (status == LUA_ERRMEM) {
        lua_gc(lua, LUA_GCCOLLECT);
        lua_pushfstring(lua, "%s: needs more than %I MB of memory, which is the limit for scripts.",
                        place, (lua_Integer)(sandbox_of(lua)->memory_limit >> 20));
    }
    return status != LUA_OK;
}

static int give_pulse(lua_State *lua)
{
    session_pulse(session_of(lua));
    return 0;
}

static int give_notice(lua_State *lua)
{
    session_notice(session_of(lua), "%s", check_text(lua, 1).bytes);
    return 0;
}

const luaL_Reg SCRIPT_FUNCTIONS[] = {
    {"load_built_in", load_built_in},
    {"built_in_text", built_in_text},
    {"built_in_paths", built_in_paths},
    {"read_script", read_script},
    {"real_path", real_path},
    {"script_position", script_position},
    {"try", try_function},
    {"pulse", give_pulse},
    {"notice", give_notice},
    {0},
};
