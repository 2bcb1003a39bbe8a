/* Reads an SSIS run log from a file. Its layout is recognised by its first lines. */
#pragma once

#include "event_log.h"
#include "importers/input_table.h"

bool log_file_read(EventLog *log, const InputTable *table, const ReadOptions *options,
                   GError **error);
