/* The memory limit, and what lies in files past it. */
#include "unit.h"

#include "base/os.h"
#include "base/parallel.h"
#include "profile/dictionary_builder.h"

#include <stdio.h>

static void count_at_random(DictionaryBuilder *builder, int variety, int digits, bool ascends)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(5);
    for (int row = 0; row < 40000; row++) {
        char text[2 * CELL_PADDING];
        /* Near-unique at first, whatever comes later. */
        int value =
            ascends || row < 3000 ? row * variety / 40000 : g_rand_int_range(rng, 0, variety);
        Cell cell = {text, (guint32)g_snprintf(text, CELL_PADDING, "%0*d", digits, value), false};
        dictionary_builder_add(builder, value % 97 ? &cell : &(Cell){0}, 1);
    }
    dictionary_builder_complete(builder);
}

TEST(runs_merge_into_the_dictionary_and_codes_of_unlimited_memory)
{
    static const int varieties[] = {5, 300, 39000, 50000};
    for (gsize i = 0; i < G_N_ELEMENTS(varieties) * 4; i++) {
        Budget budgets[] = {{.limit = G_MAXSIZE}, {.limit = 100 << 10}};
        DictionaryBuilder builders[2];
        for (int side = 0; side < 2; side++) {
            dictionary_builder_init(&builders[side], &budgets[side], 1);
            count_at_random(&builders[side], varieties[i / 4], i & 1 ? 30 : 1, i & 2);
        }
        const Dictionary *whole = &builders[0].dictionary;
        const Dictionary *merged = &builders[1].dictionary;
        assert_int_equal(merged->arena.storage, BUFFER_IN_FILE);
        assert_int_equal(merged->size, whole->size);
        for (gsize code = 0; code < whole->size; code++) {
            assert_int_equal(dictionary_count(merged, code), dictionary_count(whole, code));
            assert_true(text_equal(DICTIONARY_TEXT(merged, code), DICTIONARY_TEXT(whole, code)));
        }
        for (gsize row = 0; row < builders[0].row_count; row++)
            assert_int_equal(codes_get(&builders[1].codes, row),
                             codes_get(&builders[0].codes, row));
        dictionary_builder_clear(&builders[0]);
        dictionary_builder_clear(&builders[1]);
        assert_int_equal(budgets[1].used + budgets[1].in_files, 0);
    }
}

/* The buffer is far larger than the limit, so its pages are released between the passes. */
TEST(a_buffer_in_a_file_keeps_its_contents_through_trimming_and_growth)
{
    enum {
        SIZE = 48 << 20,
        STRIDE = 40009
    };
    Budget budget = {.limit = 0};
    g_auto(Buffer) buffer = {.budget = &budget};
    guint8 *bytes = buffer_reserve(&buffer, SIZE);
    for (gsize at = 0; at < SIZE; at += STRIDE) {
        bytes[at] = (guint8)(at % 251 + 1);
        budget_trim(&budget);
    }
    bytes = buffer_reserve(&buffer, SIZE + 1);
    assert_int_equal(buffer.storage, BUFFER_IN_FILE);
    for (gsize at = 0; at < buffer.size; at += STRIDE)
        assert_int_equal(bytes[at], at < SIZE ? at % 251 + 1 : 0);
}

TEST(a_failed_spill_stops_the_step_and_leaves_the_budget_usable)
{
    CancelToken cancel = {0};
    Budget budget = {.limit = 100 << 10, .temp_folder = "/nowhere", .cancel = &cancel};
    DictionaryBuilder builder;
    for (int step = 0; step < 2; step++) {
        dictionary_builder_init(&builder, &budget, 1);
        count_at_random(&builder, 50000, 30, false);
        assert_int_equal(cancel_is_requested(&cancel), step == 0);
        assert_int_equal(builder.codes.count, builder.row_count);
        dictionary_builder_clear(&builder);
        assert_int_equal(budget.used + budget.in_files, 0);
        cancel_end_step(&cancel);
        budget.temp_folder = NULL;
    }
}

/* Each access is to another part of the file, and no work is done in between. */
TEST(thrashing_raises_the_limit)
{
    enum {
        SIZE = 64 << 20,
        STRIDE = 64 << 10,
        MAX_PASSES = 1000,
    };
    Budget budget = {.limit = 1 << 20};
    g_auto(Buffer) buffer = {.budget = &budget};
    const volatile char *bytes = buffer_reserve(&buffer, SIZE);
    for (int pass = 0; pass < MAX_PASSES && !budget.raised_limit; pass++)
        FOR_EACH_INDEX (i, 0, SIZE / STRIDE, &budget)
            (void)bytes[i * STRIDE];
    assert_true(budget.raised_limit > budget.limit);
}

static void take_most(void *buffers, gsize number)
{
    Buffer *buffer = (Buffer *)buffers + number;
    buffer_reserve_all(buffer, budget_for_buffers(buffer->budget) / 3 * 2);
}

TEST(of_threads_that_want_the_same_memory_one_gets_it)
{
    enum {
        RIVALS = 4
    };
    Budget budget = {.limit = 4 << 20};
    for (int round = 0; round < 100; round++) {
        Buffer buffers[RIVALS];
        for (int i = 0; i < RIVALS; i++)
            buffers[i] = (Buffer){.budget = &budget};
        parallel_for(RIVALS, RIVALS, take_most, buffers);
        int in_memory = 0;
        for (int i = 0; i < RIVALS; i++) {
            in_memory += buffers[i].storage != BUFFER_IN_FILE;
            buffer_clear(&buffers[i]);
        }
        assert_int_equal(in_memory, 1);
        assert_int_equal(budget.used + budget.in_files, 0);
    }
}

static gsize memory_size_under(const char *groups, const char *file, const char *limit)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    const char *files[][2] = {{"proc/self/cgroup", groups}, {file, limit}};
    char *paths[2];
    for (int i = 0; i < 2; i++) {
        paths[i] = g_build_filename(root, files[i][0], NULL);
        g_autofree char *folder = g_path_get_dirname(paths[i]);
        g_mkdir_with_parents(folder, 0700);
        assert_true(g_file_set_contents_full(paths[i], files[i][1], -1, 0, 0600, NULL));
    }
    gsize found = os_memory_size(root);
    for (int i = 0; i < 2; i++) {
        while (g_str_has_prefix(paths[i], root) && remove(paths[i]) == 0)
            *strrchr(paths[i], '/') = 0;
        g_free(paths[i]);
    }
    return found;
}

TEST(the_tightest_control_group_limits_the_memory_size)
{
    gsize unlimited = os_memory_size("/nowhere");
    assert_true(unlimited > 8000);
    assert_int_equal(memory_size_under("0::/a/b\n", "sys/fs/cgroup/a/memory.max", "8000\n"), 8000);
    assert_int_equal(memory_size_under("0::/\n", "sys/fs/cgroup/memory.max", "max\n"), unlimited);
    assert_int_equal(memory_size_under("0::/a\n", "sys/fs/cgroup/b/memory.max", "8000\n"),
                     unlimited);
    assert_int_equal(memory_size_under("5:cpu:/\n4:memory:/docker/1\n",
                                       "sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n"),
                     6000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_merge_into_the_dictionary_and_codes_of_unlimited_memory),
        cmocka_unit_test(a_buffer_in_a_file_keeps_its_contents_through_trimming_and_growth),
        cmocka_unit_test(a_failed_spill_stops_the_step_and_leaves_the_budget_usable),
        cmocka_unit_test(thrashing_raises_the_limit),
        cmocka_unit_test(of_threads_that_want_the_same_memory_one_gets_it),
        cmocka_unit_test(the_tightest_control_group_limits_the_memory_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
