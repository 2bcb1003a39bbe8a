#include "help.h"

#include "completions.h"

#define PURPOSE "stores copies of files and tables in one SQLite file, and profiles them"
#define USAGE "COMMAND [ARGUMENT...] [OPTION...]"
#define EXAMPLES "assay profile orders.csv\nassay show orders total\nassay query --help"
#define EXIT_STATUS "0 done; 1 done, but the data has a problem; 2 not all done"

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 23, /* where the explanation of an option begins */
};

/* ---- The man page ---------------------------------------------------------------------------- */

/* Prints a line of text. Roff would otherwise turn hyphens and quotes into characters that cannot
 * be typed, and would take a line that starts with a period for a request. */
G_GNUC_PRINTF(2, 3) static void roff_text(FILE *stream, const char *format, ...)
{
    static const char *const escapes[][2] = {
        {"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n.", "\n\\&."},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    for (gsize i = 0; i < G_N_ELEMENTS(escapes); i++)
        g_string_replace(text, escapes[i][0], escapes[i][1], 0);
    fprintf(stream, "%s%s\n", *text->str == '.' ? "\\&" : "", text->str);
}

/* Returns what follows an option's name, like "FILE, -o". */
static char *describe_usage(const Option *option)
{
    const char *value = option->placeholder ? option->placeholder : "";
    const char *space = *value ? " " : "";
    return option->letter ? g_strdup_printf("%s%s, -%c", space, value, option->letter)
                          : g_strconcat(space, value, NULL);
}

static void roff_option(FILE *stream, const Option *option)
{
    g_autofree char *usage = describe_usage(option);
    fputs(".TP\n.BI ", stream);
    roff_text(stream, "--%s \"%s\"", option->name, usage);
    roff_text(stream, "%s", option->help);
}

/* Describes a command's own options, and only names those that are in a shared section. */
static void roff_command_options(FILE *stream, const Command *command)
{
    g_autofree Option *options = command_list_options(command);
    for (const Option *option = options; option->name; option++)
        if (!option->section)
            roff_option(stream, option);
    const char *opening = ".PP\nAlso, as described under OPTIONS:\n";
    for (const Option *option = options; option->name; option++)
        if (option->section && !g_str_equal(option->section, SECTION_GLOBAL)) {
            fprintf(stream, "%s.B ", opening);
            roff_text(stream, "--%s", option->name);
            opening = "";
        }
}

/* Describes each option that any command has in this section, once. */
static void roff_section(FILE *stream, const Command *const *commands, const char *section)
{
    g_autofree Option *options = commands_list_options(commands);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    fputs(".SS ", stream);
    roff_text(stream, "%s", section);
    for (const Option *option = options; option->name; option++)
        if (g_strcmp0(option->section, section) == 0 &&
            g_hash_table_add(seen, (char *)option->help))
            roff_option(stream, option);
}

static void roff_examples(FILE *stream, const char *examples)
{
    fputs(".PP\n.EX\n", stream);
    roff_text(stream, "%s", examples);
    fputs(".EE\n", stream);
}

static void roff_command(FILE *stream, const Command *command)
{
    fputs(".SS ", stream);
    roff_text(stream, "assay %s %s", command->name, command->usage);
    roff_text(stream, "%s.\n%s", command->summary, command->details);
    roff_command_options(stream, command);
    roff_examples(stream, command->examples);
}

static void print_man_page(FILE *stream, const Command *const *commands)
{
    fputs(".TH ASSAY 1 \"\" assay\n.nr HY 0\n.nh\n.ad l\n.SH NAME\n", stream);
    roff_text(stream, "assay - %s", PURPOSE);
    fputs(".SH SYNOPSIS\n.B assay\n", stream);
    roff_text(stream, "%s", USAGE);
    fputs(".SH COMMANDS\n", stream);
    for (int i = 0; commands[i]; i++)
        roff_command(stream, commands[i]);
    fputs(".SH OPTIONS\n", stream);
    roff_section(stream, commands, SECTION_GLOBAL);
    roff_section(stream, commands, SECTION_READING);
    roff_section(stream, commands, SECTION_SERVER);
    fputs(".SH EXIT STATUS\n", stream);
    roff_text(stream, "%s.", EXIT_STATUS);
    fputs(".SH EXAMPLES\n", stream);
    roff_examples(stream, EXAMPLES);
    fputs(".SH SEE ALSO\nThe manual and the example scripts are in\n.I share/doc/assay\n"
          "under the prefix that assay is installed in.\n",
          stream);
}

/* ---- Plain text ------------------------------------------------------------------------------ */

/* Prints the explanation beside the option, or below one that is too long, and wraps it. */
static void print_option(FILE *stream, const Option *option)
{
    g_autofree char *usage = describe_usage(option);
    int column = fprintf(stream, "  --%s%s", option->name, usage);
    g_auto(GStrv) words = g_strsplit(option->help, " ", 0);
    for (int i = 0; words[i]; i++) {
        if (i ? column + 1 + (int)strlen(words[i]) > LINE_WIDTH : column >= HELP_COLUMN) {
            fputc('\n', stream);
            column = 0;
        }
        column += fprintf(stream, "%*s%s", MAX(HELP_COLUMN - column, 1), "", words[i]);
    }
    fputc('\n', stream);
}

/* Prints the options of one section under its heading. NULL is the section of a command's own. */
static void print_section(FILE *stream, const Option *options, const char *section)
{
    bool has_heading = false;
    for (const Option *option = options; option->name; option++) {
        if (g_strcmp0(option->section, section) != 0)
            continue;
        if (!has_heading)
            fprintf(stream, "\n%s:\n", section ? section : "Options");
        has_heading = true;
        print_option(stream, option);
    }
}

static void print_examples(FILE *stream, const char *examples)
{
    g_auto(GStrv) lines = g_strsplit(examples, "\n", 0);
    fputs("\nExamples:\n", stream);
    for (int i = 0; lines[i]; i++)
        fprintf(stream, "  %s\n", lines[i]);
}

static void print_overview(FILE *stream, const Command *const *commands)
{
    fputs("assay " PURPOSE ".\n"
          "That file is the workbench. Each copy is a snapshot of a dataset, like orders@3.\n\n"
          "Usage: assay " USAGE "\n\nCommands:\n",
          stream);
    for (int i = 0; commands[i]; i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    g_autofree Option *options = command_list_options(commands[0]);
    print_section(stream, options, SECTION_GLOBAL);
    print_examples(stream, EXAMPLES);
    fputs("\nExit status: " EXIT_STATUS ".\n", stream);
}

void help_print_overview(FILE *stream, const Command *const *commands)
{
    static const struct {
        const char *name;
        void (*print)(FILE *stream, const Command *const *commands);
    } forms[] = {
        {"man", print_man_page},
        {"bash", completions_print_bash},
        {"zsh", completions_print_zsh},
        {"fish", completions_print_fish},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_strcmp0(g_getenv("ASSAY_HELP_AS"), forms[i].name) == 0) {
            forms[i].print(stream, commands);
            return;
        }
    print_overview(stream, commands);
}

void help_print_command(const Command *command)
{
    printf("Usage: assay %s %s [OPTION...]\n\n%s.\n%s\n", command->name, command->usage,
           command->summary, command->details);
    g_autofree Option *options = command_list_options(command);
    const char *const sections[] = {NULL, SECTION_SERVER, SECTION_READING, SECTION_GLOBAL};
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        print_section(stdout, options, sections[i]);
    print_examples(stdout, command->examples);
}
