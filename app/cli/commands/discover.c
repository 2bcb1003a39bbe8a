#include "api/discover.h"
#include "api/source_options.h"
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
    {OPTION_INCLUDE(AssayDiscoverOptions, source, SOURCE_OPTIONS)},
    {0},
};

static AssayVerdict run(Call *call, GError **error)
{
    AssayDiscoverOptions *options = call->options;
    options->arguments = call->arguments;
    return assay_discover(call->session, options, PRINT_DISCOVERIES(&call->output), error);
}

const Command DISCOVER_COMMAND = {
    .name = "discover",
    .usage = "[SOURCE|DATASET...]",
    .max_arguments = G_MAXUINT,
    COMMAND_OPTIONS(AssayDiscoverOptions, DISCOVER_OPTIONS),
    .call_options = OUTPUT_OPTIONS,
    .summary = "Find keys, dependencies and foreign keys",
    .details = "With no name, it searches the latest snapshot of every dataset. With --key,\n"
               "--dependency or --inclusion, it tests only that one, and stores no result.",
    .examples = "assay discover\n"
                "assay discover orders --max-columns all --strength 1 --only keys\n"
                "assay discover orders --dependency customer:country\n"
                "assay discover orders --inclusion sku:orders@1.sku",
    .run = run,
};
