#include "api/maintenance.h"
#include "cli/command.h"

static ExitCode run(Call *call, GError **error)
{
    const char *path = command_line_get(call->line, "output");
    if (!path) {
        error_set(error, "share needs -o FILE: the new workbench.");
        return EXIT_FAILED;
    }
    CopyLevel level = command_line_get(call->line, "with-values") ? COPY_VALUES : COPY_SHAPE;
    level = command_line_get(call->line, "with-rows") ? COPY_ROWS : level;
    bool shows_personal = command_line_get(call->line, "show-personal");
    if (shows_personal && level == COPY_SHAPE) {
        error_set(error,
                  "--show-personal needs --with-values, since the copy has no values without it.");
        return EXIT_FAILED;
    }
    g_auto(Disclosure) disclosure = {0};
    g_autoptr(Rows) loads = call_open_workbench(call, false, error)
                                ? housekeeping_share(call->session, call->arguments, path, level,
                                                     shows_personal, &disclosure, error)
                                : NULL;
    if (!loads)
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);
    terminal_line(&call->output.terminal, STYLE_PLAIN,
                  "Wrote %s: the profiles and findings of %s load%s, with %s. It holds %s.", path,
                  COUNT_TEXT(loads->count), plural(loads->count),
                  level == COPY_ROWS ? "all rows" : "no rows", disclosure.contents);
    disclosure_tell_masking(&disclosure, call->session);
    return EXIT_DONE;
}

const Command SHARE_COMMAND = {
    .name = "share",
    .usage = "DATASET... -o FILE",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_FILE | OPTIONS_SHARE | OPTIONS_PERSONAL,
    .summary = "Copy profiles and findings to a new workbench, without the data",
    .details = "A plain name stands for all of a dataset's loads. The file must not exist yet.\n"
               "--with-values masks personal data, and --with-rows does not.",
    .examples = "assay share orders -o for-review.db\n"
                "assay share orders@1 --with-values -o with-values.db",
    .run = run,
};
