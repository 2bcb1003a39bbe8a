/* Sets and groups of rows as Lua values. Rows, columns and groups count from 1 there. */
#pragma once

#include "native.h"
#include "store/loaded_table.h"
#include "table/groups.h"

extern const BoxType TABLE_BOX, GROUPS_BOX;

static inline const RowSet *check_rows(lua_State *lua, int index)
{
    return box_check(lua, index, &ROW_SET_BOX);
}

/* As a list. Returns 1, the count of results. */
int push_row_numbers(lua_State *lua, const guint32 *rows, gsize count);

/* Evaluates the expression only when there is a box for it. Yields 1, the count of results. */
#define PUSH_BOXED(lua, type, expression)                                                          \
    ({                                                                                             \
        void **box_ = box_push((lua), (type));                                                     \
        *box_ = (expression);                                                                      \
        1;                                                                                         \
    })
