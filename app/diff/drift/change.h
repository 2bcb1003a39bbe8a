/* One difference between two profiles, and what makes it significant: an effect of real size, which
 * sampling alone would hardly give. */
#pragma once

#include "base/cancel.h"
#include "base/display.h"
#include "base/error.h"

#include <math.h>

typedef enum {
    /* These have a threshold, and history may excuse them. */
    CHANGE_ROW_COUNT,
    CHANGE_DUPLICATE_ROWS,
    CHANGE_REJECTED_LINES,
    CHANGE_NULLS,
    CHANGE_MISFITS,
    CHANGE_NEGATIVES,
    CHANGE_DISTINCT,
    CHANGE_DISTRIBUTION,
    CHANGE_CATEGORIES,
    CHANGE_NEW_VALUES,
    CHANGE_GONE_VALUES,
    CHANGE_LENGTHS,
    CHANGE_PATTERNS,
    CHANGE_CASE,
    CHANGE_METRIC,
    MEASURED_KINDS,

    CHANGE_COLUMN_ADDED = MEASURED_KINDS,
    CHANGE_COLUMN_REMOVED,
    CHANGE_COLUMN_RENAMED,
    CHANGE_COLUMN_MOVED,
    CHANGE_COLUMNS_SWAPPED,
    CHANGE_TYPE,
    CHANGE_RANGE,
    CHANGE_ADVANCE,
    CHANGE_KEY_LOST, /* these six go by kind of relation, and then by direction */
    CHANGE_KEY_GAINED,
    CHANGE_DEPENDENCY_LOST,
    CHANGE_DEPENDENCY_GAINED,
    CHANGE_INCLUSION_LOST,
    CHANGE_INCLUSION_GAINED,
    CHANGE_FINDING_NEW,
    CHANGE_FINDING_CURED,
    CHANGE_DATASET_MISSING,
    CHANGE_ROWS_ADDED,
    CHANGE_ROWS_REMOVED,
    CHANGE_ROWS_CHANGED,
    CHANGE_CELLS_CHANGED,
    CHANGE_KINDS,
} ChangeKind;

extern const char *const CHANGE_NAMES[CHANGE_KINDS + 1];

enum {
    CHART_BARS = 16
};

typedef struct {
    guint count;
    double before[CHART_BARS]; /* shares, like the next */
    double after[CHART_BARS];
} ChangeChart;

/* A number, unless there is text. */
typedef struct {
    double number;
    char *text;
} ChangeValue;

#define NO_CHANGE_VALUE ((ChangeValue){NAN, NULL})

static inline ChangeValue change_number(double number)
{
    return (ChangeValue){number, NULL};
}

static inline ChangeValue change_text(const char *text)
{
    return (ChangeValue){NAN, g_strdup(text)};
}

typedef struct {
    ChangeKind kind;
    char *column;  /* NULL for the table's */
    char *subject; /* tells apart changes of one kind in one column; or NULL */
    ChangeValue before, after;
    char *message;
    double effect; /* in the unit of its threshold; it has a sign where it has a direction */
    double score;  /* the effect over the threshold */
    bool is_beyond_noise;
    bool is_significant;
    ChangeChart chart;
} Change;

/* An empty array of Change, which owns them. */
GPtrArray *changes_new(void);

/* The significant ones first, and the biggest first among either. */
void changes_sort(GPtrArray *changes);
guint changes_count_significant(const GPtrArray *changes);

/* What the user may set. */
typedef struct {
    double thresholds[MEASURED_KINDS];
    GPtrArray *ignored; /* lists of columns' names, with commas between them */
} DriftLimits;

/* From "threshold=KIND=VALUE" and "ignore=A,B", of which later ones win. */
DriftLimits *drift_limits_parse(const char *const *settings, GError **error);
void drift_limits_free(DriftLimits *limits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DriftLimits, drift_limits_free)

/* Gathers changes. */
typedef struct {
    const DriftLimits *limits;
    double bar; /* the least surprise that is beyond noise */
    GPtrArray *changes;
    const char *column; /* that the next ones are about */
    const CancelToken *cancel;
} Judge;

/* Takes the figures. `surprise` is about the negated logarithm of the odds that chance would do it.
 */
G_GNUC_PRINTF(7, 8)
Change *judge_measure(Judge *judge, ChangeKind kind, double effect, double surprise,
                      ChangeValue before, ChangeValue after, const char *format, ...);

/* The same for a kind without a threshold. */
G_GNUC_PRINTF(7, 8)
Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *column, bool is_significant,
                    ChangeValue before, ChangeValue after, const char *format, ...);

/* Their texts last to the end of the enclosing block. */
#define PERCENT_TEXT(share) (format_percent((char[FIGURE_SIZE]){0}, (share)))
const char *format_percent(char *buffer, double share);
/* A damaged workbench can hold any number, and not every one can be cast. */
#define WHOLE_TEXT(number) COUNT_TEXT((guint64)fmin(fmax(number, 0), 1e19))
