#include "command.h"

enum {
    MAX_THREADS = 256,
    MEMORY_PER_THREAD = 48 << 20, /* with less, they only push out each other's pages */
    SCRIPT_SECONDS = 60,
    WAIT_SECONDS = 60,
    MAX_BATCH_ROWS = 1 << 16,
};

static void show_notice(void *context, const char *text)
{
    ProgressBar *bar = context;
    if (bar->is_quiet)
        return;
    progress_bar_erase(bar);
    terminal_message(text);
}

bool call_read_number(const Call *call, const char *option, double least, double most,
                      double *number, GError **error)
{
    const char *text = command_line_get(call->line, option);
    char *end = NULL;
    *number = text ? g_ascii_strtod(text, &end) : *number;
    return !text || (end > text && !*end && *number >= least && *number <= most) ||
           fail(error, "--%s %s: must be a number from %g to %.10g.", option, text, least, most);
}

bool call_init(Call *call, const CommandLine *line, Budget *budget, GError **error)
{
    *call = (Call){
        .line = line,
        .arguments = (const char *const *)line->words + 1,
        .output = {terminal_open(stdout), .is_raw = command_line_get(line, "raw")},
        .bar = progress_bar_open(command_line_get(line, "quiet")),
        .wait_seconds = WAIT_SECONDS,
        .session = {.budget = budget,
                    .progress = {progress_bar_report, &call->bar},
                    .skips_warnings = command_line_get(line, "no-warnings"),
                    .script_seconds = SCRIPT_SECONDS,
                    .on_notice = show_notice,
                    .listener = &call->bar},
    };
    const char *format = command_line_get(line, "format");
    int format_index = format ? text_find(text_of(format), FORMAT_NAMES) : FORMAT_TABLE;
    if (format_index < 0)
        return fail(error, "--format %s: must be one of table, csv, json, markdown.", format);
    call->output.format = format_index;

    const char *threads = command_line_get(line, "threads");
    guint64 count =
        CLAMP(budget->limit / MEMORY_PER_THREAD, 1, MIN(g_get_num_processors(), MAX_THREADS));
    if (threads && !g_ascii_string_to_unsigned(threads, 10, 1, MAX_THREADS, &count, NULL))
        return fail(error, "--threads %s: must be a whole number from 1 to %d.", threads,
                    MAX_THREADS);
    call->session.threads = (guint)count;

    const char *batch_rows = g_getenv("ASSAY_BATCH_ROWS");
    if (batch_rows && g_ascii_string_to_unsigned(batch_rows, 10, 1, MAX_BATCH_ROWS, &count, NULL))
        call->session.batch_rows = count;

    return call_read_number(call, "wait", 0, 1e9, &call->wait_seconds, error) &&
           call_read_number(call, "timeout", 0.1, 1e9, &call->session.script_seconds, error);
}

void call_clear(Call *call)
{
    progress_bar_erase(&call->bar);
    g_clear_pointer(&call->session.workbench, workbench_close);
}

static void announce_wait(const char *path)
{
    g_autofree char *message =
        g_strdup_printf("waiting for another program to finish with %s…", path);
    terminal_message(message);
}

const char *call_workbench_path(const Call *call)
{
    const char *path = command_line_get(call->line, "db");
    const char *preset = g_getenv("ASSAY_DB");
    if (path)
        return path;
    return preset && *preset ? preset : "assay.db";
}

Sql *call_open_workbench(Call *call, bool may_create, GError **error)
{
    if (!call->session.workbench)
        call->session.workbench =
            workbench_open(call->session.budget, call_workbench_path(call), may_create,
                           (LockWait){call->wait_seconds, announce_wait}, error);
    return call->session.workbench ? &call->session.workbench->sql : NULL;
}

bool call_open_copy(Call *call, bool may_be_missing, GError **error)
{
    const char *path = call_workbench_path(call);
    if (may_be_missing && !g_file_test(path, G_FILE_TEST_EXISTS))
        call->session.workbench = workbench_open_stage(call->session.budget, path, error);
    else if (call_open_workbench(call, false, error))
        call->session.workbench = workbench_open_copy(call->session.workbench, error);
    return call->session.workbench;
}

void call_complain(Call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_bar_erase(&call->bar);
    terminal_message(text);
}

ExitCode call_conclude(Call *call, GError **error)
{
    return sql_check(&call->session.workbench->sql, error) ? EXIT_DONE : EXIT_FAILED;
}

bool is_script_path(const char *argument)
{
    const char *dot = strrchr(argument, '.');
    return dot && g_ascii_strcasecmp(dot, ".lua") == 0;
}
