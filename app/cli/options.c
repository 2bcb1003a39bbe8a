#include "options.h"

#include "base/name.h"

/* clang-format off */
const Option OPTIONS[] = {
    {"no-rows", NULL, OPTIONS_PROFILE, "Keep the profile, but not the rows"},
    {"no-warnings", NULL, OPTIONS_WARNINGS, "Do not run the built-in rules"},
    {"keep", "N", OPTIONS_PRUNE, "How many of each dataset's latest loads keep their rows"},
    {"failed-rows", "FILE", OPTIONS_CHECK, "Save all failing rows, as CSV or in a .json file"},
    {"dry-run", NULL, OPTIONS_CHECK, "Run the rules, and store nothing"},
    {"output", "FILE", OPTIONS_FILE, "The file to write; also -o FILE"},
    {"redact", NULL, OPTIONS_EXPORT, "Leave out every value of the data"},
    {"with-inclusions", NULL, OPTIONS_FOR_EXPORTS, "In dataprofile, write inclusions too (unconfirmed)"},
    {"open", NULL, OPTIONS_REPORT, "Show the page in the browser"},
    {"with-rows", NULL, OPTIONS_SAMPLE_ROWS, "Include whole sample rows"},
    {"show-personal", NULL, OPTIONS_PERSONAL, "Do not mask personal data"},
    {"personal", NULL, OPTIONS_ANNOTATE, "The column holds personal data"},
    {"not-personal", NULL, OPTIONS_ANNOTATE, "It does not, whatever was detected"},
    {"forget", NULL, OPTIONS_ANNOTATE, "Remove what was said of the column, or of all"},
    {"request", "FILE", OPTIONS_REQUEST, "Answer the SSIS requests in this XML or package; repeatable"},
    {"with-values", NULL, OPTIONS_SHARE, "Include the profiles' values, extremes and statistics"},
    {"with-rows", NULL, OPTIONS_SHARE, "Include those, and the rows"},
    {"timeout", "SECONDS", OPTIONS_SCRIPT, "How long a script may go without progress (60)"},

    {"all", NULL, OPTIONS_ALL, "Fold nothing away; for profile, discover too"},
    {"max-columns", "N|all", OPTIONS_SEARCH, "The most in a key or a determinant (2)"},
    {"strength", "S", OPTIONS_SEARCH, "The least that an inexact result must have (0.95)"},
    {"only", "KINDS", OPTIONS_SEARCH, "Some of keys,dependencies,inclusions"},

    {"nulls", NULL, OPTIONS_ROWS, "Those where the column is null"},
    {"misfits", NULL, OPTIONS_ROWS, "Those where it does not fit its type"},
    {"outliers", NULL, OPTIONS_ROWS, "Those where it is an outlier"},
    {"value", "TEXT", OPTIONS_ROWS, "Those where it has this value"},
    {"length", "N", OPTIONS_ROWS, "Those where it has so many characters"},
    {"pattern", "REGEX", OPTIONS_ROWS, "Those where it has this pattern"},
    {"duplicates", NULL, OPTIONS_ROWS, "Those that are alike, in the column or in all"},
    {"rule", "NAME", OPTIONS_ROWS, "Those that failed this rule"},
    {"where", "SQL", OPTIONS_ROWS, "Those that meet this condition"},
    {"limit", "N|all", OPTIONS_ROWS, "How many (50 in a table, and otherwise all)"},
    {"key", "A,B", OPTIONS_KEY, "Columns that are meant to be a key"},
    {"dependency", "A,B:C", OPTIONS_HYPOTHESIS, "Columns that are meant to determine another"},
    {"inclusion", "A:DATA.B", OPTIONS_HYPOTHESIS, "Columns that are meant to be found in a dataset's"},

    {"threshold", "KIND=X", OPTIONS_DIFF, "The least effect that matters, like nulls=5%; repeatable"},
    {"ignore", "A,B", OPTIONS_DIFF, "Columns that are not compared"},
    {"tolerance", "X", OPTIONS_KEYED_DIFF, "How far numbers in a row may differ, like 0.01 or 1%"},
    {"changed-rows", "FILE", OPTIONS_KEYED_DIFF, "Save every differing row, as CSV"},

    {"over", "TIME", OPTIONS_TIMINGS, "Mark tasks so long or longer, like 90s or 2h (20m)"},
    {"execution", "ID", OPTIONS_TIMINGS, "Only this one: the start of its id, or latest"},
    {"all", NULL, OPTIONS_TIMINGS, "List every execution, task and failure"},

    {"env", "NAME", OPTIONS_JOB, "Whose settings to take (default: $ASSAY_ENV)"},
    {"set", "NAME=VALUE", OPTIONS_JOB, "Change one setting; repeatable"},
    {"group", "A,B", OPTIONS_JOB, "Run only the steps of these groups"},
    {"only", "A,B", OPTIONS_JOB, "Run only the steps of these names"},
    {"dry-run", NULL, OPTIONS_JOB, "Check the job and print its plan, and run nothing"},

    {"as", "NAME", OPTIONS_NAMING, "The dataset's name; makes one dataset of a folder"},
    {"label", "TEXT", OPTIONS_NAMING, "A name for this load, as in orders@TEXT"},
    {"sheet", "NAME", OPTIONS_NAMING, "Only this sheet of an .xlsx file"},
    {"table", "NAME", OPTIONS_TABLE, "This table or view of a SQLite file or a server"},
    {"forget-options", NULL, OPTIONS_NAMING, "Inherit nothing from the dataset's last load"},

    {"from", "DATASET", OPTIONS_PUBLISH, "Publish this load's rows"},
    {"truncate", NULL, OPTIONS_PUBLISH, "Replace the table's rows"},
    {"again", NULL, OPTIONS_PUBLISH, "Append rows that were appended before"},
    {"query", "SQL", OPTIONS_QUERY, "The rows of this query"},
    {"include", "GLOB", OPTIONS_SERVER, "Only tables like Order*, dbo.* or sales.*.*; repeatable"},
    {"exclude", "GLOB", OPTIONS_SERVER, "Not those; repeatable"},
    {"views", NULL, OPTIONS_SERVER, "Views too"},
    {"skip-empty", NULL, OPTIONS_SERVER, "Not tables without rows"},
    {"max-rows", "N", OPTIONS_SERVER, "Not tables that the catalog lists more rows for"},
    {"sample", "N", OPTIONS_SERVER, "So many random rows of each"},
    {"resume", NULL, OPTIONS_SERVER, "Only what the last run left undone"},
    {"dry-run", NULL, OPTIONS_DRY_RUN, "List the tables and their sizes, and load nothing"},
    {"ca-file", "FILE", OPTIONS_LOGIN, "The authority of the server's certificate, as PEM"},
    {"trust-server-certificate", NULL, OPTIONS_LOGIN, "Encrypt, but do not verify"},
    {"no-encrypt", NULL, OPTIONS_LOGIN, "Let the rows travel in clear text"},

    {"encoding", "NAME", OPTIONS_READING, "For text that is not UTF-8, like windows-1252"},
    {"delimiter", "TEXT", OPTIONS_READING, "Between fields: any text, tab, or none"},
    {"quote", "CHAR", OPTIONS_READING, "Around fields, or none"},
    {"escape", "CHAR", OPTIONS_READING, "Before a quote or delimiter that is text, or none"},
    {"trim", "WHERE", OPTIONS_READING, "Drop spaces around fields: none, leading or both"},
    {"widths", "N,N,...", OPTIONS_READING, "Columns of fixed widths, in characters"},
    {"format-file", "FILE", OPTIONS_READING, "A bcp format file, plain or XML"},
    {"skip", "N", OPTIONS_READING, "Lines above the table"},
    {"footer", "N", OPTIONS_READING, "Lines below the table, not counting blank ones"},
    {"header", NULL, OPTIONS_READING, "The first row, and only that, holds names"},
    {"header-rows", "N", OPTIONS_READING, "The header has N rows"},
    {"no-header", NULL, OPTIONS_READING, "The first row is data"},
    {"columns", "A,B,...", OPTIONS_READING, "Only these columns"},
    {"null", "TEXT", OPTIONS_READING, "Means null, in place of the defaults; repeatable"},
    {"type", "COLUMN=TYPE", OPTIONS_READING, "Pin a column's type; repeatable"},
    {"date-order", "ORDER", OPTIONS_READING, "For dates like 03/04/2021: dmy or mdy"},
    {"decimal-mark", "MARK", OPTIONS_READING, "For numbers like 1,234: point or comma"},
    {"compare", "HOW", OPTIONS_READING, "Equality: value (default), text or ignore-case"},

    {"format", "FORMAT", OPTIONS_FORMAT, "table (default), csv, json or markdown"},
    {"raw", NULL, OPTIONS_RAW, "In csv, put no ' before text that looks like a formula"},

    {"db", "FILE", OPTIONS_GLOBAL, "The workbench (default: $ASSAY_DB, or assay.db)"},
    {"threads", "N", OPTIONS_GLOBAL, "How many to work with (default: one for each core)"},
    {"memory", "SIZE", OPTIONS_GLOBAL, "Like 2G; work past it spills (default: half of all)"},
    {"temp-dir", "FOLDER", OPTIONS_GLOBAL, "For what spills (default: $TMPDIR, or /var/tmp)"},
    {"wait", "SECONDS", OPTIONS_GLOBAL, "How long to wait for a locked workbench (60)"},
    {"quiet", NULL, OPTIONS_GLOBAL, "No notices and no progress; problems still show"},
    {"help", NULL, OPTIONS_GLOBAL, "Show help, for one command if it is named"},
    {"version", NULL, OPTIONS_GLOBAL, "Show the version"},
    {0},
};
/* clang-format on */

const Option *option_find(Text name, OptionGroups groups)
{
    for (const Option *option = OPTIONS; option->name; option++)
        if (option->group & groups && text_equal(name, text_of(option->name)))
            return option;
    return NULL;
}

void command_line_add(CommandLine *line, const char *name, const char *value)
{
    /* It sticks to the dataset, whose next load may run in another folder. */
    g_autofree char *absolute =
        g_str_equal(name, "format-file") ? g_canonicalize_filename(value, NULL) : NULL;
    g_ptr_array_add(line->given, g_strjoin("=", name, absolute ? absolute : value, NULL));
}

static char option_letter(const Option *option)
{
    return g_str_equal(option->name, "help") || g_str_equal(option->name, "output") ? *option->name
                                                                                    : '\0';
}

static gboolean note_option(const char *name, const char *value, void *context, GError **error)
{
    CommandLine *line = context;
    const Option *option = OPTIONS;
    while (name[1] == '-' ? !g_str_equal(option->name, name + 2) : option_letter(option) != name[1])
        option++;
    name = option->name;
    bool is_path = g_strcmp0(option->placeholder, "FILE") == 0;
    if (value && !is_path && !g_utf8_validate(value, -1, NULL))
        return fail(error, "the value of --%s is not UTF-8.", name);
    command_line_add(line, name, value);
    return true;
}

static bool refuse_option(const char *argument, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const Option *option = OPTIONS; option->name; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *name = g_strndup(argument, strcspn(argument, "="));
    const char *likely = name_nearest(name, (const char *const *)names);
    return likely ? fail(error, "there is no option %s.\n  Did you mean %s?", name, likely)
                  : fail(error, "there is no option %s.\n  assay COMMAND --help lists them.", name);
}

bool command_line_parse(CommandLine *line, char **arguments, GError **error)
{
    *line = (CommandLine){NULL, g_ptr_array_new_with_free_func(g_free)};
    GOptionEntry entries[G_N_ELEMENTS(OPTIONS) + 1] = {
        {G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &line->words},
    };
    /* As file names, values come through as they were typed, whatever the locale. */
    GOptionEntry *next = entries + 1;
    for (const Option *option = OPTIONS; option->name; option++)
        if (option == option_find(text_of(option->name), ~0))
            *next++ = (GOptionEntry){
                .long_name = option->name,
                .short_name = option_letter(option),
                .flags = option->placeholder ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                .arg = G_OPTION_ARG_CALLBACK,
                .arg_data = (void *)note_option,
            };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, line, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);

    g_auto(GStrv) rest = g_strdupv(arguments);
    /* SQL may open with a comment, which is no option. */
    for (char **word = rest; *word; word++)
        if (g_str_has_prefix(*word, "--") && strchr(*word, '\n') &&
            strcspn(*word, " \n") < strcspn(*word, "=")) {
            g_autofree char *comment = *word;
            *word = g_strconcat(" ", comment, NULL);
        }
    g_autoptr(GError) failure = NULL;
    if (g_option_context_parse_strv(context, &rest, &failure)) {
        line->words = line->words ? line->words : g_new0(char *, 1);
        return true;
    }
    /* GLib's message, which is not translated here, ends with the option. */
    const char *unknown = strchr(failure->message, '-');
    if (g_error_matches(failure, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) && unknown)
        return refuse_option(unknown, error);
    return fail(error, "%s", failure->message);
}

void command_line_clear(CommandLine *line)
{
    g_strfreev(line->words);
    g_ptr_array_unref(line->given);
}

static const char *value_of(const char *given, const char *name)
{
    Text rest = text_of(given);
    return text_take(&rest, name) && (!rest.length || text_take(&rest, "=")) ? rest.bytes : NULL;
}

const char *command_line_get(const CommandLine *line, const char *name)
{
    const char *value = NULL;
    for (guint i = line->given->len; !value && i-- > 0;)
        value = value_of(line->given->pdata[i], name);
    return value;
}

GStrv command_line_get_all(const CommandLine *line, const char *name)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (guint i = 0; i < line->given->len; i++)
        if (value_of(line->given->pdata[i], name))
            g_strv_builder_add(values, value_of(line->given->pdata[i], name));
    return g_strv_builder_end(values);
}

GStrv command_line_select(const CommandLine *line, OptionGroups groups)
{
    g_autoptr(GStrvBuilder) selected = g_strv_builder_new();
    for (guint i = 0; i < line->given->len; i++)
        if (option_find(option_name(line->given->pdata[i]), groups))
            g_strv_builder_add(selected, line->given->pdata[i]);
    return g_strv_builder_end(selected);
}
