#include "divergence.h"

enum {
    LAST = PERCENTILE_COUNT - 1,
    MIN_FOR_A_CELL = 10, /* rarer items are counted together */
};

static double log_ratio(double observed, double expected)
{
    return observed > 0 ? observed * log(observed / expected) : 0;
}

/* One cell's part of half the G statistic. */
static double cell_surprise(double a, double a_total, double b, double b_total)
{
    double pooled = (a + b) / (a_total + b_total);
    return log_ratio(a, pooled * a_total) + log_ratio(b, pooled * b_total);
}

double surprise_of_shares(double a, double a_total, double b, double b_total)
{
    if (!(a_total > 0 && b_total > 0))
        return 0;
    return cell_surprise(a, a_total, b, b_total) +
           cell_surprise(a_total - a, a_total, b_total - b, b_total);
}

/* An item with its counts on both sides. */
typedef struct {
    const char *text;
    double counts[2];
} Pair;

static int compare_pairs(const void *first, const void *second, void *context)
{
    const Mix *sides = context;
    const Pair *a = first;
    const Pair *b = second;
    double lead = (b->counts[0] - a->counts[0]) / sides[0].total +
                  (b->counts[1] - a->counts[1]) / sides[1].total;
    return (lead > 0) - (lead < 0);
}

/* The commonest first. */
static GArray *pair_items(const Mix sides[2])
{
    GArray *pairs = g_array_new(false, false, sizeof(Pair));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = 0; side < 2; side++)
        for (guint i = 0; i < sides[side].items->len; i++) {
            Item item = g_array_index(sides[side].items, Item, i);
            guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, item.text));
            if (!place) {
                place = g_array_append_vals(pairs, &(Pair){item.text, {0}}, 1)->len;
                g_hash_table_insert(places, item.text, GUINT_TO_POINTER(place));
            }
            g_array_index(pairs, Pair, place - 1).counts[side] += item.count;
        }
    g_array_sort_with_data(pairs, compare_pairs, (void *)sides);
    return pairs;
}

/* The rows that foretell strangers. Where every row is there twice, so are the rarest items. */
static double count_rare_rows(const Mix *mix)
{
    double rows[3] = {mix->once};
    for (guint i = 0; i < mix->items->len && !mix->max_unlisted && !mix->once; i++) {
        double count = g_array_index(mix->items, Item, i).count;
        if (count >= 1 && count <= G_N_ELEMENTS(rows))
            rows[(int)count - 1] += count;
    }
    return rows[0] ? rows[0] : (rows[1] ? rows[1] : rows[2]);
}

/* By Good and Turing, a sample's rows of items seen once foretell the next one's of items never
 * seen. Strangers surprise either as a crowd, whose rows come in clumps of one item and so tell
 * less than their number, or by the commonest alone, which had as many chances as there are items.
 */
static Strangers find_strangers(const GArray *pairs, const Mix sides[2], int side)
{
    const Mix *ours = &sides[side];
    const Mix *theirs = &sides[!side];
    Strangers strangers = {0};
    double rows = 0;
    double squares = 0;
    double expected = 0;
    double rarest = theirs->max_unlisted ? 0 : INFINITY;
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        if (pair.counts[!side]) {
            rarest = MIN(rarest, pair.counts[!side]);
        } else if (pair.counts[side] / ours->total > 2 * theirs->max_unlisted / theirs->total) {
            if (strangers.count < G_N_ELEMENTS(strangers.commonest))
                strangers.commonest[strangers.count] = (Item){(char *)pair.text, pair.counts[side]};
            strangers.count++;
            rows += pair.counts[side];
            squares += pair.counts[side] * pair.counts[side];
            expected += theirs->max_unlisted;
        }
    }
    if (!strangers.count)
        return strangers;
    expected = MAX(expected, count_rare_rows(theirs));
    strangers.share = rows / ours->total;
    strangers.is_among_common = rarest / theirs->total > strangers.share;
    double most = strangers.commonest->count;
    double of_crowd =
        strangers.share > expected / theirs->total
            ? surprise_of_shares(expected, theirs->total, rows, ours->total) * rows / squares
            : 0;
    double of_one = surprise_of_shares(theirs->max_unlisted, theirs->total, most, ours->total) -
                    (strangers.is_among_common ? 0 : log(pairs->len));
    strangers.surprise = MAX(of_crowd, of_one);
    strangers.excess =
        MAX(strangers.share - expected / theirs->total,
            of_one > of_crowd ? most / ours->total - theirs->max_unlisted / theirs->total : 0);
    return strangers;
}

/* Where a count is not known exactly, it is taken to be as close to the other side's as it can be.
 */
static void close_gap(Pair *pair, const Mix sides[2])
{
    for (int side = 0; side < 2; side++) {
        double even = pair->counts[!side] / sides[!side].total * sides[side].total;
        double room = pair->counts[side] ? sides[side].max_missed : sides[side].max_unlisted;
        pair->counts[side] = CLAMP(even, pair->counts[side], pair->counts[side] + room);
    }
}

static void measure_distance(Contrast *contrast, const GArray *pairs, const Mix sides[2])
{
    double totals[2] = {sides[0].total, sides[1].total};
    Pair rest = {NULL, {totals[0], totals[1]}};
    double divergence = 0;
    double half_g = 0;
    double freedom = -1;
    double widest = 0;
    for (guint i = 0; i <= pairs->len; i++) {
        Pair pair = i < pairs->len ? g_array_index(pairs, Pair, i) : rest;
        if (pair.text)
            close_gap(&pair, sides);
        double counts[2] = {MAX(pair.counts[0], 0), MAX(pair.counts[1], 0)};
        if (counts[0] + counts[1] < (pair.text ? MIN_FOR_A_CELL : 1))
            continue;
        double shares[2] = {counts[0] / totals[0], counts[1] / totals[1]};
        divergence += cell_surprise(shares[0], 1, shares[1], 1) / 2;
        half_g += cell_surprise(counts[0], totals[0], counts[1], totals[1]);
        freedom++;
        rest.counts[0] -= counts[0];
        rest.counts[1] -= counts[1];
        if (pair.text && fabs(shares[1] - shares[0]) > widest) {
            widest = fabs(shares[1] - shares[0]);
            *contrast =
                (Contrast){.mover = pair.text, .mover_before = shares[0], .mover_after = shares[1]};
        }
    }
    double from_noise = freedom * (1 / totals[0] + 1 / totals[1]) / 8;
    contrast->distance = sqrt(MAX(0, divergence - from_noise));
    if (freedom > 0 && 2 * half_g > freedom)
        contrast->surprise = half_g - freedom / 2 * (1 + log(2 * half_g / freedom));
}

Contrast contrast_mixes(Mix before, Mix after)
{
    Contrast contrast = {0};
    if (!(before.total > 0 && after.total > 0))
        return contrast;
    const Mix sides[2] = {before, after};
    g_autoptr(GArray) pairs = pair_items(sides);
    measure_distance(&contrast, pairs, sides);
    contrast.came = find_strangers(pairs, sides, 1);
    contrast.went = find_strangers(pairs, sides, 0);
    ChangeChart *chart = &contrast.chart;
    for (; chart->count < MIN(pairs->len, CHART_BARS); chart->count++) {
        chart->before[chart->count] =
            g_array_index(pairs, Pair, chart->count).counts[0] / before.total;
        chart->after[chart->count] =
            g_array_index(pairs, Pair, chart->count).counts[1] / after.total;
    }
    return contrast;
}

void count_case_variants(Mix before, Mix after, double counts[2])
{
    g_autoptr(GArray) pairs = pair_items((const Mix[]){before, after});
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    counts[0] = counts[1] = 0;
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        if (!g_hash_table_add(seen, g_utf8_casefold(pair.text, -1))) {
            counts[0] += pair.counts[0];
            counts[1] += pair.counts[1];
        }
    }
}

/* How many percentiles are not above the value. */
static int rank_among(const double *percentiles, double value)
{
    int rank = 0;
    while (rank <= LAST && percentiles[rank] <= value)
        rank++;
    return rank;
}

/* The least that Kolmogorov and Smirnov's statistic can be, given only percentiles. */
static double min_gap(const double *a, const double *b)
{
    int gap = 0;
    for (int i = 0; i <= LAST; i++)
        gap = MAX(gap, MAX(i - rank_among(b, a[i]), i - rank_among(a, b[i])));
    return (double)gap / LAST;
}

/* The same for the area between the two quantile curves. */
static double min_area(const double *a, const double *b)
{
    double area = 0;
    for (int i = 0; i < LAST; i++)
        area += MAX(0, MAX(a[i] - b[i + 1], b[i] - a[i + 1]));
    return area / LAST;
}

/* One wild value would blow up the true deviation, and hide every change behind it. */
static double steady_deviation(const ColumnPortrait *column)
{
    double squares = 0;
    for (int i = 1; i < LAST; i++)
        squares += pow(column->percentiles[i] - column->percentiles[LAST / 2], 2);
    double inner = sqrt(squares / (LAST - 1));
    return isnan(column->stddev) ? inner
                                 : (inner ? MIN(column->stddev, 2 * inner) : column->stddev);
}

/* Student's test, with the larger of his error and Welch's. */
static double surprise_of_means(const ColumnPortrait *a, double a_rows, const ColumnPortrait *b,
                                double b_rows)
{
    double variances[2] = {a->stddev * a->stddev, b->stddev * b->stddev};
    double error = MAX(variances[0] / a_rows + variances[1] / b_rows,
                       variances[0] / b_rows + variances[1] / a_rows);
    double rows = a_rows + b_rows;
    double surprise = (rows - 2) / 2 * log1p(pow(a->mean - b->mean, 2) / error / rows);
    return isnan(surprise) ? 0 : MIN(surprise, MIN(a_rows, b_rows) * log(4));
}

static void draw(double *bars, const double *percentiles, double low, double high)
{
    for (int i = 1; i < LAST; i++) {
        double place = high > low ? (percentiles[i] - low) / (high - low) * CHART_BARS : 0;
        bars[isfinite(place) ? CLAMP((int)place, 0, CHART_BARS - 1) : 0] += 1.0 / (LAST - 1);
    }
}

Shift shift_between(const ColumnPortrait *before, const ColumnPortrait *after)
{
    const double *old = before->percentiles;
    const double *new = after->percentiles;
    double rise = isnan(after->mean - before->mean) ? new[LAST / 2] - old[LAST / 2]
                                                    : after->mean - before->mean;
    double area = MAX(min_area(old, new), isnan(after->mean - before->mean) ? 0 : fabs(rise));
    double deviation =
        steady_deviation(before) ? steady_deviation(before) : steady_deviation(after);
    double rows[2] = {column_filled(before) - before->misfits,
                      column_filled(after) - after->misfits};
    double gap = MAX(0, min_gap(old, new) - 1 / MIN(rows[0], rows[1]));
    Shift shift = {
        .distance = copysign(area ? MIN(area / deviation, G_MAXINT) : 0, rise),
        .surprise = MAX(2 * gap * gap / (1 / rows[0] + 1 / rows[1]),
                        surprise_of_means(before, rows[0], after, rows[1])),
        .chart.count = CHART_BARS,
    };
    draw(shift.chart.before, old, MIN(old[1], new[1]), MAX(old[LAST - 1], new[LAST - 1]));
    draw(shift.chart.after, new, MIN(old[1], new[1]), MAX(old[LAST - 1], new[LAST - 1]));
    return shift;
}
