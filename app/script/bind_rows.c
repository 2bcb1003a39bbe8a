#include "bind_rows.h"

static int combine(lua_State *lua, SetOperation operation)
{
    void **box = box_push(lua, &ROW_SET_BOX);
    *box = row_set_copy(check_rows(lua, 1));
    row_set_apply(*box, operation, check_rows(lua, 2));
    return 1;
}

static int rows_in_both(lua_State *lua)
{
    return combine(lua, SET_BOTH);
}

static int rows_in_either(lua_State *lua)
{
    return combine(lua, SET_EITHER);
}

static int rows_without(lua_State *lua)
{
    return combine(lua, SET_ONLY_FIRST);
}

static int count_rows(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)row_set_count(check_rows(lua, 1)));
    return 1;
}

int push_row_numbers(lua_State *lua, const guint32 *rows, gsize count)
{
    lua_createtable(lua, (int)count, 0);
    for (gsize i = 0; i < count; i++) {
        lua_pushinteger(lua, (lua_Integer)rows[i] + 1);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int list_first_rows(lua_State *lua)
{
    const RowSet *rows = check_rows(lua, 1);
    gsize most = (gsize)luaL_checkinteger(lua, 2);
    lua_newtable(lua);
    for (gsize row = 0, count = 0;
         count < most && (row = row_set_next(rows, row)) < rows->row_count;) {
        lua_pushinteger(lua, (lua_Integer)++row);
        lua_rawseti(lua, -2, (lua_Integer)++count);
    }
    return 1;
}

const BoxType ROW_SET_BOX = {
    "rows",
    g_free,
    (const luaL_Reg[]){{"__band", rows_in_both},
                       {"__bor", rows_in_either},
                       {"__sub", rows_without},
                       {"__len", count_rows},
                       {"first", list_first_rows},
                       {0}},
};

static const Groups *check_groups(lua_State *lua, int index)
{
    session_pulse(session_of(lua));
    return box_check(lua, index, &GROUPS_BOX);
}

static const guint32 *push_counts(lua_State *lua, const Groups *groups, const RowSet *rows)
{
    void **box = box_push(lua, &BLOCK_BOX);
    lua_toclose(lua, -1);
    return *box = groups_count(groups, rows);
}

static int count_by_group(lua_State *lua)
{
    const Groups *groups = check_groups(lua, 1);
    const guint32 *counts = push_counts(lua, groups, check_rows(lua, 2));
    lua_newtable(lua);
    for (gsize group = 0; group < groups->limit; group++)
        if (counts[group]) {
            lua_pushinteger(lua, counts[group]);
            lua_rawseti(lua, -2, (lua_Integer)group + 1);
        }
    return 1;
}

static int select_groups(lua_State *lua)
{
    const Groups *groups = check_groups(lua, 1);
    const RowSet *scope = check_rows(lua, 2);
    void **box = box_push(lua, &BLOCK_BOX);
    lua_toclose(lua, -1);
    guint32 *is_chosen = *box = groups_new_array(groups);
    for (lua_Integer i = 1; lua_geti(lua, 3, i) != LUA_TNIL; i++, lua_pop(lua, 1))
        is_chosen[lua_tointeger(lua, -1) - 1] = true;
    return PUSH_BOXED(lua, &ROW_SET_BOX, groups_select(groups, scope, is_chosen));
}

static int find_matched(lua_State *lua)
{
    const guint32 *counts = push_counts(lua, check_groups(lua, 3), check_rows(lua, 4));
    return PUSH_BOXED(lua, &ROW_SET_BOX,
                      groups_select(check_groups(lua, 1), check_rows(lua, 2), counts));
}

static int find_repeats(lua_State *lua)
{
    return PUSH_BOXED(lua, &ROW_SET_BOX, groups_repeats(check_groups(lua, 1), check_rows(lua, 2)));
}

static int find_dissenters(lua_State *lua)
{
    return PUSH_BOXED(
        lua, &ROW_SET_BOX,
        groups_dissenters(check_groups(lua, 1), check_rows(lua, 2), check_groups(lua, 3)));
}

const BoxType GROUPS_BOX = {
    "groups",
    (GDestroyNotify)groups_free,
    (const luaL_Reg[]){
        {"counts", count_by_group},
        {"rows", select_groups},
        {"matched", find_matched},
        {"repeats", find_repeats},
        {"dissenters", find_dissenters},
        {0},
    },
};
