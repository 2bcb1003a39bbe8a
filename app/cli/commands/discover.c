#include "api/discover.h"
#include "api/loading.h"
#include "cli/command.h"
#include "cli/print/discovery.h"

static const Option DISCOVER_OPTIONS[] = {
    {OPTION_INCLUDE(AssayDiscoverOptions, search, SEARCH_OPTIONS)},
    {"all", NULL, "List every result, including trivial and accidental ones",
     OPTION_FLAG(AssayDiscoverOptions, all)},
    {"key", "A,B", "Only test whether these columns are a key",
     OPTION_TEXT(AssayDiscoverOptions, key)},
    {"dependency", "A,B:C", "Only test whether columns A and B determine column C",
     OPTION_TEXT(AssayDiscoverOptions, dependency)},
    {"inclusion", "A:DATA.B", "Only test whether A is a foreign key to column B of dataset DATA",
     OPTION_TEXT(AssayDiscoverOptions, inclusion)},
    {0},
};

static AssayVerdict run(Call *call, GError **error)
{
    AssayDiscoverOptions options = {0};
    if (!command_line_apply(call->line, DISCOVER_OPTIONS, &options, error))
        return ASSAY_FAILED;
    g_auto(LoadResult) loaded = {0};
    AssaySourceOptions source = {0};
    ExitCode code =
        command_line_apply(call->line, SOURCE_OPTIONS, &source, error)
            ? loading_run(call->assay, call->arguments, &source, &(LoadPlan){0}, &loaded, error)
            : EXIT_FAILED;
    options_clear(SOURCE_OPTIONS, &source);
    const GPtrArray *named = call->arguments[0] ? loaded.snapshots : NULL;
    return !*error && (!named || named->len) &&
                   discover_loaded(call->assay, named, &options, PRINT_DISCOVERIES(&call->output),
                                   error)
               ? code
               : ASSAY_FAILED;
}

const Command DISCOVER_COMMAND = {
    .name = "discover",
    .usage = "[SOURCE|DATASET...]",
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_SEARCH | OPTIONS_ALL | OPTIONS_KEY | OPTIONS_HYPOTHESIS | OPTIONS_SOURCE |
               OPTIONS_READING | OPTIONS_OUTPUT,
    .summary = "Find keys, dependencies and foreign keys",
    .details = "With nothing named, it searches the latest snapshot of every dataset. With --key,\n"
               "--dependency or --inclusion, it tests only that one, and stores no result.",
    .examples = "assay discover\n"
                "assay discover orders --max-columns all --strength 1 --only keys\n"
                "assay discover orders --dependency customer:country\n"
                "assay discover orders --inclusion sku:orders@1.sku",
    .run = run,
};
