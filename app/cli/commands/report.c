#include "cli/command.h"
#include "cli/print/outcomes.h"

static AssayVerdict run(Call *call, GError **error)
{
    AssayReportOptions *options = call->options;
    options->datasets = call->arguments;
    /* HTML is of no use on a terminal. Without a listener, the page goes to report.html. */
    bool wants_file = !options->output && call->output.terminal.is_tty;
    AssayTextListener listener = {&call->output, outcome_print_text};
    return assay_report(call->session, options, wants_file ? NULL : &listener, error);
}

const Command REPORT_COMMAND = {
    .name = "report",
    .usage = "[DATASET...]",
    .max_arguments = G_MAXUINT,
    COMMAND_OPTIONS(AssayReportOptions, REPORT_OPTIONS),
    .call_options = SCRIPT_OPTIONS,
    .summary = "Write one HTML page of profiles, relationships, changes and checks",
    .details = "The page opens in any browser, and needs no network. It masks personal data, and\n"
               "holds no whole rows. By default it shows each dataset's latest snapshot.",
    .examples = "assay report -o report.html\n"
                "assay report orders --redact -o shapes.html",
    .run = run,
};
