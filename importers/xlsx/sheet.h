/* One worksheet as a source. */
#pragma once

#include "importers/read_options.h"
#include "importers/source.h"
#include "spreadsheet.h"

Source *sheet_open(Spreadsheet *spreadsheet, guint index, const ReadOptions *options,
                   const Budget *budget, GError **error);
