/* One worksheet as a source. */
#pragma once

#include "read_options.h"
#include "source.h"
#include "spreadsheet.h"

Source *sheet_open(Spreadsheet *spreadsheet, guint index, const ReadOptions *options,
                   GError **error);
