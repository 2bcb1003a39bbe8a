/* The format of text files: delimited, of fixed width, or described by a format file. It is opened
 * through the table in formats.c. */
#pragma once

#include "importers/input.h"
#include "importers/read_options.h"
#include "importers/source.h"

/* Fails if an input's first bytes are plainly not text in the encoding that it would be read in. */
bool text_check_not_binary(Text head, const ReadOptions *options, GError **error);
