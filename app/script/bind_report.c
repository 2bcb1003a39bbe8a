/* These functions read the original workbench, so each passes what it finds through the gate. */
#include "bind_report.h"

#include "bind_rows.h"
#include "store/drill_down.h"
#include "store/history.h"
#include "store/privacy/masked_copy.h"
#include "store/privacy/sanitize.h"
#include "store/profile_diff.h"
#include "store/typed_view.h"
#include "values/personal.h"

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

static MaskedCopy *gate_of(lua_State *lua)
{
    return sandbox_of(lua)->settings.gate;
}

/* A null is false, and a masked value true. `column` is NULL for the result of a query. */
static void push_cell(lua_State *lua, MaskColumn *column, sqlite3_value *value)
{
    Mask *mask = gate_of(lua)->mask;
    if (sqlite3_value_type(value) == SQLITE_NULL) {
        lua_pushboolean(lua, false);
        return;
    }
    bool is_text = sqlite3_value_type(value) == SQLITE_TEXT;
    if (column ? sanitize_allows_value(mask, column, value_text(value), 0)
               : mask->is_lifted || !is_text || !text_holds_personal(value_text(value)))
        push_sql_value(lua, value);
    else if (column && mask_shown(mask, column) != SHOWN_NONE)
        push_taken(lua, sanitize_stand_in(mask, column, value_text(value)));
    else
        lua_pushboolean(lua, true);
}

/* To the list on top of the stack, as a list. The rows of a load begin with their number. */
static void add_cells(lua_State *lua, const MaskSnapshot *load, sqlite3_value *const *values,
                      guint count)
{
    lua_createtable(lua, (int)count, 0);
    for (guint i = 0; i < count && (!load || i <= load->columns->len); i++) {
        push_cell(lua, load && i ? load->columns->pdata[i - 1] : NULL, values[i]);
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
        add_cells(lua, NULL, cursor->values, cursor->column_count);
    if (error)
        return raise_error(lua, error);
    lua_newtable(lua);
    for (guint i = 0; i < cursor->column_count; i++) {
        bool is_shown =
            gate_of(lua)->mask->is_lifted || !text_holds_personal(text_of(cursor->names[i]));
        lua_pushstring(lua, is_shown ? cursor->names[i] : "‹masked›");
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
    const MaskSnapshot *load = mask_snapshot(gate_of(lua)->mask, snapshot->id);
    if (!sql_check(sql, &error))
        return raise_error(lua, error);
    luaL_argcheck(lua, load && gate_of(lua)->level > COPY_SHAPE, 1, "its values may not be shown");
    lua_newtable(lua);
    for (gsize i = 0; i < rows->count; i++)
        add_cells(lua, load, (sqlite3_value **)rows->values->pdata + i * rows->column_count,
                  rows->column_count);
    return 1;
}

/* The result of a query cannot be masked in part, since its columns could be made of anything. */
static bool may_show_result(MaskedCopy *gate, guint64 finding_id)
{
    g_autoptr(Rows) found =
        sql_rows(gate->mask->sql, "SELECT query FROM assay_finding WHERE id = ?",
                 SQL_VALUES(sql_int(finding_id)));
    g_auto(QueryReads) reads = {0};
    g_autoptr(GError) failure = NULL;
    return found->count &&
           masked_copy_inspect_query(gate, row_text((Row){found, 0}, "query").bytes, &reads,
                                     &failure) &&
           !reads.hidden && !(reads.reads_more && mask_hides_anything(gate->mask));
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
    if ((*cursor)->rows)
        return push_row_numbers(lua, (*cursor)->rows, MIN(most, (*cursor)->row_count));
    if (may_show_result(gate_of(lua), finding_id))
        return push_result(lua, *cursor, most);
    lua_pushboolean(lua, false);
    return 1;
}

/* The table at index 2 keeps the string alive. */
static const char *option_of(lua_State *lua, const char *name)
{
    lua_getfield(lua, 2, name);
    const char *text = lua_isboolean(lua, -1) ? "" : lua_tostring(lua, -1);
    lua_pop(lua, 1);
    return text;
}

static int drill_in_table(lua_State *lua)
{
    LoadedTable *table = box_check(lua, 1, &TABLE_BOX);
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
    if (!(*cursor = drill_down_table(table, &drill, &error)))
        return raise_error(lua, error);
    return push_row_numbers(lua, (*cursor)->rows, MIN(most, (*cursor)->row_count));
}

static void set_text(lua_State *lua, const char *field, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, field);
}

static void set_figure(lua_State *lua, const char *field, ChangeValue figure)
{
    if (figure.text || isnan(figure.number))
        lua_pushstring(lua, figure.text);
    else
        lua_pushnumber(lua, figure.number);
    lua_setfield(lua, -2, field);
}

static void push_change(lua_State *lua, const Change *change, const Snapshot *before,
                        const Snapshot *after)
{
    MaskedCopy *gate = gate_of(lua);
    ChangeFacts facts = {
        {mask_snapshot(gate->mask, before->id), mask_snapshot(gate->mask, after->id)},
        CHANGE_NAMES[change->kind],
        change->column,
        change->message,
        {change->before.number, change->after.number},
        {change->before.text, change->after.text}};
    bool is_shown = gate->level > COPY_SHAPE && sanitize_allows_change(gate->mask, &facts);
    lua_newtable(lua);
    set_text(lua, "column_name", sanitize_change_column(&facts));
    set_text(lua, "kind", facts.kind);
    set_text(lua, "message", is_shown ? change->message : NULL);
    set_figure(lua, "old_value", is_shown ? change->before : NO_CHANGE_VALUE);
    lua_pushinteger(lua, change->is_significant);
    lua_setfield(lua, -2, "is_significant");
}

/* The copy cannot tell that hidden values drifted. So the original is asked, and of its answer goes
 * on just what the copy would hold of a stored change. */
static int find_changes(lua_State *lua)
{
    static const BoxType type = {"changes", (GDestroyNotify)g_ptr_array_unref, NULL};
    const Snapshot *before = push_snapshot(lua, 1);
    const Snapshot *after = push_snapshot(lua, 2);
    void **box = box_push(lua, &type);
    lua_toclose(lua, -1);
    GError *error = NULL;
    const GPtrArray *changes = *box =
        diff_with_settings(session_of(lua), before, after, (const char *const[]){NULL}, &error);
    if (!changes)
        return raise_error(lua, error);
    lua_newtable(lua);
    for (guint i = 0; i < changes->len; i++) {
        push_change(lua, changes->pdata[i], before, after);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

/* The load that `diff` compares with. A masked copy lacks the digests that tell a repeated load. */
static int find_baseline(lua_State *lua)
{
    Sql *sql = &session_of(lua)->workbench->sql;
    guint64 id = snapshot_baseline_id(sql, (guint64)luaL_checkinteger(lua, 1));
    if (id)
        lua_pushinteger(lua, (lua_Integer)id);
    else
        lua_pushnil(lua);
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
    {"cells", read_cells},
    {"failures", read_failures},
    {"drill", drill_in_table},
    {"changes", find_changes},
    {"history", load_history},
    {"diff_baseline", find_baseline},
    {0},
};
