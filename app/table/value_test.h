/* Tests of one value at a time, and the rows of a column that fail them. */
#pragma once

#include "table.h"

typedef enum {
    /* These test a value's canonical text. */
    TEST_AMONG,
    TEST_NOT_AMONG,
    TEST_BETWEEN,
    /* These test its raw text. */
    TEST_MATCHES,
    TEST_LENGTH,
    TEST_NOT_BLANK,
    TEST_TRIMMED,
    TEST_NOT_GARBLED,
} TestKind;

/* Indexed by TestKind, and ended by NULL. */
extern const char *const TEST_NAMES[];

typedef struct ValueTest ValueTest;

/* The operands of TEST_AMONG and TEST_NOT_AMONG are the values. Those of TEST_BETWEEN and
 * TEST_LENGTH are two bounds, either of which may be empty. That of TEST_MATCHES is an expression
 * that must match the whole text. Operands and tested values are both read as `type`. */
ValueTest *value_test_new(TestKind kind, ValueType type, Comparison comparison,
                          const Text *operands, guint count, GError **error);
void value_test_free(ValueTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueTest, value_test_free)

/* Whether the text passes. Sets the error if an expression reaches its match limit. */
bool value_test_try(ValueTest *test, Text text, GError **error);

/* Returns the rows of a loaded column that fail. Nulls never do. Invalid values are tested only if
 * `tests_invalid` is set. */
RowSet *value_test_failing_rows(const ValueTest *test, const LoadedTable *table,
                                const EncodedColumn *column, bool tests_invalid, GError **error);
