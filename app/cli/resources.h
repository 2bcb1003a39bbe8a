/* What the process may use: memory, and a folder for what spills from it. */
#pragma once

#include "command.h"

/* After the work: says so if it could not keep within --memory. */
void resources_report(const Session *session);
