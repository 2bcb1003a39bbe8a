/* Starting a job's on_failure and on_finish programs. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Starts the program itself, with no shell, and waits for it. Fails unless it ends with status 0.
 */
bool hook_run(char **arguments, Text input, GError **error);
