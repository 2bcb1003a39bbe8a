/* Reads records of the Windows event log, in which SSIS puts all its fields into the description.
 */
#pragma once

#include "event_log.h"

#define SSIS_PROVIDER "SQLISPackage"

/* Adds the record as an event, ignores it as another program's, or rejects it. The description is
 * the entry's message. The provider may be empty. */
void windows_record_add(EventLog *log, const LogEntry *record);
