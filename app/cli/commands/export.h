/* What the commands that run an export share. */
#pragma once

#include "api/export.h"
#include "cli/command.h"

/* Runs the export on the open workbench, and writes it to a file or a folder, or for NULL and "-"
 * to standard output. */
bool export_deliver(Call *call, ExportRequest request, const char *path, GError **error);

/* Fails if --redact and --show-personal are both given. */
bool export_check_options(const Call *call, GError **error);
