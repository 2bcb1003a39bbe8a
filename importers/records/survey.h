/* How full a file's first records are, and what kinds of value they hold. */
#pragma once

#include "record.h"
#include "values/type.h"

typedef struct {
    Record *record;
    guint filled;     /* cells with more than white space */
    guint extent;     /* cells up to the last of those */
    guint typed;      /* cells that are numbers, dates and the like */
    bool follows_gap; /* the line before it is blank */
    guint8 *kinds;    /* a ValueType for each cell; all numbers are one kind, and all dates */
} SurveyRow;

typedef struct {
    SurveyRow *rows; /* the records that are neither blank nor set aside */
    guint count;
    guint width;        /* the commonest count of cells; for sparse records, the greatest */
    guint most_filled;  /* in a row of that width */
    guint usual_filled; /* the commonest count of filled cells */
} Survey;

void survey_init(Survey *survey, GPtrArray *records, bool is_sparse);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* Trimmed, and empty past the row's end. */
Text survey_cell(const SurveyRow *row, guint column);

/* Whether the row underlines the one with the names. */
bool survey_is_dashes(const SurveyRow *row, const SurveyRow *names);

/* Whether the row's cell is a word, and no stand-in for a value like "unknown" or "<0.5", though
 * most cells below it are of one other kind. */
bool survey_labels_column(const Survey *survey, guint row, guint column);

/* Whether the row labels some column. */
bool survey_is_header(const Survey *survey, guint row);

/* Whether the row's cells are of the kinds of the columns below, as far as those are typed. */
bool survey_is_data(const Survey *survey, guint row);

/* The commonest of some counts; the greater of two that tie. Sorts them. */
guint commonest_count(GArray *counts, guint *occurrences);
