#include "man_page.h"

/* Roff would prettify hyphens and quotes, which must stay fit to be typed, and would take a line
 * that starts with a point for a request. */
G_GNUC_PRINTF(2, 3) static void print_text(FILE *stream, const char *format, ...)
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

static void print_option(FILE *stream, const Option *option)
{
    fputs(".TP\n.BI ", stream);
    print_text(stream, "--%s \" %s\"", option->name,
               option->placeholder ? option->placeholder : "");
    print_text(stream, "%s", option->help);
}

/* Describes a command's own options, and only names those that are in a shared section. */
static void print_command_options(FILE *stream, const Command *command)
{
    g_autofree Option *options = command_list_options(command);
    for (const Option *option = options; option->name; option++)
        if (!option->section)
            print_option(stream, option);
    const char *opening = ".PP\nAlso, as described under OPTIONS:\n";
    for (const Option *option = options; option->name; option++)
        if (option->section && !g_str_equal(option->section, SECTION_GLOBAL)) {
            fprintf(stream, "%s.B ", opening);
            print_text(stream, "--%s", option->name);
            opening = "";
        }
}

/* Describes each option that any command has in this section, once. */
static void print_section(FILE *stream, const Program *program, const char *section)
{
    g_autofree Option *options = commands_list_options(program->commands);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    fputs(".SS ", stream);
    print_text(stream, "%s", section);
    for (const Option *option = options; option->name; option++)
        if (g_strcmp0(option->section, section) == 0 &&
            g_hash_table_add(seen, (char *)option->help))
            print_option(stream, option);
}

static void print_examples(FILE *stream, const char *examples)
{
    fputs(".PP\n.EX\n", stream);
    print_text(stream, "%s", examples);
    fputs(".EE\n", stream);
}

static void print_command(FILE *stream, const Command *command)
{
    fputs(".SS ", stream);
    print_text(stream, "assay %s %s", command->name, command->usage);
    print_text(stream, "%s.\n%s", command->summary, command->details);
    print_command_options(stream, command);
    print_examples(stream, command->examples);
}

void man_page_print(FILE *stream, const Program *program)
{
    fputs(".TH ASSAY 1 \"\" assay\n.nr HY 0\n.nh\n.ad l\n.SH NAME\n", stream);
    print_text(stream, "assay - %s", program->purpose);
    fputs(".SH SYNOPSIS\n.B assay\n", stream);
    print_text(stream, "%s", program->usage);
    fputs(".SH COMMANDS\n", stream);
    for (int i = 0; program->commands[i]; i++)
        print_command(stream, program->commands[i]);
    fputs(".SH OPTIONS\n", stream);
    print_section(stream, program, SECTION_GLOBAL);
    print_section(stream, program, SECTION_READING);
    print_section(stream, program, SECTION_SERVER);
    fputs(".SH EXIT STATUS\n", stream);
    print_text(stream, "%s.", program->exit_status);
    fputs(".SH EXAMPLES\n", stream);
    print_examples(stream, program->examples);
    fputs(".SH SEE ALSO\nThe manual and the example scripts are in\n.I share/doc/assay\n"
          "under the prefix that assay is installed in.\n",
          stream);
}
