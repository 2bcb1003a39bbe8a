#pragma once

#include "native.h"

/* Holds a ValueTest. */
extern const BoxType TEST_BOX;
