/* --help, from the same tables that commands and options are parsed by. */
#pragma once

#include "command.h"

/* `commands` is ended by NULL. */
void help_print_overview(FILE *stream, const Command *const *commands);
void help_print_command(const Command *command);
