/* Prints the short results of operations that both commands and the steps of a job run. */
#pragma once

#include "printer.h"

/* Prints a document as it is, except that control characters are escaped on a terminal. It is an
 * AssayTextListener's on_text, whose context is an Output. */
void outcome_print_text(void *output, Text text);

void outcome_print_pruned(const Output *output, GStrv titles);
void outcome_print_published(const Output *output, const AssayPublished *published);
