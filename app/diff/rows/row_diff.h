/* Which rows were added, removed and changed between two tables, by a key. */
#pragma once

#include "base/progress.h"
#include "base/row_set.h"
#include "importers/source.h"
#include "profile/parsed_column.h"

enum {
    OLD,
    NEW,
    SIDES,
};

typedef enum {
    ROW_ADDED,
    ROW_REMOVED,
    ROW_CHANGED,
    ROW_UNCHANGED,
    ROW_FATES,
} RowFate;

enum {
    NO_COLUMN = -1 /* whose cells are all null */
};

typedef struct {
    int places[SIDES]; /* among the columns of each side's source */
    ParseSpec attempts[SIDES];
    Comparison comparison;
} ColumnPair;

typedef struct {
    RowFate fate;
    guint64 rows[SIDES];      /* from 1; 0 on the side that lacks it */
    const Cell *cells[SIDES]; /* by pair of columns; NULL on that side */
    const bool *differs;      /* the same; NULL unless it is changed */
} RowDifference;

typedef struct {
    const ColumnPair *columns; /* those of the key come first */
    guint column_count;
    guint key_count;
    guint uncompared_count;      /* the last ones, which are only shown with a difference */
    const RowSet *scopes[SIDES]; /* the rows that take part; NULL for all */
    const char *tolerance;       /* a decimal, or NULL */
    bool is_tolerance_a_share;
    bool needs_unique_keys; /* so that once a key has repeated, only the keys' faults are counted */
    void (*on_difference)(void *listener, const RowDifference *difference);
    void *listener;
    guint64 max_told; /* of added rows, and of removed ones; it may hear of more */

    /* The second part: where the rows come from. They may be opened many times. */
    Source *(*open)(const void *tables, int side, const RowSet *rows, GError **error);
    const void *tables;
    guint64 row_counts[SIDES];
    gsize row_sizes[SIDES]; /* in bytes, roughly */
    guint threads;
    Budget *budget;
    const Progress *progress;
} RowDiff;

typedef struct {
    guint64 count;
    guint64 first_row; /* from 1 */
} KeyError;

/* Start from {0}, but for the last two. */
typedef struct {
    guint64 rows[ROW_FATES];
    KeyError repeated_keys[SIDES]; /* rows beyond each key's first */
    KeyError null_keys[SIDES];     /* rows with a null in their key */
    guint64 *changed_cells;        /* by pair of columns; or NULL */
    RowSet *added_rows;            /* gets the rows with new keys if `max_told` is 0; or NULL */
} RowCounts;

bool row_diff_run(const RowDiff *diff, RowCounts *counts, GError **error);
