#pragma once

#include "text.h"

/* Appends the text as a JSON string, with no control character left raw. */
void json_append_string(GString *out, Text text);
