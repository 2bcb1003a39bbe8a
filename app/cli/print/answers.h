/* What `profile --request` adds to a load. */
#pragma once

#include "cli/command.h"
#include "ssis/dataprofile/requests.h"

/* Reads the files of --request, and tells at once of the requests that are wrong. */
Requests *answers_prepare(Call *call, GError **error);

/* Answers them, and prints what came of each. */
ExitCode answers_run(Call *call, Requests *requests, const GPtrArray *snapshots, GError **error);
