/* Single values: exact decimals, tests of a value, names, and formatting for messages. */
#include "bind.h"

#include "base/display.h"
#include "base/name.h"
#include "profile/profile.h"
#include "table/value_test.h"
#include "values/decimal.h"
#include "values/literal.h"

enum {
    SHOWN_WIDTH = 40
};

static ValueType check_type(lua_State *lua, int index)
{
    return (ValueType)luaL_checkoption(lua, index, NULL, TYPE_NAMES);
}

static int to_decimal(lua_State *lua)
{
    bool is_text_or_number = lua_isstring(lua, 1);
    bind_push_taken(lua, is_text_or_number ? decimal_from_text(bind_check_value(lua, 1)) : NULL);
    return 1;
}

static const char *check_decimal(lua_State *lua, int index)
{
    bind_push_taken(lua, decimal_from_text(bind_check_value(lua, index)));
    luaL_argcheck(lua, !lua_isnil(lua, -1), index, "not a finite number");
    return lua_tostring(lua, -1);
}

static int compare_decimals(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushinteger(lua, decimal_compare(check_decimal(lua, 1), check_decimal(lua, 2)));
    return 1;
}

static int add_decimals(lua_State *lua)
{
    lua_settop(lua, 2);
    bind_push_taken(lua, decimal_mix(check_decimal(lua, 1), 1, check_decimal(lua, 2), 1, 0));
    return 1;
}

static int multiply_decimals(lua_State *lua)
{
    lua_settop(lua, 2);
    bind_push_taken(lua, decimal_multiply(check_decimal(lua, 1), check_decimal(lua, 2)));
    return 1;
}

static int to_typed(lua_State *lua)
{
    bind_push_typed(lua, check_type(lua, 1), bind_check_text(lua, 2));
    return 1;
}

static int to_text(lua_State *lua)
{
    bind_push_text(lua, bind_check_value(lua, 1));
    return 1;
}

static int find_type(lua_State *lua)
{
    lua_pushstring(lua, TYPE_NAMES[type_of_value(bind_check_text(lua, 1))]);
    return 1;
}

static int try_value(lua_State *lua)
{
    GError *error = NULL;
    lua_pushboolean(
        lua, value_test_try(box_check(lua, 1, &VALUE_TEST_BOX), bind_check_value(lua, 2), &error));
    return error ? bind_raise(lua, error) : 1;
}

const BoxType VALUE_TEST_BOX = {"test", (GDestroyNotify)value_test_free,
                                (const luaL_Reg[]){{"__call", try_value}, {0}}};

static int new_test(lua_State *lua)
{
    TestKind kind = (TestKind)luaL_checkoption(lua, 1, NULL, TEST_NAMES);
    ValueType type = check_type(lua, 2);
    Comparison comparison = (Comparison)luaL_checkoption(lua, 4, "value", EQUALITY_NAMES);
    guint count = 0;
    const Text *operands = bind_check_values(lua, 3, &count);
    void **box = box_push(lua, &VALUE_TEST_BOX);
    GError *error = NULL;
    *box = value_test_new(kind, type, comparison, operands, count, &error);
    return error ? bind_raise(lua, error) : 1;
}

static int fold_case(lua_State *lua)
{
    return bind_push_appended(lua, text_append_folded, bind_check_text(lua, 1));
}

static int make_name_key(lua_State *lua)
{
    bind_push_taken(lua, name_key(bind_check_text(lua, 1).bytes));
    return 1;
}

static int split_name(lua_State *lua)
{
    const char *name = bind_check_text(lua, 1).bytes;
    void **box = box_push_local(lua, &STRV_BOX);
    GStrv words = *box = name_words(name);
    int count = (int)g_strv_length(words);
    bind_push_strings(lua, (const char *const *)words);
    lua_pushboolean(lua, count && word_means_id(words[count - 1]));
    return 2;
}

static int advise_on_name(lua_State *lua)
{
    const char *name = bind_check_text(lua, 1).bytes;
    bind_push_taken(lua, name_advice(name, bind_check_strings(lua, 2)));
    return 1;
}

static int format_count(lua_State *lua)
{
    lua_pushstring(lua, COUNT_TEXT((guint64)luaL_checkinteger(lua, 1)));
    return 1;
}

static int format_percentage(lua_State *lua)
{
    lua_pushstring(lua, PERCENTAGE_TEXT((guint64)luaL_checkinteger(lua, 1),
                                        (guint64)luaL_checkinteger(lua, 2)));
    return 1;
}

static int format_shown_value(lua_State *lua)
{
    bind_push_taken(lua, format_value(bind_check_value(lua, 1), SHOWN_WIDTH));
    return 1;
}

static int list_statistics(lua_State *lua)
{
    static const char *const kinds[] = {
        [STATISTIC_ROWS] = "rows",         [STATISTIC_COUNT] = "count",
        [STATISTIC_FRACTION] = "fraction", [STATISTIC_LENGTH] = "length",
        [STATISTIC_NUMBER] = "number",     [STATISTIC_EXACT_NUMBER] = "exact number",
        [STATISTIC_VALUE] = "value",       [STATISTIC_PERCENTILE] = "percentile",
    };
    lua_newtable(lua);
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++) {
        lua_createtable(lua, 0, 10);
        bind_set_string(lua, "name", statistic->name);
        bind_set_string(lua, "label", statistic->label);
        bind_set_string(lua, "kind", kinds[statistic->kind]);
        bind_set_boolean(lua, "is_of_any_type", statistic->scope <= SCOPE_NOT_ALL_NULL);
        bind_set_boolean(lua, "is_in_report", statistic->flags & STATISTIC_IN_REPORT);
        bind_set_boolean(lua, "is_in_rules", statistic->flags & STATISTIC_IN_RULES);
        bind_set_boolean(lua, "is_hidden_if_zero", statistic->flags & STATISTIC_HIDDEN_IF_ZERO);
        bind_set_boolean(lua, "needs_all_rows", statistic->flags & STATISTIC_NEEDS_ALL_ROWS);
        bind_append(lua);
    }
    return 1;
}

const luaL_Reg VALUE_FUNCTIONS[] = {
    {"decimal", to_decimal},
    {"compare", compare_decimals},
    {"add", add_decimals},
    {"multiply", multiply_decimals},
    {"typed", to_typed},
    {"to_text", to_text},
    {"type_of", find_type},
    {"test", new_test},
    {"fold", fold_case},
    {"name_key", make_name_key},
    {"name_words", split_name},
    {"name_advice", advise_on_name},
    {"count_text", format_count},
    {"percentage_text", format_percentage},
    {"value_text", format_shown_value},
    {"statistics", list_statistics},
    {0},
};
