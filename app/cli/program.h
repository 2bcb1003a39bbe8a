/* All that the program says of itself, for --help, the man page and the shell completions. */
#pragma once

#include "command.h"

typedef struct {
    const char *purpose; /* to follow the program's name */
    const char *usage;
    const char *examples;
    const char *exit_status;
    const Command *const *commands; /* ended by NULL */
} Program;
