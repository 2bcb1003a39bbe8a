/* What goes into an HTML page: data that no markup can escape from, and hashes for its policy. */
#include "native.h"

#include "base/escape.h"
#include "values/native.h"

/* Past this, JavaScript's numbers skip integers. */
#define MAX_SAFE_INTEGER ((G_GINT64_CONSTANT(1) << 53) - 1)

static void append_value(lua_State *lua, GString *json);

static void append_number(lua_State *lua, GString *json)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    const char *digits = buffer;
    double number = lua_tonumber(lua, -1);
    if (lua_isinteger(lua, -1))
        g_snprintf(buffer, sizeof buffer, LUA_INTEGER_FMT, lua_tointeger(lua, -1));
    else
        digits = native_spell_real(buffer, number);
    if (isfinite(number) && (!lua_isinteger(lua, -1) || fabs(number) <= (double)MAX_SAFE_INTEGER))
        g_string_append(json, digits);
    else
        json_append_string(json, text_of(digits));
}

static void append_list(lua_State *lua, GString *json)
{
    g_string_append_c(json, '[');
    for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) != LUA_TNIL; i++, lua_pop(lua, 1))
        append_value(lua, g_string_append(json, i > 1 ? "," : ""));
    lua_pop(lua, 1);
    g_string_append_c(json, ']');
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Lua's order of keys differs from run to run, and the page should not. */
static void append_object(lua_State *lua, GString *json)
{
    enum {
        MAX_FIELDS = 64
    };
    const char *keys[MAX_FIELDS];
    gsize count = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        luaL_argcheck(lua, count < MAX_FIELDS && lua_type(lua, -2) == LUA_TSTRING, 1, "no record");
        if (lua_toboolean(lua, -1))
            keys[count++] = lua_tostring(lua, -2);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    g_string_append_c(json, '{');
    for (gsize i = 0; i < count; i++, lua_pop(lua, 1)) {
        json_append_string(g_string_append(json, i ? "," : ""), text_of(keys[i]));
        lua_getfield(lua, -1, keys[i]);
        append_value(lua, g_string_append_c(json, ':'));
    }
    g_string_append_c(json, '}');
}

static bool is_list(lua_State *lua)
{
    lua_pushnil(lua);
    if (!lua_next(lua, -2))
        return true;
    lua_pop(lua, 2);
    return lua_rawlen(lua, -1) > 0;
}

/* Of the value on top of the stack. */
static void append_value(lua_State *lua, GString *json)
{
    luaL_checkstack(lua, 3, "nested too deeply");
    if (lua_istable(lua, -1))
        (is_list(lua) ? append_list : append_object)(lua, json);
    else if (lua_type(lua, -1) == LUA_TNUMBER)
        append_number(lua, json);
    else if (lua_isboolean(lua, -1))
        g_string_append(json, lua_toboolean(lua, -1) ? "true" : "null");
    else
        json_append_string(json, check_text(lua, -1));
}

static int to_page_json(lua_State *lua)
{
    GString *json = push_buffer(lua);
    lua_toclose(lua, -1);
    lua_pushvalue(lua, 1);
    append_value(lua, json);
    luaL_gsub(lua, json->str, "<", "\\u003c");
    return 1;
}

static int hash_for_policy(lua_State *lua)
{
    Text text = check_text(lua, 1);
    guint8 digest[32];
    gsize size = sizeof digest;
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text.bytes, (gssize)text.length);
    g_checksum_get_digest(checksum, digest, &size);
    g_checksum_free(checksum);
    push_taken(lua, g_base64_encode(digest, size));
    return 1;
}

const luaL_Reg HTML_FUNCTIONS[] = {{"page_json", to_page_json}, {"sha256", hash_for_policy}, {0}};
