/* Turns the records of a format into a Source. It finds the header, fills short rows with nulls,
 * and reports each line that is not data as ignored or rejected. */
#pragma once

#include "importers/read_options.h"
#include "record.h"

/* Takes the reader, even on failure. The source's `layout` begins with `format`. */
Source *record_source_open(RecordReader *reader, const char *format, const ReadOptions *options,
                           GError **error);
