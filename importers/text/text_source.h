/* Text files: delimited, of fixed width, or described by a format file. */
#pragma once

#include "input.h"
#include "read_options.h"
#include "source.h"

/* Takes the input, even on failure. */
Source *text_source_open(Input *input, const ReadOptions *stated, GError **error);
