/* What the process may use: memory, and a folder for what spills from it. */
#pragma once

#include "command.h"

/* Heeds --memory and --temp-dir. It must come before any thread or temporary file. */
bool resources_set_up(const GlobalOptions *options, Budget *budget, GError **error);

/* After the work: says so if it could not keep within --memory. */
void resources_report(const Session *session);
