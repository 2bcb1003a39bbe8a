/* What profile and import share: going through the sources, and telling what became of each. */
#pragma once

#include "command.h"

/* A source that fails is reported, and does not stop the others. With `profiles`, an argument may
 * also name a stored snapshot. */
ExitCode load_arguments(Call *call, bool profiles, GError **error);
