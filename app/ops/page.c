#include "page.h"

#include "diff.h"
#include "drill.h"
#include "history.h"
#include "lua/bind_rows.h"
#include "store/typed_view.h"

static const BoxType CURSOR_BOX = {"cursor", (GDestroyNotify)cursor_free, NULL};
static const BoxType HISTORY_BOX = {"history", (GDestroyNotify)history_free, NULL};

bool page_prepare(const Session *session, const GPtrArray *snapshots, GError **error)
{
    for (guint i = 0; i < snapshots->len; i++)
        if (!history_provide_profiles(session, snapshots->pdata[i], error))
            return false;
    return true;
}

/* Pushes an empty box, which is closed when the function returns. */
static Cursor **push_cursor(lua_State *lua)
{
    void **box = box_push(lua, &CURSOR_BOX);
    lua_toclose(lua, -1);
    return (Cursor **)box;
}

/* To the list on top of the stack, as a list with false for null. */
static void add_cells(lua_State *lua, sqlite3_value *const *values, guint count)
{
    lua_createtable(lua, (int)count, 0);
    for (guint i = 0; i < count; i++) {
        if (sqlite3_value_type(values[i]) == SQLITE_NULL)
            lua_pushboolean(lua, false);
        else
            push_sql_value(lua, values[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

/* Pushes its first rows, and then its names. */
static int push_result(lua_State *lua, Cursor *cursor, gsize most)
{
    GError *error = NULL;
    lua_newtable(lua);
    for (gsize row = 0; row < most && cursor_next(cursor, &error); row++)
        add_cells(lua, cursor->values, cursor->column_count);
    if (error)
        return raise_error(lua, error);
    lua_newtable(lua);
    for (guint i = 0; i < cursor->column_count; i++) {
        lua_pushstring(lua, cursor->names[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 2;
}

/* Not through a Cursor, which would have all other statements prepared again for each table. */
static Rows *select_rows(Sql *sql, const Snapshot *snapshot, const char *numbers)
{
    g_auto(GStrv) names = snapshot_column_names(sql, snapshot);
    const char *number = rows_number_column(sql, (const char *const *)names);
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(query, "SELECT %s, * FROM \"%w\" WHERE %s IN (SELECT value FROM json_each(?))",
               number, snapshot->rows_table, number);
    return sql_rows(sql, query->str, SQL_VALUES(sql_text(numbers)));
}

static int read_cells(lua_State *lua)
{
    static const BoxType type = {"result", (GDestroyNotify)rows_free, NULL};
    Sql *sql = &session_of(lua)->workbench->sql;
    const char *numbers = luaL_checkstring(lua, 2);
    const Snapshot *snapshot = push_snapshot(lua, 1);
    void **box = box_push(lua, &type);
    lua_toclose(lua, -1);
    GError *error = NULL;
    if (!snapshot_check_rows(snapshot, &error))
        return raise_error(lua, error);
    const Rows *rows = *box = select_rows(sql, snapshot, numbers);
    if (!sql_check(sql, &error))
        return raise_error(lua, error);
    lua_newtable(lua);
    for (gsize i = 0; i < rows->count; i++)
        add_cells(lua, (sqlite3_value **)rows->values->pdata + i * rows->column_count,
                  rows->column_count);
    return 1;
}

static int read_failures(lua_State *lua)
{
    Sql *sql = &session_of(lua)->workbench->sql;
    query_bind_names(sql, push_snapshot(lua, 1));
    guint64 finding_id = (guint64)luaL_checkinteger(lua, 2);
    gsize most = (gsize)luaL_checkinteger(lua, 3);
    Cursor **cursor = push_cursor(lua);
    GError *error = NULL;
    if (!(*cursor = cursor_of_finding(sql, finding_id, &error)))
        return error ? raise_error(lua, error) : 0;
    return (*cursor)->rows ? push_row_numbers(lua, (*cursor)->rows, MIN(most, (*cursor)->row_count))
                           : push_result(lua, *cursor, most);
}

/* The table at index 2 keeps the string alive. */
static const char *option_of(lua_State *lua, const char *name)
{
    lua_getfield(lua, 2, name);
    const char *text = lua_isboolean(lua, -1) ? "" : lua_tostring(lua, -1);
    lua_pop(lua, 1);
    return text;
}

static int drill_in_frame(lua_State *lua)
{
    Frame *frame = box_check(lua, 1, &FRAME_BOX);
    gsize most = (gsize)luaL_checkinteger(lua, 3);
    Drill drill = {
        .column = option_of(lua, "column"),
        .nulls = option_of(lua, "nulls"),
        .misfits = option_of(lua, "misfits"),
        .outliers = option_of(lua, "outliers"),
        .duplicates = option_of(lua, "duplicates"),
        .hypotheses =
            {[SEEK_KEYS] = option_of(lua, "key"), [SEEK_INCLUSIONS] = option_of(lua, "inclusion")},
    };
    Cursor **cursor = push_cursor(lua);
    GError *error = NULL;
    if (!(*cursor = drill_down_frame(frame, &drill, &error)))
        return raise_error(lua, error);
    return push_row_numbers(lua, (*cursor)->rows, MIN(most, (*cursor)->row_count));
}

static void set_text(lua_State *lua, const char *field, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, field);
}

static void set_figure(lua_State *lua, const char *field, Figure figure)
{
    if (figure.text || isnan(figure.number))
        lua_pushstring(lua, figure.text);
    else
        lua_pushnumber(lua, figure.number);
    lua_setfield(lua, -2, field);
}

/* A redacted copy cannot tell that values drifted. So the original is asked, and of its answer
 * goes on just what such a copy holds of a stored change. */
static int find_changes(lua_State *lua)
{
    static const BoxType type = {"changes", (GDestroyNotify)g_ptr_array_unref, NULL};
    const Snapshot *before = push_snapshot(lua, 1);
    const Snapshot *after = push_snapshot(lua, 2);
    Workbench *original = sandbox_of(lua)->settings.original;
    Session session = *session_of(lua);
    session.workbench = original ? original : session.workbench;
    void **box = box_push(lua, &type);
    lua_toclose(lua, -1);
    GError *error = NULL;
    const GPtrArray *changes = *box =
        diff_with_settings(&session, before, after, (const char *const[]){NULL}, &error);
    if (!changes)
        return raise_error(lua, error);
    lua_newtable(lua);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        lua_newtable(lua);
        set_text(lua, "column_name", change->column);
        set_text(lua, "kind", CHANGE_NAMES[change->kind]);
        set_text(lua, "message", original ? NULL : change->message);
        set_figure(lua, "old_value", original ? NO_FIGURE : change->before);
        set_figure(lua, "new_value", original ? NO_FIGURE : change->after);
        lua_pushinteger(lua, change->is_significant);
        lua_setfield(lua, -2, "is_significant");
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static void push_series(lua_State *lua, const Series *series, guint load_count)
{
    lua_newtable(lua);
    set_text(lua, "column_name", series->column);
    set_text(lua, "figure", series->figure);
    lua_pushboolean(lua, series->is_metric);
    lua_setfield(lua, -2, "is_metric");
    lua_newtable(lua);
    lua_newtable(lua);
    for (guint load = 0; load < load_count; load++) {
        if (series->spellings[load])
            lua_pushstring(lua, series->spellings[load]);
        else if (isnan(series->values[load]))
            lua_pushboolean(lua, false);
        else
            lua_pushnumber(lua, series->values[load]);
        lua_rawseti(lua, -3, load + 1);
        lua_pushboolean(lua, series->is_unusual[load]);
        lua_rawseti(lua, -2, load + 1);
    }
    lua_setfield(lua, -3, "is_unusual");
    lua_setfield(lua, -2, "values");
}

static int load_history(lua_State *lua)
{
    bool is_whole = lua_toboolean(lua, 2);
    const Snapshot *snapshot = push_snapshot(lua, 1);
    void **box = box_push(lua, &HISTORY_BOX);
    lua_toclose(lua, -1);
    GError *error = NULL;
    const History *history = *box = history_load(session_of(lua), snapshot, NULL, is_whole, &error);
    if (!history)
        return raise_error(lua, error);
    lua_newtable(lua);
    for (guint i = 0; i < history->series->len; i++) {
        push_series(lua, history->series->pdata[i], history->loads->count);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

const luaL_Reg PAGE_FUNCTIONS[] = {
    {"cells", read_cells},     {"failures", read_failures}, {"drill", drill_in_frame},
    {"changes", find_changes}, {"history", load_history},   {0},
};
