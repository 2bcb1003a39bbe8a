/* More of assay.h. */
#pragma once

#include "assay.h"
#include "profile/profile.h"
#include "store/record_writer.h"

/* Receives a result row by row, for results that may be too large to hold. */
typedef struct {
    void *context;
    /* Is called once the first row is there, or is known not to exist. */
    void (*on_columns)(void *context, const char *const *names);
    /* Returns false if it wants no more rows. */
    bool (*on_row)(void *context, const RecordField *row);
    /* Is called now and then while the workbench is not locked, so the caller may wait here. */
    void (*on_unlocked)(void *context);
    /* Follows on_columns in every case, even if a later row fails. */
    void (*on_end)(void *context);
} AssayRecordListener;

/* Hands the rows to a listener, with their values formatted as assay_query formats them. */
void assay_rows_send(const AssayRows *rows, const AssayRecordListener *listener);

/* Receives a document that is not written to a file. */
typedef struct {
    void *context;
    void (*on_text)(void *context, Text text);
} AssayTextListener;

/* ---- Reading the workbench ------------------------------------------------------------------- */

/* In all options, a dataset is named as "orders" for its latest snapshot, or as "orders@3",
 * "orders@-1" or "orders@LABEL". An operation that needs a missing profile makes and stores it. */

typedef struct {
    const char *dataset; /* by default all */
} AssayListOptions;

/* Gives rows of assay_snapshots, by dataset and version. */
AssayVerdict assay_list(AssaySession *session, const AssayListOptions *options,
                        AssayRows **snapshots, GError **error);

typedef struct {
    const char *sql; /* one statement that only reads */
} AssayQueryOptions;

AssayVerdict assay_query(AssaySession *session, const AssayQueryOptions *options,
                         const AssayRecordListener *listener, GError **error);

/* A row must meet every condition that is set. */
typedef struct {
    const char *dataset;
    const char *column;

    /* These conditions need the column. */
    bool nulls;
    bool misfits;
    bool outliers;
    const char *value;
    OptionalCount length;
    const char *pattern;

    bool duplicates;
    const char *rule;
    const char *where;
    const char *key;
    const char *dependency;
    const char *inclusion;

    OptionalCount limit; /* by default there is none */
} AssayRowsOptions;

/* Sends the rows of a snapshot: each one's number, and then its cells as raw text. */
AssayVerdict assay_rows(AssaySession *session, const AssayRowsOptions *options,
                        const AssayRecordListener *listener, GError **error);

typedef struct {
    const char *dataset;
    const char *column; /* by default the table, and a few statistics of each column */
} AssayHistoryOptions;

/* It is described in store/dataset_history.h. */
struct History;

typedef struct {
    void *context;
    void (*on_history)(void *context, const char *dataset, const struct History *history);
    const AssayRecordListener *records; /* gets a row for each statistic of each snapshot */
} AssayHistoryListener;

AssayVerdict assay_history(AssaySession *session, const AssayHistoryOptions *options,
                           const AssayHistoryListener *listener, GError **error);

/* ---- Writing results elsewhere --------------------------------------------------------------- */

typedef struct {
    const char *format;          /* the name of a built-in one, or the path of a Lua script */
    const char *const *datasets; /* by default the latest snapshot of each */
    const char *output;          /* a file or a folder; by default, or for "-", the listener */
    bool redact;
    bool with_inclusions;
    bool raw;
    bool show_personal;
} AssayExportOptions;

AssayVerdict assay_export(AssaySession *session, const AssayExportOptions *options,
                          const AssayTextListener *listener, GError **error);

typedef struct {
    const char *const *datasets;
    const char *output; /* by default, or for "-", the listener */
    bool show_personal;
} AssaySuggestOptions;

/* Writes a rule file that the snapshots pass. */
AssayVerdict assay_suggest(AssaySession *session, const AssaySuggestOptions *options,
                           const AssayTextListener *listener, GError **error);

typedef struct {
    const char *const *datasets; /* by default the latest snapshot of each */
    /* "-" is the listener. So is the default, unless there is no listener or the page is to be
     * opened: then it is report.html. */
    const char *output;
    bool open;
    bool redact;
    bool with_rows;
    bool show_personal;
} AssayReportOptions;

/* Writes the HTML report. */
AssayVerdict assay_report(AssaySession *session, const AssayReportOptions *options,
                          const AssayTextListener *listener, GError **error);

typedef struct {
    const char *const *datasets; /* a plain name means all of the dataset's snapshots */
    const char *output;          /* the new workbench, which must not exist */
    bool with_values;
    bool with_rows;
    bool show_personal;
} AssayShareOptions;

typedef struct {
    guint snapshot_count;
    char *contents; /* ends a sentence like "It holds ..."; the caller frees it */
} AssayShared;

/* Copies profiles and findings to a new workbench. */
AssayVerdict assay_share(AssaySession *session, const AssayShareOptions *options,
                         AssayShared *shared, GError **error);

/* ---- Maintaining the workbench --------------------------------------------------------------- */

/* Operations that give `titles` list the snapshots that they changed, like "orders@3". The list is
 * set only on success, and the caller frees it with g_strfreev. */

typedef struct {
    const char *const *datasets;
} AssayAcceptOptions;

/* Lets snapshots serve as baselines, whatever their checks found. */
AssayVerdict assay_accept(AssaySession *session, const AssayAcceptOptions *options, GStrv *titles,
                          GError **error);

/* Set at most one of the flags. With none, nothing is changed. */
typedef struct {
    const char *dataset; /* without a version, since an annotation holds for all of them */
    const char *column;  /* by default all, which is allowed only for listing and forgetting */
    bool personal;
    bool not_personal;
    bool forget;
} AssayAnnotateOptions;

/* Gives a row for each column: column_name, personal, annotated and outputs_show. */
AssayVerdict assay_annotate(AssaySession *session, const AssayAnnotateOptions *options,
                            AssayRows **columns, GError **error);

typedef struct {
    const char *const *datasets; /* by default all */
    OptionalCount keep;          /* must be set */
} AssayPruneOptions;

/* Removes the rows of each dataset's snapshots, except for the latest `keep`. Unless `keep` is 0,
 * the baseline of the next load keeps its rows too. Profiles stay. */
AssayVerdict assay_prune(AssaySession *session, const AssayPruneOptions *options, GStrv *titles,
                         GError **error);

typedef struct {
    const char *const *datasets; /* a plain name means all of the dataset's snapshots */
} AssayDropOptions;

/* Removes snapshots with their rows and results. */
AssayVerdict assay_drop(AssaySession *session, const AssayDropOptions *options, GStrv *titles,
                        GError **error);

/* ---- Keys, dependencies and foreign keys ----------------------------------------------------- */

typedef enum {
    ASSAY_KEY,
    ASSAY_DEPENDENCY,
    ASSAY_INCLUSION, /* a foreign key, or an inclusion dependency that may be accidental */
    ASSAY_CONSTRAINT_KINDS,
} AssayConstraintKind;

/* Names or values. An item without bytes is a null. `items` is NULL if they are not known. */
typedef struct {
    const Text *items;
    guint count;
} AssayTexts;

/* Rows that break a constraint with the same values. */
typedef struct {
    AssayTexts values; /* of the constraint's columns */
    guint64 row_count;
    guint64 first_row; /* from 1; 0 if it is not known */
    /* For a dependency: what these rows have in the dependent column, and what most others with
     * these values have. A text without bytes is a null. */
    bool has_dependent;
    Text dependent_value;
    Text usual_value;
} AssayViolation;

typedef struct {
    AssayConstraintKind kind;
    AssayTexts columns;
    const char *dependent;      /* NULL except for a dependency */
    const char *parent_dataset; /* NULL except for an inclusion */
    guint64 parent_version;     /* 0 if it is the parent's latest snapshot */
    AssayTexts parent_columns;
    double strength;
    guint64 checked_count;          /* of rows */
    guint64 violation_count;        /* of rows */
    const char *remark;             /* like "likely primary key"; or NULL */
    const AssayViolation *examples; /* the most frequent first */
    guint example_count;
} AssayConstraint;

/* What a search has found of one kind. */
typedef struct {
    bool was_searched;
    bool is_complete;
    guint64 notable_count;
    guint64 other_count; /* of trivial dependencies, or of inclusions that look accidental */
    /* The best few, or with the option `all` every one. The notable ones come first. */
    const AssayConstraint *listed;
    guint listed_count;
} AssayConstraintList;

typedef struct {
    AssaySnapshot snapshot;
    bool is_from_ssis; /* they were imported from the Data Profiling Task */
    AssayConstraintList kinds[ASSAY_CONSTRAINT_KINDS];
} AssayDiscoveries;

typedef struct {
    guint max_columns;                 /* in a key, or on the left of a dependency; by default 2 */
    double strength;                   /* the fraction of rows that must agree; by default 0.95 */
    bool only[ASSAY_CONSTRAINT_KINDS]; /* by default all */
} AssaySearchOptions;

typedef struct {
    void *context;
    /* Is called for each snapshot that was searched. */
    void (*on_discoveries)(void *context, const AssayDiscoveries *discoveries);
    /* Is called instead, if the options name one constraint to test. */
    void (*on_tested)(void *context, const AssayConstraint *constraint);
    /* Gets a row for each result, or for each violation of the constraint that was tested. */
    const AssayRecordListener *records;
} AssayDiscoverListener;

typedef struct {
    const char *const *arguments; /* sources or datasets; by default every dataset */
    AssaySearchOptions search;
    bool all;
    /* At most one of these is set, to test that constraint in place of a search. */
    const char *key;
    const char *dependency;
    const char *inclusion;
} AssayDiscoverOptions;

/* ---- Showing a profile ----------------------------------------------------------------------- */

typedef struct {
    const char *dataset;
    const char *column; /* by default all, in brief */
    bool all;
} AssayShowOptions;

typedef struct {
    void *context;
    /* Gets a summary of all columns, or all details of the one that is named. */
    void (*on_profile)(void *context, const Profile *profile);
    /* Follows the summary, if the snapshot has been searched. */
    void (*on_discoveries)(void *context, const AssayDiscoveries *discoveries);
    const AssayRecordListener *records; /* gets rows of assay_columns */
} AssayShowListener;

AssayVerdict assay_show(AssaySession *session, const AssayShowOptions *options,
                        const AssayShowListener *listener, GError **error);
