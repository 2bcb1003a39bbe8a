/* Numbers that may be left out, for options where 0 is a value and not the default. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool is_set;
    guint64 value;
} OptionalCount;

typedef struct {
    bool is_set;
    double value;
} OptionalNumber;
