#include "api/annotate.h"
#include "cli/command.h"

static bool annotate(Call *call, GError **error)
{
    static const char *const options[] = {
        [ANNOTATION_FORGET] = "forget",
        [ANNOTATION_PERSONAL] = "personal",
        [ANNOTATION_NOT_PERSONAL] = "not-personal",
    };
    const char *column = call->arguments[1];
    guint given = 0;
    Annotation annotation = ANNOTATION_FORGET;
    for (Annotation i = 0; i < G_N_ELEMENTS(options); i++)
        if (command_line_get(call->line, options[i])) {
            annotation = i;
            given++;
        }
    if (given > 1)
        return fail(error, "give one of --personal, --not-personal and --forget.");
    if (annotation != ANNOTATION_FORGET && !column)
        return fail(error, "--%s is about a column: assay annotate DATASET COLUMN --%s.",
                    options[annotation], options[annotation]);
    return call_open_workbench(call, false, error) &&
           (!given || annotate_set(call->session, call->arguments[0], column, annotation, error));
}

static ExitCode run(Call *call, GError **error)
{
    g_autoptr(Rows) columns =
        annotate(call, error)
            ? annotate_list(call->session, call->arguments[0], call->arguments[1], error)
            : NULL;
    if (!columns)
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);
    print_rows(&call->output, columns);
    return EXIT_DONE;
}

const Command ANNOTATE_COMMAND = {
    .name = "annotate",
    .usage = "DATASET [COLUMN]",
    .min_arguments = 1,
    .max_arguments = 2,
    .options = OPTIONS_ANNOTATE | OPTIONS_OUTPUT,
    .summary = "Say whether a column holds personal data",
    .details = "Reports and exports mask personal data. This corrects what assay has detected,\n"
               "for all loads of the dataset. Without an option, it lists what is masked.",
    .examples = "assay annotate orders\n"
                "assay annotate orders zip --personal\n"
                "assay annotate orders zip --forget",
    .run = run,
};
