/* Prints comparisons of two snapshots. */
#pragma once

#include "printer.h"

/* In a table, prints each comparison as it comes: a line that counts the changes, each significant
 * change, and how the rows differ. In other formats, prints all changes at the end. With
 * `shows_all` the table lists the minor changes too. */
AssayDiffListener changes_listener(Output *output, bool shows_all);

/* Prints one line that says how a snapshot compares with its baseline. */
void changes_print_brief(const Terminal *terminal, const AssayComparison *comparison);
