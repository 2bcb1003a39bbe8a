/* What discovery knows of a table beside its rows: from its profile, its source, and its keys. */
#pragma once

#include "name_stem.h"
#include "values/type.h"

typedef struct {
    char *name;
    Label label;
    ValueType type;
    bool is_code;         /* digits that are not a number */
    guint64 filled_count; /* rows that are not null */
    guint64 distinct_count;
    guint64 commonest_count; /* with null as a value */
    guint64 min_length;
    guint64 max_length;
    /* For numbers and moments, as doubles and ticks, if every value is a finite one. Otherwise NAN.
     */
    double least;
    double most;
    /* The same, past as many rows at each end as an inclusion may have orphans. */
    double min_usual;
    double max_usual;
    GString *first_text; /* for text, the least and the greatest value; otherwise NULL */
    GString *last_text;
} ColumnFacts;

typedef struct {
    guint count;
    guint columns[];
} ColumnList;

/* Both are freed with g_free. The second is empty. */
ColumnList *column_list_new(const guint *columns, guint count);
ColumnList *column_list_with_capacity(guint room);

bool column_list_has(const ColumnList *list, guint column);
bool column_lists_equal(const ColumnList *a, const ColumnList *b);

/* The same columns, in any order. */
bool column_lists_equal_as_sets(const ColumnList *a, const ColumnList *b);

typedef struct {
    ColumnList *columns;
    char *parent;
    GStrv parent_columns;
} DeclaredReference;

typedef struct {
    char *name;
    Label label;
    guint64 row_count;
    Comparison comparison;
    guint column_count;
    ColumnFacts *columns;
    ColumnList *declared_key; /* or NULL */
    GArray *references;       /* of DeclaredReference */

    /* These are set once the keys are ranked. */
    GPtrArray *keys;               /* of ColumnList, the most plausible first */
    const ColumnList *primary_key; /* the likely one; or NULL */
} TableFacts;

TableFacts *table_facts_new(const char *name, guint column_count);
void table_facts_free(TableFacts *facts);

/* The names of some columns, as a JSON array. */
char *table_facts_names_as_json(const TableFacts *facts, const guint *columns, guint count);

/* Columns by name; NULL if one is missing. */
ColumnList *table_facts_find_columns(const TableFacts *facts, const char *const *names);
