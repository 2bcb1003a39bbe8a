/* Tests of one value at a time, and the rows of a column that fail them. */
#pragma once

#include "base/row_set.h"
#include "encoded_column.h"
#include "store/session.h"

typedef enum {
    /* These see a value's canonical text, */
    TEST_AMONG,
    TEST_NOT_AMONG,
    TEST_BETWEEN,
    /* and these its spelling. */
    TEST_MATCHES,
    TEST_LENGTH,
    TEST_NOT_BLANK,
    TEST_TRIMMED,
    TEST_NOT_GARBLED,
} TestKind;

/* Indexed by the above, and ended by NULL. */
extern const char *const TEST_NAMES[];

typedef struct ValueTest ValueTest;

/* The operands are: the values to be among; the two bounds, of which either may be empty; or the
 * expression, which must match the whole spelling. They are written plainly for `type`, as which
 * the values are read too. */
ValueTest *value_test_new(TestKind kind, ValueType type, Comparison comparison,
                          const Text *operands, guint count, GError **error);
void value_test_free(ValueTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueTest, value_test_free)

/* Whether the text passes. Sets the error if an expression reaches its match limit. */
bool value_test_try(ValueTest *test, Text text, GError **error);

/* The rows with a value that fails. That leaves out nulls, and unless asked misfits. */
RowSet *value_test_sift(const ValueTest *test, const EncodedColumn *column, bool tries_misfits,
                        const Session *session, GError **error);

/* The rows whose code is marked. */
RowSet *sift_codes(const EncodedColumn *column, const guint8 *is_marked);
RowSet *sift_nulls(const EncodedColumn *column);
RowSet *sift_misfits(const EncodedColumn *column);
