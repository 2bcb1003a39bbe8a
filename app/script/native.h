/* What the files that bind C to Lua share. scripts/assay/native.lua describes the functions.
 *
 * A Lua error unwinds past C's cleanups. So whatever must be freed goes in a box, which is made
 * before the thing that it holds. */
#pragma once

#include "base/row_set.h"
#include "sandbox.h"
#include "values/type.h"
#include "watchdog.h"

#include <lauxlib.h>

struct Sandbox {
    SandboxSettings settings; /* whose session is the watchdog's, if there is one */
    lua_State *lua;
    Watchdog *watchdog;
    gsize memory_used; /* by Lua and the output together */
    gsize memory_limit;
    GString *output;
    bool has_lost_output;
    Workbench *scratch; /* for the profiles of parts, or staged rows; NULL until it is needed */
    const Session *original; /* the session whose workbench is the real one */
    Session gated;           /* the same with the gate's copy, if there is a gate */
};

static inline Sandbox *sandbox_of(lua_State *lua)
{
    return *(Sandbox **)lua_getextraspace(lua);
}

static inline const Session *session_of(lua_State *lua)
{
    return sandbox_of(lua)->settings.session;
}

typedef struct {
    const char *name;
    GDestroyNotify free;
    const luaL_Reg *methods; /* metamethods too; may be NULL */
} BoxType;

/* Pushes a userdata that frees what is put in it, and returns the place for that. */
void **box_push(lua_State *lua, const BoxType *type);
void *box_check(lua_State *lua, int index, const BoxType *type);

/* These hold a block from g_malloc, a GString and a RowSet. */
extern const BoxType MEMORY_BOX, BLOCK_BOX, STRING_BOX, ROW_SET_BOX;

static inline GString *push_buffer(lua_State *lua)
{
    void **box = box_push(lua, &STRING_BOX);
    return *box = g_string_new(NULL);
}

/* Frees the error and raises its message. */
int raise_error(lua_State *lua, GError *error);

/* A string argument. Bytes that are not UTF-8 become the replacement character. */
Text check_text(lua_State *lua, int index);

static inline void push_text(lua_State *lua, Text text)
{
    lua_pushlstring(lua, text.bytes, text.length);
}

/* Frees the string. NULL becomes nil. */
void push_taken(lua_State *lua, char *string);

void push_sql_value(lua_State *lua, sqlite3_value *value);

/* The Snapshot whose id is the argument, in a box. */
const Snapshot *push_snapshot(lua_State *lua, int index);

/* Canonical text as a number or a boolean, where the type is one and Lua can hold it whole. */
void push_typed(lua_State *lua, ValueType type, Text value);

/* A string, number or boolean as text, good while it is on the stack. Replaces it there. */
Text spell_argument(lua_State *lua, int index);

/* The values of a list, which keeps them alive, as text. These push one value and two. */
Text *check_texts(lua_State *lua, int list, guint *count);
const char *const *check_strings(lua_State *lua, int list); /* ended by NULL */

/* Each file's functions, ended by an empty one. */
extern const luaL_Reg SCRIPT_FUNCTIONS[], STORE_FUNCTIONS[], VALUE_FUNCTIONS[], TABLE_FUNCTIONS[],
    WRITER_FUNCTIONS[], HTML_FUNCTIONS[], GATE_FUNCTIONS[];

/* Runs the module of assay's own that its argument names, and returns its result. */
int load_module(lua_State *lua);
