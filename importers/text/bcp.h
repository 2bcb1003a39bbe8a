/* Splits character data into the fields that a bcp format file describes. */
#pragma once

#include "format_file.h"

/* Takes the next record, or returns false if the window has to slide first. */
bool bcp_next(const FormatFile *format, Window *window, Record *record);
