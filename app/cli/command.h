/* What a command is, and what it is given to work with. */
#pragma once

#include "cli/print/printer.h"
#include "cli/print/progress_bar.h"
#include "options.h"
#include "store/session.h"

/* In rising order of gravity. */
typedef enum {
    EXIT_DONE = 0,
    EXIT_DATA_PROBLEM = 1,
    EXIT_FAILED = 2,
} ExitCode;

typedef struct {
    const CommandLine *line;
    const char *const *arguments; /* ended by NULL */
    Output output;
    ProgressBar bar;
    double wait_seconds; /* for a locked workbench */
    Session session;     /* has no workbench until call_open_workbench */
} Call;

typedef struct {
    const char *name;
    const char *usage; /* of its arguments */
    guint min_arguments;
    guint max_arguments;
    OptionGroups options;
    const char *summary;
    const char *details;
    const char *examples;
    /* With EXIT_FAILED it may leave an error, for the caller to print. */
    ExitCode (*run)(Call *call, GError **error);
} Command;

extern const Command PROFILE_COMMAND, IMPORT_COMMAND, LIST_COMMAND, SHOW_COMMAND, QUERY_COMMAND,
    DIFF_COMMAND, HISTORY_COMMAND, ROWS_COMMAND, DISCOVER_COMMAND, CHECK_COMMAND, SUGGEST_COMMAND,
    ACCEPT_COMMAND, ANNOTATE_COMMAND, EXPORT_COMMAND, REPORT_COMMAND, PUBLISH_COMMAND, RUN_COMMAND,
    RUNS_COMMAND, TIMINGS_COMMAND, SHARE_COMMAND, PRUNE_COMMAND, DROP_COMMAND;

/* Reads the options that all commands have. */
bool call_init(Call *call, const CommandLine *line, Budget *budget, GError **error);
void call_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

/* Leaves `number` as it is if the option was not given. */
bool call_read_number(const Call *call, const char *option, double least, double most,
                      double *number, GError **error);

const char *call_workbench_path(const Call *call);

/* Unless the call has one. Returns its connection. */
Sql *call_open_workbench(Call *call, bool may_create, GError **error);

/* Opens a private copy of the workbench instead, so that nothing that the call stores is kept. */
bool call_open_copy(Call *call, bool may_be_missing, GError **error);

/* A message that --quiet does not silence. */
G_GNUC_PRINTF(2, 3) void call_complain(Call *call, const char *format, ...);

/* EXIT_DONE, unless a statement has failed. */
ExitCode call_conclude(Call *call, GError **error);

/* Whether an argument names a Lua file. */
bool is_script_path(const char *argument);
