#include "options.h"

/* clang-format off */
const OldOption OPTIONS[] = {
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

const OldOption *option_find(Text name, OptionGroups groups)
{
    for (const OldOption *option = OPTIONS; option->name; option++)
        if (option->group & groups && text_equal(name, text_of(option->name)))
            return option;
    return NULL;
}

static bool ignore(const char *value, void *field, GError **error)
{
    (void)value, (void)field, (void)error;
    return true;
}

void old_options_append(GArray *flat, OptionGroups groups)
{
    for (const OldOption *old = OPTIONS; old->name; old++) {
        bool is_path = g_strcmp0(old->placeholder, "FILE") == 0;
        Option option = {old->name,
                         old->placeholder,
                         old->help,
                         .type = OPTION_TYPE_CUSTOM,
                         .is_path = is_path,
                         .parse = ignore,
                         .letter = g_str_equal(old->name, "output") ? 'o' : 0};
        if (old->group & groups)
            g_array_append_val(flat, option);
    }
}

void command_line_add(CommandLine *line, const char *name, const char *value)
{
    /* It sticks to the dataset, whose next load may run in another folder. */
    g_autofree char *absolute =
        g_str_equal(name, "format-file") ? g_canonicalize_filename(value, NULL) : NULL;
    g_ptr_array_add(line->given, g_strjoin("=", name, absolute ? absolute : value, NULL));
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
        if (option_find(option_name(line->given->pdata[i]), groups)) {
            const char *file = value_of(line->given->pdata[i], "format-file");
            g_autofree char *path = file ? g_canonicalize_filename(file, NULL) : NULL;
            g_autofree char *given = file ? g_strconcat("format-file=", path, NULL) : NULL;
            g_strv_builder_add(selected, given ? given : line->given->pdata[i]);
        }
    return g_strv_builder_end(selected);
}
