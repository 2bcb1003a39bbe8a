/* The values of many columns, each with the set of columns that hold it. One look at each value of
 * another column then tells how much of it lies in every one of them. */
#pragma once

#include "table/encoded_column.h"

typedef struct ValueIndex ValueIndex;

ValueIndex *value_index_new(Comparison comparison, Budget *budget);
void value_index_free(ValueIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueIndex, value_index_free)

/* Columns get their numbers from 0 on, as they are added. */
void value_index_add(ValueIndex *index, const EncodedColumn *column);

/* After the last addition. From then on, threads may share it. */
void value_index_seal(ValueIndex *index);

/* Maps each of a column's codes to its value's code in the index, or to NULL_CODE. */
void value_index_translate(const ValueIndex *index, const EncodedColumn *column,
                           CanonicalCodes *translation);

/* Whether an indexed column holds the value of this code in the index. */
bool value_index_holds(const ValueIndex *index, guint member, guint32 code);

typedef struct {
    guint member;
    guint32 rows;
    guint32 values;
} Overlap;

/* What a translated column shares with each indexed one that it shares anything with, as Overlaps.
 */
GArray *value_index_overlaps(const ValueIndex *index, const EncodedColumn *column,
                             const CanonicalCodes *translation);
