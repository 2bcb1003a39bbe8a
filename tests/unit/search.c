/* The search for keys and dependencies, against brute force on seeded random tables. */
#include "discover/search.h"
#include "base/error.h"
#include "unit.h"

enum {
    MAX_TEST_COLUMNS = 140
};

typedef struct {
    CodedTable table;
    Codes columns[MAX_TEST_COLUMNS];
    Budget budget;
} Fixture;

static guint32 pick(GRand *random, gsize limit)
{
    return (guint32)g_rand_int_range(random, 0, (gint32)limit);
}

/* Uniform, skewed, constant, a copy, or a function of two earlier columns, with or without errors.
 */
static void invent_column(guint32 *codes, const CodedTable *table, GRand *random)
{
    guint kind = pick(random, table->column_count ? 8 : 4);
    guint32 variety = 2 + pick(random, pick(random, 2) ? 4 : 2 * table->row_count + 1);
    const Codes *first = &table->columns[pick(random, MAX(table->column_count, 1))];
    const Codes *second = &table->columns[pick(random, MAX(table->column_count, 1))];
    for (gsize row = 0; row < table->row_count; row++) {
        if (kind < 2 || (kind > 5 && pick(random, 30) == 0))
            codes[row] = pick(random, variety);
        else if (kind == 2)
            codes[row] = pick(random, 10) ? 0 : pick(random, variety);
        else if (kind == 3)
            codes[row] = variety % 3 ? (guint32)row / (variety % 4 + 1) : 1;
        else if (kind == 4)
            codes[row] = codes_get(first, row);
        else
            codes[row] = (codes_get(first, row) * 7 + codes_get(second, row)) % variety;
    }
}

static Fixture *fixture_new(GRand *random, guint column_count, gsize row_count)
{
    Fixture *fixture = g_new0(Fixture, 1);
    fixture->table = (CodedTable){fixture->columns, 0, row_count};
    fixture->budget.limit = 1 << 30;
    bool repeats_a_row = row_count && pick(random, 4) == 0;
    g_autofree guint32 *codes = g_new(guint32, row_count + 1);
    for (guint c = 0; c < column_count; c++, fixture->table.column_count++) {
        invent_column(codes, &fixture->table, random);
        if (repeats_a_row)
            codes[row_count - 1] = codes[0];
        gsize limit = pick(random, 20) ? 1 : 70000; /* unused codes, for every width */
        for (gsize row = 0; row < row_count; row++)
            limit = MAX(limit, codes[row] + 1);
        fixture->columns[c] = (Codes){.bytes.budget = &fixture->budget, .width = 1};
        codes_append(&fixture->columns[c], codes, row_count, limit);
    }
    return fixture;
}

static void fixture_free(Fixture *fixture)
{
    for (guint c = 0; c < fixture->table.column_count; c++)
        buffer_clear(&fixture->columns[c].bytes);
    assert_int_equal(fixture->budget.used, 0);
    g_free(fixture);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

/* For each row, the first row that agrees with it in the columns, and in `extra` unless negative.
 */
static guint32 *find_leaders(const CodedTable *table, const guint *columns, guint count, int extra)
{
    guint32 *leaders = g_new0(guint32, table->row_count + 1);
    g_autofree gint64 *keys = g_new(gint64, table->row_count);
    for (guint i = 0; i < count + (extra >= 0); i++) {
        const Codes *column = &table->columns[i < count ? columns[i] : (guint)extra];
        g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
        for (gsize row = 0; row < table->row_count; row++) {
            keys[row] = leaders[row] * (gint64)column->limit + codes_get(column, row);
            const gint64 *first = g_hash_table_lookup(seen, &keys[row]);
            if (!first)
                g_hash_table_add(seen, &keys[row]);
            leaders[row] = first ? (guint32)(first - keys) : (guint32)row;
        }
    }
    return leaders;
}

static int compare_counts(const void *a, const void *b)
{
    return (int)((const Violation *)b)->count - (int)((const Violation *)a)->count;
}

/* Returns the rows that hold, and lists the violations unless that is NULL. */
static guint32 measure(const CodedTable *table, const guint *columns, guint count, int dependent,
                       GArray *violations)
{
    gsize rows = table->row_count;
    g_autofree guint32 *groups = find_leaders(table, columns, count, -1);
    g_autofree guint32 *parts = find_leaders(table, columns, count, dependent);
    g_autofree guint32 *sizes = g_new0(guint32, rows + 1);
    g_autofree guint32 *usual = g_memdup2(groups, sizeof *usual * (rows + 1));
    g_autofree guint32 *group_sizes = g_new0(guint32, rows + 1);
    for (gsize row = 0; row < rows; row++) {
        sizes[parts[row]]++;
        group_sizes[groups[row]]++;
    }
    for (guint32 row = 0; row < rows; row++)
        if (sizes[row] > sizes[usual[groups[row]]])
            usual[groups[row]] = row;
    guint32 holding = 0;
    for (guint32 row = 0; row < rows; row++) {
        guint32 usual_row = usual[groups[row]];
        bool is_key = dependent == NO_DEPENDENT;
        if (row == usual_row)
            holding += is_key ? 1 : sizes[row];
        Violation violation = {row, is_key ? 0 : usual_row, sizes[row],
                               is_key ? 0 : sizes[usual_row],
                               is_key ? 0 : group_sizes[groups[row]]};
        if (violations && (is_key ? sizes[row] > 1 : sizes[row] && row != usual_row))
            g_array_append_val(violations, violation);
    }
    return holding;
}

static void assert_constraint(const Constraint *actual, const CodedTable *table,
                              const guint *columns, guint count, int dependent,
                              guint max_violations)
{
    assert_int_equal(actual->dependent, dependent);
    assert_int_equal(actual->column_count, count);
    for (guint i = 0; i < count; i++)
        assert_int_equal(actual->columns[i], columns[i]);
    g_autoptr(GArray) violations = g_array_new(false, false, sizeof(Violation));
    assert_int_equal(actual->holding_rows, measure(table, columns, count, dependent, violations));
    g_array_sort(violations, compare_counts); /* stable, so equals stay in the order of rows */
    assert_int_equal(actual->violation_count, MIN(violations->len, max_violations));
    assert_memory_equal(constraint_violations(actual), violations->data,
                        sizeof(Violation) * actual->violation_count);
}

/* Goes through every constraint in the promised order, ticking off those that the search found. */
typedef struct {
    const CodedTable *table;
    guint percent;
    const Constraints *found;
    gsize ticked;
    bool is_at_keys;
    guint columns[MAX_TEST_COLUMNS];
} Audit;

/* 2 if it is exact, 1 if it reaches the strength, or else 0. */
static int grade(const Audit *audit, const guint *columns, guint count, int dependent)
{
    if (!audit->table->row_count || (dependent == NO_DEPENDENT && !count))
        return 0;
    gsize holding = measure(audit->table, columns, count, dependent, NULL);
    return (holding == audit->table->row_count) +
           (holding * 100 >= audit->table->row_count * audit->percent);
}

static bool is_found_key(const Audit *audit, guint count)
{
    for (gsize n = 0; n < audit->found->count && audit->found->items[n]->dependent == NO_DEPENDENT;
         n++) {
        const Constraint *key = audit->found->items[n];
        guint same = 0;
        while (same < MIN(count, key->column_count) && key->columns[same] == audit->columns[same])
            same++;
        if (same == count && same == key->column_count)
            return true;
    }
    return false;
}

static void audit_constraint(Audit *audit, guint count, int dependent)
{
    for (guint i = 0; i < count; i++)
        if ((int)audit->columns[i] == dependent)
            return;
    int own_grade = grade(audit, audit->columns, count, dependent);
    for (guint skipped = 0; own_grade && skipped < count; skipped++) {
        guint subset[MAX_TEST_COLUMNS];
        for (guint i = 0; i + 1 < count; i++)
            subset[i] = audit->columns[i + (i >= skipped)];
        if (grade(audit, subset, count - 1, dependent) == own_grade)
            return;
    }
    if (!own_grade)
        return;
    assert_true(audit->ticked < audit->found->count);
    assert_constraint(audit->found->items[audit->ticked++], audit->table, audit->columns, count,
                      dependent,
                      dependent != NO_DEPENDENT && is_found_key(audit, count) ? 0 : MAX_VIOLATIONS);
}

static void audit_sets(Audit *audit, guint chosen, guint count)
{
    guint column_count = audit->table->column_count;
    if (chosen < count) {
        for (guint c = chosen ? audit->columns[chosen - 1] + 1 : 0; c < column_count; c++) {
            audit->columns[chosen] = c;
            audit_sets(audit, chosen + 1, count);
        }
    } else if (audit->is_at_keys) {
        audit_constraint(audit, count, NO_DEPENDENT);
    } else {
        for (guint c = 0; c < column_count; c++)
            audit_constraint(audit, count, (int)c);
    }
}

static void assert_search(Fixture *fixture, SearchSettings settings, guint percent)
{
    settings.strength = percent / 100.0;
    settings.budget = &fixture->budget;
    g_autoptr(Constraints) found = search_run(&fixture->table, &settings, NULL);
    assert_non_null(found);
    Audit audit = {.table = &fixture->table, .percent = percent, .found = found};
    guint largest = MIN(settings.max_columns, fixture->table.column_count);
    audit.is_at_keys = true;
    for (guint count = 0; settings.finds_keys && count <= largest; count++)
        audit_sets(&audit, 0, count);
    audit.is_at_keys = false;
    for (guint count = 0; settings.finds_dependencies && count <= largest; count++)
        audit_sets(&audit, 0, count);
    assert_int_equal(audit.ticked, found->count);
}

static SearchSettings both_kinds(guint max_columns, guint threads)
{
    return (SearchSettings){max_columns, 1, true, true, .threads = threads};
}

TEST(small_tables_agree_with_brute_force)
{
    const guint percents[] = {100, 100, 95, 90, 70, 55, 30, 1};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint round = 0; round < 1000; round++) {
        guint columns = 1 + pick(random, 8);
        g_autoptr(Fixture) fixture = fixture_new(random, columns, round % 41);
        guint max_columns = pick(random, 2) ? G_MAXUINT : pick(random, columns + 1);
        SearchSettings settings = both_kinds(max_columns, round % 2 ? 1 : 3);
        settings.finds_keys = round % 5 != 0;
        settings.finds_dependencies = round % 7 != 0;
        assert_search(fixture, settings, percents[pick(random, G_N_ELEMENTS(percents))]);
    }
}

TEST(long_tables_agree_with_brute_force)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (guint round = 0; round < 12; round++) {
        g_autoptr(Fixture) fixture = fixture_new(random, 6, 2000 + pick(random, 4000));
        assert_search(fixture, both_kinds(round % 2 ? 2 : G_MAXUINT, 3), round % 3 ? 95 : 80);
    }
}

TEST(wide_tables_agree_with_brute_force)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const guint widths[] = {63, 64, 65, 128, MAX_TEST_COLUMNS};
    for (guint i = 0; i < G_N_ELEMENTS(widths); i++) {
        g_autoptr(Fixture) fixture = fixture_new(random, widths[i], 12);
        assert_search(fixture, both_kinds(1, 3), 75);
    }
    g_autoptr(Fixture) fixture = fixture_new(random, 66, 8);
    assert_search(fixture, both_kinds(2, 3), 75);
    SearchSettings keys_only = both_kinds(3, 1);
    keys_only.finds_dependencies = false;
    assert_search(fixture, keys_only, 75);
}

/* Brute force is too slow for deep dependencies of a wide table, but the two exact searches can
 * check each other: a greater max_columns must only add greater results. */
TEST(hitting_sets_agree_with_the_lattice)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Fixture) fixture = fixture_new(random, 70, 30);
    SearchSettings settings = both_kinds(2, 3);
    settings.budget = &fixture->budget;
    g_autoptr(Constraints) shallow = search_run(&fixture->table, &settings, NULL);
    settings.max_columns = 3;
    g_autoptr(Constraints) deep = search_run(&fixture->table, &settings, NULL);
    gsize matched = 0;
    for (gsize i = 0; i < deep->count; i++) {
        const Constraint *constraint = deep->items[i];
        if (constraint->column_count == 3)
            continue;
        assert_true(matched < shallow->count);
        assert_memory_equal(constraint, shallow->items[matched++],
                            offsetof(Constraint, columns) + 2 * constraint->column_count);
    }
    assert_int_equal(matched, shallow->count);
}

static guint pick_columns(guint *columns, guint available, GRand *random)
{
    guint count = 0;
    for (guint c = 0; c < available; c++)
        if (pick(random, 2))
            columns[count++] = c;
    return count;
}

TEST(any_hypothesis_is_measured)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (guint round = 0; round < 300; round++) {
        g_autoptr(Fixture) fixture = fixture_new(random, 5, round % 10 ? round / 3 : round * 20);
        guint columns[5];
        guint count = pick_columns(columns, 5, random);
        int dependent = (int)pick(random, 6) - 1;
        g_autofree Constraint *constraint =
            search_test(&fixture->table, columns, count, dependent, &fixture->budget);
        assert_constraint(constraint, &fixture->table, columns, count, dependent, MAX_VIOLATIONS);
    }
}

TEST(groups_are_numbered_by_first_appearance)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (guint round = 0; round < 300; round++) {
        gsize rows = round % 10 ? round / 3 : round * 20;
        g_autoptr(Fixture) fixture = fixture_new(random, 5, rows);
        guint columns[5];
        guint count = pick_columns(columns, 5, random);
        g_autofree guint32 *leaders = find_leaders(&fixture->table, columns, count, -1);
        EncodedColumn encoded[5];
        EncodedColumn *pointers[5];
        for (guint i = 0; i < 5; i++) {
            encoded[i] = (EncodedColumn){.codes = fixture->table.columns[i]};
            pointers[i] = &encoded[i];
        }
        LoadedTable table = {rows, .encoded_columns = pointers, .budget = &fixture->budget};
        g_autofree ColumnList *picked = column_list_new(columns, count);
        g_autoptr(Groups) groups = groups_by_columns(&table, picked);
        groups_renumber(groups);
        gsize seen = 0;
        for (gsize row = 0; row < rows; row++)
            assert_int_equal(groups_get(groups, row),
                             leaders[row] == row ? seen++ : groups_get(groups, leaders[row]));
        assert_int_equal(groups->limit, seen);
    }
}

/* Under ever larger budgets: refused in the exact search, then in the approximate, then whole. */
TEST(a_search_that_does_not_fit_is_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Fixture) fixture = fixture_new(random, 8, 300);
    SearchSettings settings = both_kinds(G_MAXUINT, 3);
    settings.strength = 0.9;
    settings.budget = &fixture->budget;
    bool was_strength_named[2] = {false, false};
    for (fixture->budget.limit = 16;; fixture->budget.limit *= 2) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Constraints) found = search_run(&fixture->table, &settings, &error);
        if (found)
            break;
        assert_non_null(strstr(error->message, "--max-columns"));
        was_strength_named[strstr(error->message, "--strength 1") != NULL] = true;
    }
    assert_true(was_strength_named[false] && was_strength_named[true]);
    assert_search(fixture, settings, 90);
}

static void interrupt(void *token, ProgressUpdate advance G_GNUC_UNUSED)
{
    cancel_request(token);
}

TEST(an_interrupt_ends_the_search)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autoptr(Fixture) fixture = fixture_new(random, 100, 1000);
    SearchSettings settings = both_kinds(G_MAXUINT, 3);
    settings.strength = 0.9;
    settings.budget = &fixture->budget;
    CancelToken token = {0};
    fixture->budget.cancel = &token;
    settings.progress = &(Progress){interrupt, &token};
    g_autoptr(GError) error = NULL;
    assert_null(search_run(&fixture->table, &settings, &error));
    assert_true(g_error_matches(error, ASSAY_ERROR, ASSAY_ERROR_INTERRUPTED));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_tables_agree_with_brute_force),
        cmocka_unit_test(long_tables_agree_with_brute_force),
        cmocka_unit_test(wide_tables_agree_with_brute_force),
        cmocka_unit_test(hitting_sets_agree_with_the_lattice),
        cmocka_unit_test(any_hypothesis_is_measured),
        cmocka_unit_test(groups_are_numbered_by_first_appearance),
        cmocka_unit_test(a_search_that_does_not_fit_is_refused),
        cmocka_unit_test(an_interrupt_ends_the_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
