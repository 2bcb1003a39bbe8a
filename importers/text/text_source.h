/* Text files: delimited, of fixed width, or described by a format file. */
#pragma once

#include "importers/input.h"
#include "importers/read_options.h"
#include "importers/source.h"

/* Takes the input, even on failure. */
Source *text_source_open(Input *input, const ReadOptions *stated, GError **error);

/* Fails if an input's first bytes are plainly no text in the encoding that it would be read in. */
bool refuse_binary(Text head, const ReadOptions *options, GError **error);
