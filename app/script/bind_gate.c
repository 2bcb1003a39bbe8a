/* An export reads the gate's copy. These are the ways by which assay's own scripts reach the
 * original, for row numbers and counts, and by which a user's SQL gets rows that need no mask. */
#include "native.h"

#include "store/privacy/masked_copy.h"

/* Calls the first argument with the others, while the session is that of the original. */
static int call_on_original(lua_State *lua)
{
    Sandbox *sandbox = sandbox_of(lua);
    const Session *usual = sandbox->settings.session;
    sandbox->settings.session = sandbox->original;
    int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    sandbox->settings.session = usual;
    return status == LUA_OK ? lua_gettop(lua) : lua_error(lua);
}

/* The copy has no rows, but a profile still tells whether its load has. */
static int find_rows_table(lua_State *lua)
{
    const Sandbox *sandbox = sandbox_of(lua);
    const MaskedCopy *gate = sandbox->settings.gate;
    guint64 id = (guint64)luaL_checkinteger(lua, 1);
    if (!gate || gate->level == COPY_SHAPE ||
        !sql_run(&sandbox->original->workbench->sql,
                 "SELECT rows_table NOTNULL FROM assay_snapshot WHERE id = ?",
                 SQL_VALUES(sql_int(id))))
        return 0;
    lua_pushfstring(lua, "assay_rows_%I", (lua_Integer)id);
    return 1;
}

/* A query of rows alone runs on the original. One that also reads results must find its rows in the
 * copy. */
static bool route(MaskedCopy *gate, const char *query, bool *runs_on_original, GError **error)
{
    g_auto(QueryReads) reads = {0};
    if (!masked_copy_inspect_query(gate, query, &reads, error))
        return false;
    if (reads.hidden)
        return fail(
            error,
            "the rows of %s may hold personal data, so an export cannot read them.\n"
            "  Add --show-personal to read them unmasked, or correct a column with assay annotate.",
            reads.hidden);
    *runs_on_original = reads.loads->len && !reads.reads_more;
    for (guint i = 0; reads.reads_more && i < reads.loads->len; i++)
        if (!copy_add_rows(gate->copy, gate->session->workbench,
                           g_array_index(reads.loads, guint64, i), error))
            return false;
    /* Translating a query of rows looks at their columns' commonest values. */
    bool needs_lists = reads.reads_lists || (reads.reads_more && reads.loads->len);
    return !needs_lists || masked_copy_add_lists(gate, error);
}

static int provide_lists(lua_State *lua)
{
    MaskedCopy *gate = sandbox_of(lua)->settings.gate;
    void *id = GSIZE_TO_POINTER(luaL_checkinteger(lua, 1));
    GError *error = NULL;
    if (gate && g_hash_table_contains(gate->unlisted, id) && !masked_copy_add_lists(gate, &error))
        return raise_error(lua, error);
    return 0;
}

static int route_query(lua_State *lua)
{
    MaskedCopy *gate = sandbox_of(lua)->settings.gate;
    const char *query = check_text(lua, 1).bytes;
    bool runs_on_original = false;
    GError *error = NULL;
    if (gate && gate->level > COPY_SHAPE && !route(gate, query, &runs_on_original, &error))
        return raise_error(lua, error);
    lua_pushboolean(lua, runs_on_original);
    return 1;
}

const luaL_Reg GATE_FUNCTIONS[] = {
    {"on_original", call_on_original},
    {"rows_table", find_rows_table},
    {"provide_lists", provide_lists},
    {"route_query", route_query},
    {0},
};
