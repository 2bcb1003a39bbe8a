/* What the commands that write the HTML report share. */
#pragma once

#include "cli/command.h"

/* Fails if --open, --redact and --show-personal are at odds with each other or with the path, which
 * is NULL for standard output. */
bool report_check_options(const Call *call, const char *path, GError **error);

/* Writes the page of these loads, and opens it if asked. With `pairs`, it holds just the stored
 * changes of those, which are listed like "(1, 2), (3, 0)": snapshots' ids, or 0 for none. */
bool report_deliver(Call *call, const char *const *references, const char *pairs, const char *path,
                    GError **error);
