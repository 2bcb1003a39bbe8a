#include "help.h"

#include "completions.h"
#include "man_page.h"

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
        g_autofree char *usage = g_strjoin(" ", option->name, option->placeholder, NULL);
        fprintf(stream, "  --%-18s %s\n", usage, option->help);
    }
}

static void print_examples(FILE *stream, const char *examples)
{
    g_auto(GStrv) lines = g_strsplit(examples, "\n", 0);
    fputs("\nExamples:\n", stream);
    for (int i = 0; lines[i]; i++)
        fprintf(stream, "  %s\n", lines[i]);
}

static void print_text(FILE *stream, const Program *program)
{
    fprintf(stream, "assay %s.\n\nUsage: assay %s\n\nCommands:\n", program->purpose,
            program->usage);
    for (const Command *const *command = program->commands; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    g_autofree Option *options = command_list_options(*program->commands);
    print_section(stream, options, SECTION_GLOBAL);
    print_examples(stream, program->examples);
    fprintf(stream, "\nExit status: %s.\n", program->exit_status);
}

void help_print_overview(FILE *stream, const Command *const *commands)
{
    static const struct {
        const char *name;
        void (*print)(FILE *stream, const Program *program);
    } forms[] = {
        {"man", man_page_print},
        {"bash", completions_print_bash},
        {"zsh", completions_print_zsh},
        {"fish", completions_print_fish},
    };
    const Program program = {
        .purpose = "snapshots extracts into one SQLite file, and profiles them exactly",
        .usage = "COMMAND [ARGUMENT...] [OPTION...]",
        .examples = "assay profile orders.csv\nassay show orders total\nassay query --help",
        .exit_status = "0 done; 1 done, and the data has a problem; 2 could not do it all",
        .commands = commands,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_strcmp0(g_getenv("ASSAY_HELP_AS"), forms[i].name) == 0) {
            forms[i].print(stream, &program);
            return;
        }
    print_text(stream, &program);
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
