/* The options and messages of the commands that reach a server. */
#pragma once

#include "api/server_import.h"
#include "command.h"

/* With the options for logging in, and a password from the environment or a prompt. */
Address *server_read_address(const Call *call, const char *argument, GError **error);

/* `request` brings the ingest, the listener and any asked tables. It ends with a summary. Sets
 * `has_batch` if the address is of several tables. */
bool server_load(Call *call, const char *argument, HarvestRequest request, bool *has_batch,
                 GError **error);

/* Lists what the command's arguments would load. `asked` is as in a ServerScope. */
ExitCode server_dry_run(Call *call, GStrv asked, GError **error);
