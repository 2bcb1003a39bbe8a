/* Each module of scripts/assay that is run from here returns one function, which takes a request
 * and returns an answer. Both are tables. Building the one and reading the other can raise Lua
 * errors, so that is done inside the protected call too. */
#include "scripts.h"

#include "bind.h"

#include <lualib.h>

static int open_native(lua_State *lua)
{
    static const luaL_Reg *const lists[] = {SCRIPT_FUNCTIONS, STORE_FUNCTIONS,  VALUE_FUNCTIONS,
                                            TABLE_FUNCTIONS,  OUTPUT_FUNCTIONS, ORIGINAL_FUNCTIONS};
    lua_newtable(lua);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        luaL_setfuncs(lua, lists[i], 0);
    return 1;
}

static int require_module(lua_State *lua)
{
    luaL_requiref(lua, luaL_checkstring(lua, 1), bind_load_module, false);
    return 1;
}

/* Opens the libraries, and pushes the module's function and an empty request. */
static void begin_request(lua_State *lua, const char *module)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8},
        {LUA_OSLIBNAME, luaopen_os},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(libraries); i++, lua_pop(lua, 1))
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    luaL_requiref(lua, "assay.native", open_native, false);
    lua_register(lua, "require", require_module);
    luaL_requiref(lua, module, bind_load_module, false);
    lua_newtable(lua);
}

static void set_strings(lua_State *lua, const char *field, const char *const *strings)
{
    bind_push_strings(lua, strings);
    lua_setfield(lua, -2, field);
}

/* Sets a field to the titles of Snapshots, like "orders@3". */
static void set_titles(lua_State *lua, const char *field, const GPtrArray *snapshots)
{
    lua_newtable(lua);
    for (guint i = 0; i < snapshots->len; i++) {
        lua_pushstring(lua, ((const Snapshot *)snapshots->pdata[i])->title);
        bind_append(lua);
    }
    lua_setfield(lua, -2, field);
}

/* Returns a copy of a field of the answer, or NULL if it is nil. */
static char *read_string(lua_State *lua, const char *field)
{
    lua_getfield(lua, -1, field);
    char *string = g_strdup(lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return string;
}

/* Adds the numbers of a list in the answer to an array of guint64. The list may be missing. */
static void read_numbers(lua_State *lua, const char *field, GArray *numbers)
{
    lua_getfield(lua, -1, field);
    for (lua_Unsigned i = 1; i <= lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, (lua_Integer)i);
        guint64 number = (guint64)lua_tointeger(lua, -1);
        g_array_append_val(numbers, number);
    }
    lua_pop(lua, 1);
}

/* Returns a copy of the value on top of the stack: a string, or a list of strings as a GStrv. */
static void *copy_strings(lua_State *lua)
{
    if (!lua_istable(lua, -1))
        return g_strdup(lua_tostring(lua, -1));
    GStrv strings = g_new0(char *, lua_rawlen(lua, -1) + 1);
    for (lua_Unsigned i = 0; i < lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        strings[i] = copy_strings(lua);
    }
    return strings;
}

/* Adds copies of the items of a list in the answer to an array. The list may be missing. */
static void read_list(lua_State *lua, const char *field, GPtrArray *items)
{
    lua_getfield(lua, -1, field);
    for (lua_Unsigned i = 1; i <= lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, (lua_Integer)i);
        g_ptr_array_add(items, copy_strings(lua));
    }
    lua_pop(lua, 1);
}

/* Rules */

RuleResults *rule_results_new(void)
{
    RuleResults *results = g_new(RuleResults, 1);
    *results = (RuleResults){g_array_new(false, false, sizeof(guint64)),
                             g_array_new(false, false, sizeof(guint64)),
                             g_ptr_array_new_with_free_func(g_free)};
    return results;
}

void rule_results_free(RuleResults *results)
{
    g_array_unref(results->snapshot_ids);
    g_array_unref(results->finding_ids);
    g_ptr_array_unref(results->problems);
    g_free(results);
}

typedef struct {
    const Snapshot *snapshot;
    bool reads_rows;
    RuleResults *results;
} BuiltInRulesCall;

static int call_built_in_rules(lua_State *lua)
{
    const BuiltInRulesCall *call = lua_touserdata(lua, 1);
    begin_request(lua, "assay.warning");
    bind_set_integer(lua, "snapshot_id", call->snapshot->id);
    bind_set_boolean(lua, "reads_rows", call->reads_rows);
    lua_call(lua, 1, 1);
    if (call->results)
        read_numbers(lua, "finding_ids", call->results->finding_ids);
    return 0;
}

bool scripts_run_built_in_rules(const Session *session, const Snapshot *snapshot, bool reads_rows,
                                RuleResults *results, GError **error)
{
    g_autoptr(Sandbox) sandbox = sandbox_new_trusted(session);
    return sandbox_call(sandbox, call_built_in_rules,
                        &(BuiltInRulesCall){snapshot, reads_rows, results}, error);
}

typedef struct {
    const char *const *files;
    const GPtrArray *targets;
    const GPtrArray *bound;
    RuleResults *results;
} RulesCall;

static int call_rules(lua_State *lua)
{
    const RulesCall *call = lua_touserdata(lua, 1);
    begin_request(lua, "assay.checking");
    set_strings(lua, "files", call->files);
    set_titles(lua, "targets", call->targets);
    set_titles(lua, "bound", call->bound);
    lua_call(lua, 1, 1);
    read_numbers(lua, "snapshot_ids", call->results->snapshot_ids);
    read_numbers(lua, "finding_ids", call->results->finding_ids);
    read_list(lua, "problems", call->results->problems);
    return 0;
}

bool scripts_run_rules(const Session *session, const char *const *files, const GPtrArray *targets,
                       const GPtrArray *bound, RuleResults *results, GError **error)
{
    g_autoptr(Sandbox) sandbox = sandbox_new(session, NULL);
    return sandbox_call(sandbox, call_rules, &(RulesCall){files, targets, bound, results}, error);
}

/* Exports */

typedef struct {
    const Snapshot *snapshot;
    GStrv types;
} SqlTypesCall;

static int call_sql_types(lua_State *lua)
{
    SqlTypesCall *call = lua_touserdata(lua, 1);
    begin_request(lua, "assay.column_types");
    bind_set_integer(lua, "snapshot_id", call->snapshot->id);
    lua_call(lua, 1, 1);
    call->types = copy_strings(lua);
    return 0;
}

GStrv scripts_choose_sql_types(const Session *session, const Snapshot *snapshot, GError **error)
{
    g_autoptr(Sandbox) sandbox = sandbox_new_trusted(session);
    SqlTypesCall call = {snapshot, NULL};
    return sandbox_call(sandbox, call_sql_types, &call, error) ? call.types : NULL;
}

typedef struct {
    const ExportScript *script;
    ScriptOutput *output;
} ExportCall;

static int call_export(lua_State *lua)
{
    const ExportCall *call = lua_touserdata(lua, 1);
    const ExportScript *script = call->script;
    begin_request(lua, "assay.exporting");
    bind_set_string(lua, "script", script->script);
    set_titles(lua, "snapshots", script->snapshots);
    set_strings(lua, "options", script->options);
    bind_set_boolean(lua, "has_named_snapshots", script->has_named_snapshots);
    bind_set_boolean(lua, "is_raw", script->is_raw);
    bind_set_boolean(lua, "is_to_folder", script->is_to_folder);
    lua_call(lua, 1, 1);
    read_list(lua, "paths", call->output->paths);
    read_numbers(lua, "starts", call->output->starts);
    return 0;
}

ScriptOutput *scripts_run_export(const Session *session, const ExportScript *script, GError **error)
{
    g_autoptr(Sandbox) sandbox = sandbox_new(session, script->masked_copy);
    g_autoptr(ScriptOutput) output = g_new(ScriptOutput, 1);
    *output = (ScriptOutput){NULL, g_ptr_array_new_with_free_func(g_free),
                             g_array_new(false, false, sizeof(guint64))};
    bool ok = sandbox_call(sandbox, call_export, &(ExportCall){script, output}, error);
    output->text = text_copy(text_of_string(sandbox->output));
    return ok ? g_steal_pointer(&output) : NULL;
}

void script_output_free(ScriptOutput *output)
{
    g_string_free(output->text, true);
    g_ptr_array_unref(output->paths);
    g_array_unref(output->starts);
    g_free(output);
}

Text script_output_file(const ScriptOutput *output, guint index)
{
    const guint64 *starts = (const guint64 *)output->starts->data;
    guint64 end = index + 1 < output->starts->len ? starts[index + 1] : output->text->len;
    return text_between(output->text->str + starts[index], output->text->str + end);
}

/* Jobs */

typedef struct {
    const JobScript *script;
    JobDescription *job;
} JobCall;

/* Replaces the sandbox's scratch workbench with one that holds the rows of a load step. */
static int stage_rows(lua_State *lua)
{
    const JobScript *script = lua_touserdata(lua, lua_upvalueindex(1));
    Sandbox *sandbox = sandbox_of(lua);
    const char *const *fields = bind_check_strings(lua, 1);
    GError *error = NULL;
    g_clear_pointer(&sandbox->scratch, workbench_close);
    sandbox->scratch = script->stage_rows(script->context, fields, &error);
    return error ? bind_raise(lua, error) : 0;
}

static int call_job(lua_State *lua)
{
    const JobCall *call = lua_touserdata(lua, 1);
    const JobScript *script = call->script;
    JobDescription *job = call->job;
    begin_request(lua, "assay.job");
    bind_set_string(lua, "path", script->path);
    bind_set_string(lua, "environment", script->environment);
    set_strings(lua, "settings", script->settings);
    set_strings(lua, "groups", script->groups);
    set_strings(lua, "names", script->names);
    lua_pushlightuserdata(lua, (void *)script);
    lua_pushcclosure(lua, stage_rows, 1);
    lua_setfield(lua, -2, "stage_rows");
    lua_call(lua, 1, 1);
    job->name = read_string(lua, "name");
    job->environment = read_string(lua, "environment");
    read_list(lua, "steps", job->steps);
    read_list(lua, "hooks", job->hooks);
    return lua_getfield(lua, -1, "error") == LUA_TNIL ? 0 : lua_error(lua);
}

JobDescription *scripts_read_job(const Session *session, const JobScript *script)
{
    JobDescription *job = g_new(JobDescription, 1);
    *job = (JobDescription){.steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                            .hooks = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    g_autoptr(Sandbox) sandbox = sandbox_new(session, NULL);
    sandbox_call(sandbox, call_job, &(JobCall){script, job}, &job->error);
    return job;
}

void job_description_free(JobDescription *job)
{
    g_free(job->name);
    g_free(job->environment);
    g_ptr_array_unref(job->steps);
    g_ptr_array_unref(job->hooks);
    g_clear_error(&job->error);
    g_free(job);
}
