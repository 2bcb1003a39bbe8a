/* Prints keys, dependencies and foreign keys. */
#pragma once

#include "printer.h"

/* Prints each kind that was searched for, under a heading. */
void discovery_print(const Terminal *terminal, const AssayDiscoveries *discoveries);

/* Start from {output}. */
typedef struct {
    const Output *output;
    bool has_printed;
    Printer records;
    AssayDiscoverListener listener;
} DiscoveryPrinter;

const AssayDiscoverListener *discovery_listener(DiscoveryPrinter *printer);

/* A listener that prints the results of discover. It lasts to the end of the enclosing block. */
#define PRINT_DISCOVERIES(to) discovery_listener(&(DiscoveryPrinter){.output = (to)})
