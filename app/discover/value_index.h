/* The values of many columns, each with the set of columns that hold it. One look at each value of
 * another column then tells how much of that column is included in every one of them. */
#pragma once

#include "table/encoded_column.h"

typedef struct ValueIndex ValueIndex;

/* Each column is read as its own type, and all are compared by `comparison`. */
ValueIndex *value_index_new(Comparison comparison, Budget *budget);
void value_index_free(ValueIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueIndex, value_index_free)

/* Columns are numbered from 0 as they are added. */
void value_index_add(ValueIndex *index, const EncodedColumn *column);

/* Call it after the last addition. From then on, threads may share the index. */
void value_index_seal(ValueIndex *index);

/* Returns, for each of a column's codes, the code of its value in the index. A value that is not
 * there gets NULL_CODE. Free the array with array_free. */
guint32 *value_index_translate(const ValueIndex *index, const EncodedColumn *column);

/* How much of a column is found in one indexed column. */
typedef struct {
    guint indexed_column;
    guint32 rows;
    guint32 values;
} ValueOverlap;

/* Returns a ValueOverlap for each indexed column that shares a value with a translated column. The
 * column that was added last comes first. */
GArray *value_index_overlaps(const ValueIndex *index, const EncodedColumn *column,
                             const guint32 *translation);

/* Returns the rows of a translated column whose value an indexed column lacks, without the nulls.
 */
RowSet *value_index_orphans(const ValueIndex *index, const EncodedColumn *column,
                            const guint32 *translation, guint indexed_column);
