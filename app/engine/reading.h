/* One attempt to read all of a column's spellings as one type, under one convention. */
#pragma once

#include "points.h"
#include "profile.h"
#include "tally.h"
#include "values/moment.h"
#include "values/number.h"

/* The keys of the infinities. */
#define KEY_LOWEST G_MININT64
#define KEY_HIGHEST G_MAXINT64

typedef struct {
    const Tally *tally;
    ValueType widest; /* the widest type allowed: TYPE_FLOAT admits every number */
    Convention convention;
    bool is_pinned;        /* by the user, which admits 0 and 1 as booleans, and 20210403 */
    bool has_placeholders; /* NA and the like are null */
    gunichar unit;         /* if not 0, numbers in any other unit are misfits */
} Attempt;

typedef struct {
    Attempt attempt;
    ValueType type; /* the narrowest that all which fit have */
    guint traits;   /* of any spelling that fits */
    gunichar unit;  /* the commonest */
    bool has_mixed_units;

    /* A point for each spelling that fits an ordered type. A moment's key is its ticks, and a
     * number's is its value times 10^scale, unless that overflows and `is_coarse` is set. */
    Region points;
    gsize point_count;
    int scale;     /* the most digits after the mark */
    int magnitude; /* the most before it */
    bool is_coarse;

    GArray *misfits; /* of guint32 codes, ascending, like the next */
    GArray *nulls;   /* blanks and placeholders */
    guint64 fit_rows;
    guint64 misfit_rows;
} Reading;

/* Gives up, and returns NULL, once more than `most_misfits` rows do not fit. */
Reading *reading_new(Attempt attempt, guint64 most_misfits);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* For spellings that fit. */
Number reading_number(const Reading *reading, gsize code);
void reading_append_canonical(GString *out, const Reading *reading, Text spelling);
