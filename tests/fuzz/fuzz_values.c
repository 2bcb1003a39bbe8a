/* Each line of the input is a cell of one column, which is parsed and profiled. The first byte may
 * pin the type. */
#include "drain.h"

#include "profile/profiler.h"

static void ignore_progress(void *context, ProgressUpdate advance)
{
    (void)context, (void)advance;
}

static void check_counts(const ColumnProfile *column, guint64 rows)
{
    guint64 by_pattern = 0;
    guint64 by_bin = 0;
    for (guint i = 0; i < column->patterns->len; i++)
        by_pattern += g_array_index(column->patterns, Pattern, i).count;
    g_assert_cmpuint(by_pattern, ==, rows - profile_count(column->null_count));
    if (!column->percentile_json)
        return;
    for (guint i = 0; i < column->histogram->len; i++)
        by_bin += g_array_index(column->histogram, Bin, i).count;
    g_assert_cmpuint(by_bin, ==,
                     by_pattern - profile_count(column->misfit_count) -
                         profile_count(column->infinite_count));
    g_assert_true(text_equal(profile_percentile(column, 0), text_of_string(column->min_value)));
    g_assert_true(text_equal(profile_percentile(column, 100), text_of_string(column->max_value)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    g_autofree char *padded = memcpy(g_malloc0(size + CELL_PADDING), data + 1, size - 1);
    Text rest = {padded, size - 1};
    if (text_find_invalid(rest) != text_end(rest))
        return 0;
    InferenceHints evidence = {.pinned_type = (data[0] & 15) % TYPE_TEXT,
                               .comparison =
                                   (Comparison[]){COMPARE_VALUE, COMPARE_TEXT, COMPARE_IGNORE_CASE,
                                                  COMPARE_LIKE_A_SERVER}[data[0] / 16 % 4],
                               .is_declared_text = true,
                               .has_placeholders = true};
    ProfilerSettings settings = {1, &(Budget){.limit = G_MAXSIZE}, .finds_lookups = true};
    g_autoptr(Profiler) profiler = profiler_new(1, &evidence, settings);
    while (rest.length) {
        Text line = take_part(&rest, '\n');
        profiler_add(profiler, 0, &(Cell){line.bytes, (guint32)line.length, true}, 1);
        if (!rest.length)
            profiler_adds_up_to(profiler, 0, 0, line);
    }
    g_autoptr(Profile) profile =
        profiler_finish(profiler, &(Progress){ignore_progress, NULL}, NULL);
    check_counts(profile->columns, profile_count(profile->row_count));
    return 0;
}
