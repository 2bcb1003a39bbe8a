/* What the fuzz targets share. */
#pragma once

#include "base/text.h"
#include "importers/read_options.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the path of a file in memory that holds the bytes. `slot` is 0 or 1. */
const char *memory_file(int slot, Text bytes);

/* Cuts the text at its first `separator`, and returns the part before that. */
Text take_part(Text *text, char separator);

/* Reads every table in a file to its end, and checks what any source promises. */
void drain(const char *path, const ReadOptions *options);
