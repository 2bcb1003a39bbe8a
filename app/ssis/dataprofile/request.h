/* One request of SSIS's Data Profiling Task, and how it is read from its element. */
#pragma once

#include "importers/xml.h"
#include "values/type.h"

typedef enum {
    PROFILE_NULLS,
    PROFILE_STATISTICS,
    PROFILE_LENGTHS,
    PROFILE_VALUES,
    PROFILE_PATTERNS,
    PROFILE_KEY,
    PROFILE_DEPENDENCY,
    PROFILE_INCLUSION,
} ProfileKind;

/* Indexed by the above, and ended by NULL. A request's element has "Request" after its name. */
extern const char *const PROFILE_NAMES[];
extern const char *const PROFILE_ELEMENTS[];

/* In the order of the XML. */
typedef enum {
    ASK_TRIM_START,
    ASK_TRIM_END,
    ASK_ALL_VALUES,
    ASK_FREQUENT_SHARE,
    ASK_MAX_PATTERNS,
    ASK_COVERAGE,
    ASK_CASE,
    ASK_DELIMITERS,
    ASK_SYMBOLS,
    ASK_SETTING,
    ASK_KEY_STRENGTH,
    ASK_DEPENDENCY_STRENGTH,
    ASK_INCLUSION_SETTING,
    ASK_INCLUSION_STRENGTH,
    ASK_SUPERSET_SETTING,
    ASK_SUPERSET_STRENGTH,
    ASK_VERIFY,
    ASK_MAX_VIOLATIONS,
    ASK_COUNT,
} RequestOption;

typedef struct {
    char *name;       /* NULL for a wildcard */
    guint comparison; /* as .NET's SqlCompareOptions; 0 for the column's own */
} AskedColumn;

/* All of the names may be missing. */
typedef struct {
    char *source_id;
    char *source_name;
    char *database; /* where the document tells it */
    char *schema;
    char *table;
    GArray *columns; /* of AskedColumn */
} RequestSide;

typedef struct {
    ProfileKind kind;
    char *id;
    const char *file; /* for messages; whoever reads it sets this and the rank */
    guint rank;
    int line;
    /* The second is a dependency's dependent, an inclusion's superset, or the table of tags. */
    RequestSide sides[2];
    char *texts[ASK_COUNT];    /* NULL for the options of other kinds */
    double numbers[ASK_COUNT]; /* of a word, its place among the choices */
    GError *failure;           /* why it cannot be answered; or NULL */
    guint open_side;           /* while it is read, that of the columns to come */
} Request;

Request *request_new(ProfileKind kind, int line);
void request_free(Request *request);

/* These are given the elements inside a request, and then its end. They note the first fault. */
void request_open_element(Request *request, const XmlElement *element, int line);
void request_close_element(Request *request, const char *name, Text text, int line);
void request_finish(Request *request);

/* Tasks and files use the same IDs. Repeats get a number, as they do in the designer. */
void requests_name_apart(const GPtrArray *requests);

const char *request_option_name(RequestOption option);

/* Delimiters or symbols, without their escapes. */
char *request_characters(const Request *request, RequestOption option);

/* Whether some column is not to be compared in its usual way. */
bool request_has_comparisons(const Request *request);
Comparison asked_comparison(const AskedColumn *column, Comparison usual);

typedef struct {
    enum {
        THRESHOLD_NONE,
        THRESHOLD_SPECIFIED,
        THRESHOLD_EXACT
    } setting;
    double strength;
} Threshold;

static inline Threshold request_threshold(const Request *request, RequestOption setting,
                                          RequestOption strength)
{
    return (Threshold){(int)request->numbers[setting], request->numbers[strength]};
}

/* The most of so many rows that may be in breach, in a result that is reported. */
guint64 threshold_allowance(Threshold threshold, guint64 rows);
