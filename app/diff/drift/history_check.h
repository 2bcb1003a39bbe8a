/* Judges changes again, by how the dataset has changed before. */
#pragma once

#include "change.h"

enum {
    MIN_EARLIER_LOADS = 5,
    MAX_EARLIER_LOADS = 22, /* three weeks of nights */
};

/* `history` holds the Portraits of earlier loads in order, which need have only the columns with
 * significant changes. */
void precedent_weigh(GPtrArray *changes, const GPtrArray *history, const DriftLimits *limits);
