/* Boxes, and the conversions between Lua's values and C's. */
#include "bind.h"

#include "values/native.h"
#include "values/number.h"

typedef struct {
    void *content;
    const BoxType *type;
} Box;

static void free_string(void *string)
{
    g_string_free(string, true);
}

const BoxType MEMORY_BOX = {"memory", g_free, NULL};
const BoxType POINTERS_BOX = {"pointers", (GDestroyNotify)g_ptr_array_unref, NULL};
const BoxType STRV_BOX = {"strings", (GDestroyNotify)g_strfreev, NULL};
const BoxType ROWS_BOX = {"result", (GDestroyNotify)rows_free, NULL};

static int empty_box(lua_State *lua)
{
    Box *box = lua_touserdata(lua, 1);
    if (box->content)
        box->type->free(g_steal_pointer(&box->content));
    return 0;
}

void **box_push(lua_State *lua, const BoxType *type)
{
    Box *box = lua_newuserdatauv(lua, sizeof *box, 0);
    *box = (Box){NULL, type};
    if (luaL_newmetatable(lua, type->name)) {
        static const luaL_Reg ownership[] = {{"__gc", empty_box}, {"__close", empty_box}, {0}};
        luaL_setfuncs(lua, ownership, 0);
        /* Methods go in a table of their own, so that no script can call __gc or __close. */
        lua_newtable(lua);
        for (const luaL_Reg *method = type->methods; method && method->name; method++) {
            lua_pushcfunction(lua, method->func);
            lua_setfield(lua, *method->name == '_' ? -3 : -2, method->name);
        }
        lua_setfield(lua, -2, "__index");
        lua_pushboolean(lua, false);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
    return &box->content;
}

void **box_push_local(lua_State *lua, const BoxType *type)
{
    void **box = box_push(lua, type);
    lua_toclose(lua, -1);
    return box;
}

GString *box_push_string(lua_State *lua)
{
    static const BoxType type = {"string", free_string, NULL};
    void **box = box_push_local(lua, &type);
    return *box = g_string_new(NULL);
}

void *box_check(lua_State *lua, int index, const BoxType *type)
{
    Box *box = luaL_checkudata(lua, index, type->name);
    luaL_argcheck(lua, box->content, index, "it is closed");
    return box->content;
}

void bind_push_taken(lua_State *lua, char *string)
{
    lua_pushstring(lua, string);
    g_free(string);
}

int bind_raise(lua_State *lua, GError *error)
{
    const Watchdog *watchdog = sandbox_of(lua)->watchdog;
    char *message = watchdog && error->code == ASSAY_ERROR_INTERRUPTED ? watchdog_explain(watchdog)
                                                                       : g_strdup(error->message);
    g_error_free(error);
    bind_push_taken(lua, message);
    return lua_error(lua);
}

Text bind_check_text(lua_State *lua, int index)
{
    Text text = {NULL, 0};
    text.bytes = luaL_checklstring(lua, index, &text.length);
    if (text_find_invalid(text) == text_end(text))
        return text;
    index = lua_absindex(lua, index);
    bind_push_taken(lua, g_utf8_make_valid(text.bytes, (gssize)text.length));
    lua_replace(lua, index);
    return text_of(lua_tostring(lua, index));
}

void bind_push_typed(lua_State *lua, ValueType type, Text value)
{
    Number number;
    bool is_number = type_is_number(type) && number_parse(value, '.', &number);
    if (is_number && type == TYPE_INTEGER && !number.exponent && number_fits_int64(&number))
        lua_pushinteger(lua, (lua_Integer)number_scaled(&number, 0));
    else if (is_number && type != TYPE_INTEGER &&
             (type == TYPE_FLOAT || number_fits_double(&number)))
        lua_pushnumber(lua, g_ascii_strtod(value.bytes, NULL));
    else if (type == TYPE_BOOLEAN)
        lua_pushboolean(lua, text_equal(value, text_of("true")));
    else
        bind_push_text(lua, value);
}

Text bind_check_value(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    if (lua_isboolean(lua, index)) {
        lua_pushstring(lua, lua_toboolean(lua, index) ? "true" : "false");
        lua_replace(lua, index);
    } else if (lua_type(lua, index) == LUA_TNUMBER && !lua_isinteger(lua, index)) {
        lua_pushstring(lua, native_format_real(buffer, lua_tonumber(lua, index)));
        lua_replace(lua, index);
    }
    return bind_check_text(lua, index);
}

Text *bind_check_values(lua_State *lua, int list, guint *count)
{
    *count = (guint)luaL_len(lua, list);
    Text *texts = lua_newuserdatauv(lua, sizeof *texts * *count, 0);
    for (guint i = 0; i < *count; i++) {
        lua_geti(lua, list, i + 1);
        texts[i] = bind_check_value(lua, -1);
        lua_seti(lua, list, i + 1);
    }
    return texts;
}

const char *const *bind_check_strings(lua_State *lua, int list)
{
    guint count = 0;
    const Text *texts = bind_check_values(lua, list, &count);
    const char **strings = lua_newuserdatauv(lua, sizeof *strings * (count + 1), 0);
    for (guint i = 0; i <= count; i++)
        strings[i] = i < count ? texts[i].bytes : NULL;
    return strings;
}

const Snapshot *bind_check_snapshot(lua_State *lua, int index)
{
    static const BoxType type = {"snapshot", (GDestroyNotify)snapshot_free, NULL};
    void **box = box_push(lua, &type);
    *box = snapshot_by_id(bind_sql(lua), (guint64)luaL_checkinteger(lua, index));
    luaL_argcheck(lua, *box, index, "the snapshot has been dropped");
    return *box;
}

void bind_push_row_numbers(lua_State *lua, const guint32 *rows, gsize count)
{
    lua_createtable(lua, (int)count, 0);
    for (gsize i = 0; i < count; i++) {
        lua_pushinteger(lua, (lua_Integer)rows[i] + 1);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void bind_push_sql_value(lua_State *lua, sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        lua_pushnil(lua);
        break;
    case SQLITE_INTEGER:
        lua_pushinteger(lua, sqlite3_value_int64(value));
        break;
    case SQLITE_FLOAT:
        lua_pushnumber(lua, sqlite3_value_double(value));
        break;
    default:
        bind_push_text(lua, value_text(value));
    }
}

void bind_push_strings(lua_State *lua, const char *const *strings)
{
    lua_newtable(lua);
    for (int i = 0; strings[i]; i++) {
        lua_pushstring(lua, strings[i]);
        lua_rawseti(lua, -2, i + 1);
    }
}

int bind_push_appended(lua_State *lua, void (*append)(GString *out, Text text), Text text)
{
    GString *out = box_push_string(lua);
    append(out, text);
    bind_push_text(lua, text_of_string(out));
    return 1;
}

void bind_set_string(lua_State *lua, const char *field, const char *string)
{
    lua_pushstring(lua, string);
    lua_setfield(lua, -2, field);
}

void bind_set_boolean(lua_State *lua, const char *field, bool truth)
{
    lua_pushboolean(lua, truth);
    lua_setfield(lua, -2, field);
}
