/* Reads an SSIS run log from a file. Its layout is recognised by its first lines. */
#pragma once

#include "event_log.h"
#include "importers/catalog.h"

bool log_read_item(EventLog *log, const Item *item, const ReadOptions *options, GError **error);
