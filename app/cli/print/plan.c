#include "plan.h"

#include "base/name.h"
#include "importers/mssql/address.h"
#include "store/settings.h"

static void append_word(GString *text, const char *label, const char *word)
{
    if (word && *word)
        g_string_append_printf(text, "%s%s%s", text->len ? " " : "", label, word);
}

static char *describe(const Step *step)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) arguments = step_get_all(step, "argument");
    g_auto(GStrv) options = step_get_all(step, "option");
    g_auto(GStrv) key = step_get_all(step, "key");
    g_autofree char *keys = g_strjoinv(",", key);
    for (int i = 0; arguments[i]; i++)
        append_word(text, "", arguments[i] + (g_str_has_prefix(arguments[i], "./") ? 2 : 0));
    for (int i = 0; options[i]; i++) {
        g_autofree char *typed = settings_describe((const char *const[]){options[i]}, 1);
        append_word(text, "", g_str_has_prefix(options[i], "as=") ? NULL : typed);
    }
    append_word(text, "",
                g_strcmp0(step_get(step, "mode"), "full") ? step_get(step, "mode") : NULL);
    append_word(text, "by ", keys);
    append_word(text, "where ", step_get(step, "where"));
    return g_string_free(text, false);
}

static void add_row(Sql *sql, const Plan *plan, const Step *step)
{
    g_autofree char *what = describe(step);
    g_autoptr(GPtrArray) needs = plan_needs(plan, step);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < needs->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", ((const Step *)needs->pdata[i])->name);
    const char *group = step_get(step, "group");
    sql_run(sql, "INSERT INTO temp.plan VALUES (?, ?, ?, ?, ?)",
            SQL_VALUES(sql_text(step->name ? step->name : ""), sql_text(step->kind),
                       sql_text(group ? group : ""), sql_text(what), sql_string(names)));
}

static bool check_arguments(const Step *step, GError **error)
{
    g_auto(GStrv) arguments = step_get_all(step, "argument");
    if (!step->name) {
        g_autofree char *program = g_find_program_in_path(arguments[0]);
        return program || fail(error, "there is no program %s.", arguments[0]);
    }
    for (int i = 0; arguments[i]; i++) {
        g_autoptr(Address) address =
            is_address(arguments[i]) ? address_parse(arguments[i], error) : NULL;
        bool is_file =
            is_script_path(arguments[i]) || (step_is_load(step) && !g_str_equal(arguments[i], "-"));
        if (*error || (!address && is_file && !g_file_test(arguments[i], G_FILE_TEST_EXISTS) &&
                       !fail(error, "there is no file %s.", arguments[i])))
            return false;
    }
    return true;
}

/* A load without a name may bring any dataset. */
static bool check_datasets(Sql *sql, const Plan *plan, const Step *step, GError **error)
{
    g_auto(GStrv) names = step_get_all(step, "reads");
    for (int i = 0; names[i]; i++) {
        bool is_there = snapshot_names_dataset(sql, names[i]) ||
                        g_str_has_prefix(names[i], "assay_") || is_address(names[i]) ||
                        g_file_test(names[i], G_FILE_TEST_EXISTS);
        for (const Step *earlier = (const Step *)plan->steps->data; !is_there && earlier < step;
             earlier++)
            is_there = earlier->is_chosen && step_is_load(earlier) &&
                       (!step_get(earlier, "dataset") || names_match(names[i], earlier->name));
        if (!is_there)
            return fail(error, "there is no dataset %s, and no earlier step loads it.", names[i]);
    }
    return true;
}

ExitCode plan_print(Call *call, const Plan *plan, GError **error)
{
    Sql *sql = &call->session->workbench->sql;
    sql_forbid_writing(sql, false);
    sql_script(sql, "CREATE TEMP TABLE plan (step, kind, \"group\", what, after)");
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    for (guint i = 0; i < plan->steps->len + plan->hooks->len; i++) {
        bool is_hook = i >= plan->steps->len;
        const Step *step = is_hook ? &g_array_index(plan->hooks, Step, i - plan->steps->len)
                                   : &g_array_index(plan->steps, Step, i);
        GError *failure = NULL;
        if (!is_hook && !step->is_chosen)
            continue;
        add_row(sql, plan, step);
        if (check_arguments(step, &failure) &&
            (is_hook || check_datasets(sql, plan, step, &failure)))
            continue;
        g_prefix_error(&failure, "%s: ", step_get(step, "place"));
        g_ptr_array_add(failures, failure);
    }
    g_autoptr(Rows) rows = sql_rows(sql, "SELECT * FROM temp.plan", NULL);
    if (!sql_check(sql, error))
        return EXIT_FAILED;
    print_rows(&call->output, rows);
    fflush(call->output.terminal.stream);
    for (guint i = 0; i < failures->len; i++)
        call_complain(call, "%s", ((const GError *)failures->pdata[i])->message);
    return failures->len ? EXIT_FAILED : EXIT_DONE;
}
