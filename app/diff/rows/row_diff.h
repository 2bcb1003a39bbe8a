/* Which rows were added, removed and changed between two tables, by a key. */
#pragma once

#include "base/progress.h"
#include "base/row_set.h"
#include "importers/source.h"
#include "profile/parsed_column.h"

enum {
    SIDE_OLD,
    SIDE_NEW,
    SIDE_COUNT,
};

typedef enum {
    ROW_ADDED,
    ROW_REMOVED,
    ROW_CHANGED,
    ROW_UNCHANGED,
    ROW_CHANGE_COUNT,
} RowChange;

enum {
    NO_COLUMN = -1 /* whose cells are all null */
};

typedef struct {
    int places[SIDE_COUNT]; /* among the columns of each side's source */
    ParseSpec attempts[SIDE_COUNT];
    Comparison comparison;
} ColumnPair;

typedef struct {
    RowChange change;
    guint64 rows[SIDE_COUNT];      /* from 1; 0 on the side that lacks it */
    const Cell *cells[SIDE_COUNT]; /* by pair of columns; NULL on that side */
    const bool *differs;           /* the same; NULL unless it is changed */
} RowDifference;

typedef struct {
    const ColumnPair *columns; /* those of the key come first */
    guint column_count;
    guint key_count;
    guint uncompared_count;           /* the last ones, which are only shown with a difference */
    const RowSet *scopes[SIDE_COUNT]; /* the rows that take part; NULL for all */
    const char *tolerance;            /* a decimal, or NULL */
    bool is_tolerance_relative;
    bool needs_unique_keys; /* so that once a key has repeated, only the keys' faults are counted */
    void (*on_difference)(void *listener, const RowDifference *difference);
    void *listener;
    guint64 max_reported; /* of added rows, and of removed ones; it may hear of more */

    /* The second part: where the rows come from. They may be opened many times. */
    Source *(*open)(const void *tables, int side, const RowSet *rows, GError **error);
    const void *tables;
    guint64 row_counts[SIDE_COUNT];
    gsize row_sizes[SIDE_COUNT]; /* in bytes, roughly */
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
    guint64 rows[ROW_CHANGE_COUNT];
    KeyError repeated_keys[SIDE_COUNT]; /* rows beyond each key's first */
    KeyError null_keys[SIDE_COUNT];     /* rows with a null in their key */
    guint64 *changed_cells;             /* by pair of columns; or NULL */
    RowSet *added_rows; /* gets the rows with new keys if `max_reported` is 0; or NULL */
} RowCounts;

bool row_diff_run(const RowDiff *diff, RowCounts *counts, GError **error);
