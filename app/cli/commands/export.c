#include "export.h"

#include "api/output_file.h"
#include "base/name.h"

#include <errno.h>

static void print_output(const Terminal *terminal, const GString *output)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    for (Text rest = {output->str, output->len}; terminal->is_tty && rest.length;) {
        const char *end = memchr(rest.bytes, '\n', rest.length);
        append_visible(visible, end ? text_between(rest.bytes, end) : rest);
        g_string_append_c(visible, '\n');
        rest = text_between(end ? end + 1 : text_end(rest), text_end(rest));
    }
    const GString *shown = terminal->is_tty ? visible : output;
    fwrite(shown->str, 1, shown->len, terminal->stream);
}

static bool write_file(Call *call, const char *script, const char *path, Text text, GError **error)
{
    if (is_script_path(path) && g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s is a script, and was left as it is.\n  Write to another file.",
                    path);
    const char *const inputs[] = {is_script_path(script) ? script : NULL, NULL};
    g_autoptr(OutputFile) file = output_file_open(call->session, path, inputs, 0666, error);
    if (file)
        fwrite(text.bytes, 1, text.length, file->stream);
    return file && output_file_commit(file, error);
}

static bool write_folder(Call *call, const char *script, const char *folder,
                         const Exported *exported, GError **error)
{
    /* Many file systems ignore case, and one file would replace the other. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < exported->output->paths->len; i++)
        if (!g_hash_table_add(seen, name_key((char *)exported->output->paths->pdata[i])))
            return fail(error, "%s writes %s twice.", script,
                        (char *)exported->output->paths->pdata[i]);
    for (guint i = 0; i < exported->output->paths->len; i++) {
        g_autofree char *path =
            g_build_filename(folder, (char *)exported->output->paths->pdata[i], NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0777) != 0)
            return fail(error, "%s cannot be made: %s.", parent, g_strerror(errno));
        if (!write_file(call, script, path, script_output_file(exported->output, i), error))
            return false;
    }
    return true;
}

bool export_check_options(const Call *call, GError **error)
{
    return !command_line_get(call->line, "redact") ||
           !command_line_get(call->line, "show-personal") ||
           fail(error, "--redact leaves out all values, so it cannot go with --show-personal.");
}

static bool write_output(Call *call, const ExportRequest *request, const Exported *exported,
                         const char *path, GError **error)
{
    if (request->is_to_folder)
        return write_folder(call, request->script, path, exported, error);
    if (path && !g_str_equal(path, "-"))
        return write_file(call, request->script, path, text_of_string(exported->output->text),
                          error);
    print_output(&call->output.terminal, exported->output->text);
    return true;
}

bool export_deliver(Call *call, ExportRequest request, const char *path, GError **error)
{
    request.is_to_folder =
        path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
    request.is_users_script = is_script_path(request.script);
    request.is_redacted = command_line_get(call->line, "redact");
    request.shows_personal = command_line_get(call->line, "show-personal");
    g_autoptr(Exported) exported = export_run(call->session, &request, error);
    if (!exported)
        return false;
    progress_bar_erase(&call->bar);
    if (!write_output(call, &request, exported, path, error))
        return false;
    const Disclosure *disclosure = &exported->disclosure;
    if (disclosure->contents && path && !g_str_equal(path, "-"))
        session_notice(
            call->session, "wrote %s, which %s %s.%s", path,
            g_str_equal(request.script, PAGE_SCRIPT) || request.is_redacted ? "holds" : "can hold",
            disclosure->contents,
            command_line_get(call->line, "with-rows") ? " It has whole sample rows." : "");
    disclosure_tell_masking(disclosure, call->session);
    return true;
}

static ExitCode export(Call *call, const char *script, const char *const *references,
                       GError **error)
{
    g_auto(GStrv) options = command_line_select(call->line, OPTIONS_FOR_EXPORTS);
    ExportRequest request = {script, references, (const char *const *)options,
                             .is_raw = call->output.is_raw};
    return export_check_options(call, error) && call_open_workbench(call, false, error) &&
                   export_deliver(call, request, command_line_get(call->line, "output"), error)
               ? EXIT_DONE
               : EXIT_FAILED;
}

static ExitCode run_export(Call *call, GError **error)
{
    return export(call, call->arguments[0], call->arguments + 1, error);
}

static ExitCode run_suggest(Call *call, GError **error)
{
    return export(call, "rules", call->arguments, error);
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .usage = "FORMAT|SCRIPT.lua [DATASET...]",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_FILE | OPTIONS_EXPORT | OPTIONS_FOR_EXPORTS | OPTIONS_RAW | OPTIONS_SCRIPT |
               OPTIONS_PERSONAL,
    .summary = "Write profiles and findings in another format",
    .details = "The formats are json, csv, markdown, junit (findings), ddl (T-SQL), mermaid,\n"
               "dot, dataprofile (SSIS's XML) and rules. With no dataset named, it takes the\n"
               "latest load of each. Personal data is masked.",
    .examples = "assay export markdown orders -o orders.md\n"
                "assay export json --redact -o shapes.json\n"
                "assay export ddl orders",
    .run = run_export,
};

const Command SUGGEST_COMMAND = {
    .name = "suggest",
    .usage = "DATASET...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_FILE | OPTIONS_PERSONAL,
    .summary = "Write a rule file from a profile",
    .details = "The rules leave room for chance, so that more of the same data passes. Read\n"
               "them, and tighten those that you know to be laws.",
    .examples = "assay suggest orders > orders.lua\n"
                "assay check orders.lua orders.csv",
    .run = run_suggest,
};
