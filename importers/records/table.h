/* Makes a Source of a format's records: finds the header, pads short rows, and sets aside all that
 * is not data, so that every line is accounted for. */
#pragma once

#include "importers/read_options.h"
#include "record.h"

/* Takes the reader, even on failure. `format` opens the source's layout. */
Source *table_open(RecordReader *reader, const char *format, const ReadOptions *options,
                   GError **error);
