/* Prints what the rules of a check found. */
#pragma once

#include "printer.h"

/* In a table, prints each snapshot's failed rules, with a few of their rows, and then its totals.
 * In other formats, prints all findings at the end. */
AssayCheckListener findings_listener(Output *output);
