/* One result as a file of SSIS has it, and how it is read from its element. */
#pragma once

#include "answer.h"

typedef struct {
    const char *name;
    const char *sql_db_type;
    const char *declared_type; /* the same as T-SQL writes it */
    ValueType type;
    gint64 max_length, precision, scale, locale_id;
    bool is_nullable;
} ResultColumn;

/* Its names are NULL if the side has no table of its own. */
typedef struct {
    const char *server, *database, *schema, *table;
    gint64 row_count;
    GArray *columns; /* of ResultColumn */
} ResultSide;

typedef struct {
    Answer *answer;      /* owns all texts; lacks the columns, which are the sides' */
    ResultSide sides[2]; /* as in a request */
    /* These serve the reading. */
    int field;
    guint open_side;
    bool is_null;
    guint value_count;
    GString *values;
    GString *scratch;
} Result;

Result *result_new(ProfileKind kind, const XmlElement *element);
void result_free(Result *result);

/* These are given the elements inside a result, and then its end. Unknown ones are passed over. */
bool result_open_element(Result *result, const XmlElement *element, GError **error);
bool result_close_element(Result *result, Text text, GError **error);
bool result_finish(Result *result, GError **error);
