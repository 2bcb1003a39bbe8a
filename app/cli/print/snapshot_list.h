/* Prints the result of assay list. */
#pragma once

#include "printer.h"

/* `snapshots` are rows of assay_snapshots. */
void snapshot_list_print(const Output *output, const AssayRows *snapshots);
