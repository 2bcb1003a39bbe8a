/* How far two samples differ, and how surprising that would be if they came from one population.
 *
 * A surprise of s means odds of at most about e^-s. These are Chernoff's bounds, which err toward
 * calling a difference noise, and hold for small counts too. */
#pragma once

#include "change.h"
#include "portrait.h"

/* For `a` of `a_total` against `b` of `b_total`. */
double surprise_of_shares(double a, double a_total, double b, double b_total);

/* Counted items, of which a profile may list only the commonest. */
typedef struct {
    const GArray *items; /* of Item; a text may come more than once */
    double total;
    double max_unlisted; /* the highest count that an item not among them can have */
    double max_missed;   /* how much higher a listed one's count can be */
    double once;         /* items that are there once, listed or not; it may be left 0 */
} Mix;

/* The items of one side that the other lacks. */
typedef struct {
    double share;  /* of their side's rows */
    double excess; /* beyond what the other side's rare items lead one to expect */
    double surprise;
    bool is_among_common; /* the other side has no item as rare as all of these together */
    guint count;
    Item commonest[3]; /* borrowed */
} Strangers;

typedef struct {
    Strangers came, went;
    double distance; /* Jensen and Shannon's, less what noise adds to it */
    double surprise;
    /* The item whose share moved most; its text is borrowed, or NULL. */
    const char *mover;
    double mover_before, mover_after;
    ChangeChart chart;
} Contrast;

Contrast contrast_mixes(Mix before, Mix after);

/* The rows of each side whose item differs only in case from a commoner one. */
void count_case_variants(Mix before, Mix after, double counts[2]);

/* For two columns that have percentiles. */
typedef struct {
    double distance; /* Wasserstein's over the old deviation, and negative if the values fell */
    double surprise;
    ChangeChart chart;
} Shift;

Shift shift_between(const ColumnPortrait *before, const ColumnPortrait *after);
