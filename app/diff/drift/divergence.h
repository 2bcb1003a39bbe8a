/* Statistical tests of how far two samples differ, and of whether chance could explain it.
 *
 * Each test gives a neg_log_p. If both samples came from one population, such a difference would
 * have a probability of at most about exp(-neg_log_p). These are Chernoff bounds. They hold for
 * small counts too, and err toward calling a difference noise. */
#pragma once

#include "change.h"

/* Some of a snapshot's rows. */
typedef struct {
    double count;
    double total;
} Proportion;

/* Returns the neg_log_p of the G-test. */
double divergence_of_proportions(Proportion a, Proportion b);

/* Adds a change such as "nulls rose from 1% (10) to 5% (50)". Returns NULL, and adds nothing, if
 * the proportions are equal or one is unknown. */
Change *divergence_report(Drift *drift, ChangeKind kind, const char *noun, Proportion before,
                          Proportion after);

typedef struct {
    Text value; /* borrowed */
    double count;
} Frequency;

/* The counts of a column's values, lengths or patterns. A profile may list only the commonest. */
typedef struct {
    GArray *items; /* of Frequency. A value may be there more than once. */
    double total;
    double max_unlisted; /* the highest count that an unlisted value can have */
    double max_missed;   /* how much higher the true count of a listed value can be */
    double once_count;   /* of values that occur once, whether listed or not. It may be left 0. */
} FrequencyTable;

/* Returns a table without items. */
FrequencyTable frequency_table_init(double total);
void frequency_table_add(FrequencyTable *table, Text value, double count);
void frequency_table_clear(FrequencyTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrequencyTable, frequency_table_clear)

/* The values of one table that the other does not have. */
typedef struct {
    guint count;
    Frequency commonest[3];
    double fraction; /* of their own table's rows */
    /* The effect is what the other table's rare values do not predict of that fraction. */
    ChangeSize size;
    /* Every value of the other table is commoner than all of these together. */
    bool is_among_common;
} UnmatchedValues;

/* How the fraction of rows with one value, length or pattern changed. */
typedef struct {
    Text item; /* its bytes are NULL if nothing changed */
    double before, after;
    ChangeSize size;
} ItemChange;

typedef struct {
    UnmatchedValues added, removed;
    /* Its effect is the Jensen-Shannon distance between the whole tables, less what noise adds. */
    ItemChange most_changed;
    ChangeChart chart;
} FrequencyDivergence;

FrequencyDivergence divergence_of_frequencies(const FrequencyTable *before,
                                              const FrequencyTable *after);

/* Counts the rows of each table whose value differs only in case from a commoner value. */
void divergence_count_case_variants(const FrequencyTable *before, const FrequencyTable *after,
                                    double counts[2]);

/* Compares two columns that have percentiles, and draws them. The effect is the Wasserstein
 * distance divided by the old standard deviation. It is negative if the values fell. */
ChangeSize divergence_of_percentiles(const ColumnProfile *before, const ColumnProfile *after,
                                     ChangeChart *chart);

/* Compares two columns by their means and standard deviations alone, for a profile from SSIS. The
 * effect estimates that of divergence_of_percentiles. It is 0 if they are equal or unknown. */
ChangeSize divergence_of_moments(const ColumnProfile *before, const ColumnProfile *after);
