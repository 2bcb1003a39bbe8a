#include "report.h"

#include "api/output_file.h"
#include "export.h"

#define USUAL_PATH "report.html"
#define PAGE_OPENING "<!DOCTYPE html>\n<!-- An assay report"

#if defined(G_OS_WIN32)
#define OPENER "explorer"
#elif defined(__APPLE__)
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

static bool open_in_browser(const char *path, GError **error)
{
    const char *browser = g_getenv("BROWSER");
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *address = g_filename_to_uri(absolute, NULL, NULL);
    const char *arguments[] = {browser && *browser ? browser : OPENER, address, NULL};
    g_autoptr(GError) failure = NULL;
    return g_spawn_async(NULL, (char **)arguments, NULL,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                             G_SPAWN_STDERR_TO_DEV_NULL,
                         NULL, NULL, NULL, &failure) ||
           fail(error,
                "%s is written, but %s could not be started to show it.\n"
                "  Open the file yourself, or name a browser in $BROWSER.",
                path, arguments[0]);
}

static bool is_file(const char *path)
{
    return path && !g_str_equal(path, "-");
}

bool report_check_options(const Call *call, const char *path, GError **error)
{
    if (!export_check_options(call, error))
        return false;
    if (command_line_get(call->line, "redact") && command_line_get(call->line, "with-rows"))
        return fail(error, "--redact leaves out all values, so it cannot go with --with-rows.");
    return is_file(path) || !command_line_get(call->line, "open") ||
           fail(error, "--open needs a file, and -o - is standard output.");
}

/* Turns a list like "(1, 2), (3, 4)" into a plain list of ids. */
static char *ids_of_pairs(const char *pairs)
{
    return pairs ? g_strdelimit(g_strdup(pairs), "()", ' ') : NULL;
}

bool report_deliver(Call *call, const char *const *references, const char *pairs, const char *path,
                    GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) given = command_line_select(call->line, OPTIONS_PERSONAL | OPTIONS_SAMPLE_ROWS);
    g_autofree char *file = g_path_get_basename(call->session->workbench->path);
    g_autofree char *workbench = g_strconcat("db=", file, NULL);
    g_autofree char *compared = pairs ? g_strconcat("pairs=", pairs, NULL) : NULL;
    g_strv_builder_addv(builder, (const char **)given);
    g_strv_builder_add_many(builder, workbench, compared, NULL);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    g_autofree char *ids = ids_of_pairs(pairs);
    ExportRequest request = {PAGE_SCRIPT, references, (const char *const *)options,
                             .compared_ids = ids};
    if (!export_deliver(call, request, path, error))
        return false;
    return !command_line_get(call->line, "open") || open_in_browser(path, error);
}

static ExitCode run(Call *call, GError **error)
{
    const char *path = command_line_get(call->line, "output");
    /* Nobody wants the page on a terminal. A file that was not named must be an earlier report. */
    if (!path && (call->output.terminal.is_tty || command_line_get(call->line, "open")) &&
        !output_file_check_kind(path = USUAL_PATH, (const char *const[]){PAGE_OPENING, NULL},
                                error))
        return EXIT_FAILED;
    return report_check_options(call, path, error) && call_open_workbench(call, false, error) &&
                   report_deliver(call, call->arguments, NULL, path, error)
               ? EXIT_DONE
               : EXIT_FAILED;
}

const Command REPORT_COMMAND = {
    .name = "report",
    .usage = "[DATASET...]",
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_FILE | OPTIONS_EXPORT | OPTIONS_REPORT | OPTIONS_SCRIPT | OPTIONS_PERSONAL |
               OPTIONS_SAMPLE_ROWS,
    .summary = "Write one HTML page of profiles, relationships, changes and checks",
    .details =
        "The page needs no network and no tools. It masks personal data, and holds no whole\n"
        "rows. With no dataset named, it takes the latest load of each.",
    .examples = "assay report -o report.html\n"
                "assay report orders --redact -o shapes.html",
    .run = run,
};
