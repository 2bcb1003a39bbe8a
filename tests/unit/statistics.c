/* Holds the table of statistics against the struct and against the schema. */
#include "unit.h"

#include "profile/profile.h"
#include "store/workbench.h"

static int open_workbench(void **state)
{
    static Budget budget = {.limit = 1 << 30};
    *state = workbench_open_scratch(&budget, "the test's workbench", NULL);
    return !*state;
}

static int close_workbench(void **state)
{
    workbench_close(*state);
    return 0;
}

/* Returns NULL if the table or view has no such column. */
static char *declared_type(Workbench *workbench, const char *table, const char *column)
{
    g_autoptr(Rows) rows =
        sql_rows(&workbench->sql, "SELECT type FROM pragma_table_info(?) WHERE name = ?",
                 SQL_VALUES(sql_text(table), sql_text(column)));
    return rows->count ? g_strdup(row_string((Row){rows, 0}, "type")) : NULL;
}

/* The declared type decides how SQLite stores what is bound. A length may be whole or a mean. */
static bool type_fits_kind(const char *type, StatisticKind kind)
{
    static const char *const types[] = {
        [STATISTIC_ROWS] = "INTEGER",  [STATISTIC_COUNT] = "INTEGER",
        [STATISTIC_FRACTION] = "REAL", [STATISTIC_LENGTH] = "INTEGER",
        [STATISTIC_NUMBER] = "REAL",   [STATISTIC_EXACT_NUMBER] = "TEXT",
        [STATISTIC_VALUE] = "TEXT",    [STATISTIC_PERCENTILE] = "",
    };
    return g_str_equal(type, types[kind]) ||
           (kind == STATISTIC_LENGTH && g_str_equal(type, "REAL"));
}

TEST(each_statistic_has_a_column_of_its_kind)
{
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++) {
        g_autofree char *stored = declared_type(*state, "assay_profile", statistic->name);
        g_autofree char *shown = declared_type(*state, "assay_columns", statistic->name);
        if (!stored || !shown)
            g_error("%s is not a column of %s", statistic->name,
                    stored ? "assay_columns" : "assay_profile");
        if (!type_fits_kind(stored, statistic->kind))
            g_error("%s is declared as \"%s\", which does not fit its kind", statistic->name,
                    stored);
    }
}

TEST(each_column_of_a_profile_is_one_statistic)
{
    Workbench *workbench = *state;
    g_autoptr(Rows) columns = sql_rows(
        &workbench->sql,
        "SELECT name FROM pragma_table_info('assay_profile') WHERE name NOT IN ('column_id', 'percentiles')",
        NULL);
    assert_int_not_equal(columns->count, 0);
    for (Row row = {columns, 0}; row.index < columns->count; row.index++) {
        int count = 0;
        for (const Statistic *statistic = STATISTICS; statistic->name; statistic++)
            count += g_str_equal(statistic->name, row_string(row, "name"));
        if (count != 1)
            g_error("assay_profile.%s has %d rows in STATISTICS", row_string(row, "name"), count);
    }
}

TEST(each_field_has_the_type_of_its_kind)
{
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++)
        if (statistic->is_text != (statistic->kind >= STATISTIC_EXACT_NUMBER))
            g_error("the field %s does not have the type of its kind", statistic->name);
}

/* A wrong flag would put values into a masked report. */
TEST(no_value_or_moment_is_marked_as_revealing_nothing)
{
    for (const Statistic *statistic = STATISTICS; statistic->name; statistic++)
        if (statistic->kind >= STATISTIC_NUMBER && statistic->flags & STATISTIC_REVEALS_NO_VALUE)
            g_error("%s is computed from values, and must be masked with them", statistic->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_statistic_has_a_column_of_its_kind),
        cmocka_unit_test(each_column_of_a_profile_is_one_statistic),
        cmocka_unit_test(each_field_has_the_type_of_its_kind),
        cmocka_unit_test(no_value_or_moment_is_marked_as_revealing_nothing),
    };
    return cmocka_run_group_tests(tests, open_workbench, close_workbench);
}
