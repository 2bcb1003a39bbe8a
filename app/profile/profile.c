#include "profile.h"

#include <math.h>

const char *const VALUE_FORMAT_NAMES[] = {"", "point", "comma", "dmy", "mdy", "code", NULL};

static void free_string(GString *string)
{
    if (string)
        g_string_free(string, true);
}

static void clear_pattern(void *item)
{
    Pattern *pattern = item;
    g_free(pattern->regex);
    free_string(pattern->example);
}

static void clear_bin(void *item)
{
    Bin *bin = item;
    g_free(bin->low);
    g_free(bin->high);
}

static GArray *list_new(guint item_size, GDestroyNotify clear)
{
    GArray *list = g_array_new(false, false, item_size);
    g_array_set_clear_func(list, clear);
    return list;
}

Statistics *statistics_new(Budget *budget)
{
    Statistics *statistics = g_new(Statistics, 1);
    *statistics = (Statistics){
        .histogram = list_new(sizeof(Bin), clear_bin),
        .lowest.bytes.budget = budget,
        .highest.bytes.budget = budget,
        .mean = NAN,
        .stddev = NAN,
        .stddev_sample = NAN,
        .skewness = NAN,
        .kurtosis = NAN,
    };
    return statistics;
}

static void statistics_free(Statistics *statistics)
{
    for (int i = 0; i < PERCENTILE_COUNT; i++)
        g_free(statistics->percentiles[i]);
    g_array_unref(statistics->histogram);
    buffer_clear(&statistics->lowest.bytes);
    buffer_clear(&statistics->highest.bytes);
    g_free(statistics->sum);
    g_free(statistics);
}

Profile *profile_new(guint column_count, Budget *budget)
{
    Profile *profile = g_new(Profile, 1);
    *profile =
        (Profile){.column_count = column_count, .columns = g_new(ColumnProfile, column_count)};
    for (guint i = 0; i < column_count; i++)
        profile->columns[i] = (ColumnProfile){
            .typing.lookups.bytes.budget = budget,
            .typing.halves.bytes.budget = budget,
            .values.bytes.budget = budget,
            .misfits.bytes.budget = budget,
            .placeholders.bytes.budget = budget,
            .lengths = list_new(sizeof(LengthCount), NULL),
            .patterns = list_new(sizeof(Pattern), clear_pattern),
        };
    return profile;
}

void profile_free(Profile *profile)
{
    for (guint i = 0; i < profile->column_count; i++) {
        ColumnProfile *column = &profile->columns[i];
        buffer_clear(&column->typing.lookups.bytes);
        buffer_clear(&column->typing.halves.bytes);
        g_free(column->notice);
        free_string(column->min_value);
        free_string(column->max_value);
        g_clear_pointer(&column->statistics, statistics_free);
        buffer_clear(&column->values.bytes);
        buffer_clear(&column->misfits.bytes);
        buffer_clear(&column->placeholders.bytes);
        g_array_unref(column->lengths);
        g_array_unref(column->patterns);
    }
    g_free(profile->columns);
    g_free(profile);
}
