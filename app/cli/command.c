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

/* clang-format off */
const Option GLOBAL_OPTIONS[] = {
    {"db", "FILE", "The workbench file (default: $ASSAY_DB, or assay.db)",
     OPTION_PATH(GlobalOptions, db)},
    {"threads", "N", "How many threads to use (default: one for each core)",
     OPTION_INTEGER(GlobalOptions, threads, 1, MAX_THREADS)},
    {"memory", "SIZE", "Memory to use, like 2G (default: half of the machine's)",
     OPTION_SIZE(GlobalOptions, memory)},
    {"temp-dir", "FOLDER", "Where temporary files go (default: $TMPDIR, or /var/tmp)",
     OPTION_PATH(GlobalOptions, temp_dir)},
    {"wait", "SECONDS", "How long to wait for a locked workbench (default: 60)",
     OPTION_NUMBER(GlobalOptions, wait_seconds, 0, 1e9)},
    {"quiet", NULL, "Hide notices and progress; problems are still shown",
     OPTION_FLAG(GlobalOptions, is_quiet)},
    {"help", NULL, "Show help, for one command if it is named", 'h',
     OPTION_FLAG(GlobalOptions, wants_help)},
    {"version", NULL, "Show the version", OPTION_FLAG(GlobalOptions, wants_version)},
    {0},
};

const Option OUTPUT_OPTIONS[] = {
    {"format", "FORMAT", "Print as table (default), csv, json or markdown",
     OPTION_ENUM(Call, output.format, FORMAT_NAMES)},
    {"raw", NULL, "In CSV, do not put ' before text that looks like a formula",
     OPTION_FLAG(Call, output.is_raw)},
    {0},
};

const Option SCRIPT_OPTIONS[] = {
    {"timeout", "SECONDS", "Stop a script that is stuck for this long (default: 60)",
     OPTION_NUMBER(Call, session.script_seconds, 0.1, 1e9)},
    {0},
};
/* clang-format on */

Option *command_list_options(const Command *command)
{
    const Option tables[] = {
        {OPTION_ALSO(command->option_table)},
        {OPTION_ALSO(command->call_options)},
        {OPTION_ALSO(GLOBAL_OPTIONS), .section = SECTION_GLOBAL},
        {0},
    };
    if (!command->option_table && !command->call_options) {
        GArray *flat = g_array_new(true, true, sizeof(Option));
        old_options_append(flat, command->options);
        g_array_append_val(flat, tables[2]);
        Option *options = options_flatten((Option *)flat->data);
        g_array_unref(flat);
        return options;
    }
    return options_flatten(tables);
}

Option *commands_list_options(const Command *const *commands)
{
    GArray *all = g_array_new(true, true, sizeof(Option));
    for (; *commands; commands++) {
        g_autofree Option *options = command_list_options(*commands);
        for (const Option *option = options; option->name; option++)
            g_array_append_vals(all, option, 1);
    }
    return (Option *)g_array_free(all, false);
}

bool call_parse(Call *call, const Command *command, const CommandLine *line, GError **error)
{
    *call = (Call){
        .command = command,
        .line = line,
        .arguments = (const char *const *)line->words + 1,
        .options = g_malloc0(command->options_size),
        .global = {.wait_seconds = WAIT_SECONDS},
        .output = {terminal_open(stdout)},
        .session = {.script_seconds = SCRIPT_SECONDS},
    };
    call->session.skips_warnings = command_line_get(line, "no-warnings");
    return command_line_apply(line, GLOBAL_OPTIONS, &call->global, error) &&
           command_line_apply(line, OUTPUT_OPTIONS, call, error) &&
           command_line_apply(line, SCRIPT_OPTIONS, call, error) &&
           command_line_apply(line, command->call_options, call, error) &&
           command_line_apply(line, command->option_table, call->options, error);
}

void call_start(Call *call, Budget *budget)
{
    Session *session = &call->session;
    call->bar = progress_bar_open(call->global.is_quiet);
    session->budget = budget;
    session->progress = (Progress){progress_bar_report, &call->bar};
    session->on_notice = show_notice;
    session->listener = &call->bar;
    session->threads = call->global.threads;
    if (!session->threads)
        session->threads = (guint)CLAMP(budget->limit / MEMORY_PER_THREAD, 1,
                                        MIN(g_get_num_processors(), MAX_THREADS));
    const char *batch_rows = g_getenv("ASSAY_BATCH_ROWS");
    guint64 count = 0;
    if (batch_rows && g_ascii_string_to_unsigned(batch_rows, 10, 1, MAX_BATCH_ROWS, &count, NULL))
        session->batch_rows = count;
}

void call_clear(Call *call)
{
    progress_bar_erase(&call->bar);
    g_clear_pointer(&call->session.workbench, workbench_close);
    if (call->options)
        options_clear(call->command->option_table, call->options);
    g_clear_pointer(&call->options, g_free);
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
                           (LockWait){call->global.wait_seconds, announce_wait}, error);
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
