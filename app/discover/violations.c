/* A group keeps one row under a key, and the rows of its commonest dependent under a dependency.
 * The rest are in breach. */
#include "violations.h"

static inline bool is_worse(Violation a, Violation b)
{
    return ((guint64)a.count << 32 | b.row) > ((guint64)b.count << 32 | a.row);
}

static void breach_note(Breach *breach, Violation violation)
{
    if (breach->violation_count < MAX_VIOLATIONS)
        breach->violation_count++;
    else if (!is_worse(violation, breach->violations[MAX_VIOLATIONS - 1]))
        return;
    guint place = breach->violation_count - 1;
    for (; place && is_worse(violation, breach->violations[place - 1]); place--)
        breach->violations[place] = breach->violations[place - 1];
    breach->violations[place] = violation;
}

static void add_repeats(Breach *breach, const Stretch *stretch)
{
    for (guint32 g = 0; g < stretch->group_count; g++) {
        guint32 size = stretch->starts[g + 1] - stretch->starts[g];
        breach->rows += size - 1;
        breach_note(breach, (Violation){.row = stretch->rows[stretch->starts[g]], .count = size});
    }
}

/* Where in a counted group its commonest dependent first occurs. */
static inline guint32 find_usual(const GroupCounter *census, const guint32 *codes, guint32 distinct)
{
    guint32 usual = 0;
    guint32 usual_count = 0;
    for (guint32 i = 0; i < distinct; i++) {
        guint32 count = census->counts[codes[census->firsts[i]]];
        usual = count > usual_count ? census->firsts[i] : usual;
        usual_count = MAX(count, usual_count);
    }
    return usual;
}

static void add_mixed_group(Breach *breach, const GroupCounter *census, const guint32 *rows,
                            const guint32 *codes, guint32 size)
{
    guint32 distinct = group_counter_count(census, codes, size);
    guint32 usual = find_usual(census, codes, distinct);
    guint32 usual_count = census->counts[codes[usual]];
    breach->rows += size - usual_count;
    for (guint32 i = 0; i < distinct; i++) {
        guint32 first = census->firsts[i];
        guint32 *count = &census->counts[codes[first]];
        if (first != usual)
            breach_note(breach, (Violation){rows[first], rows[usual], *count, usual_count, size});
        *count = 0;
    }
}

static void add_disagreements(Breach *breach, const GroupCounter *census, const Stretch *stretch)
{
    const guint32 *codes = census->codes;
    for (guint32 g = 0; g < stretch->group_count; g++) {
        const guint32 *rows = stretch->rows + stretch->starts[g];
        guint32 size = stretch->starts[g + 1] - stretch->starts[g];
        if (size == 2 && codes[0] != codes[1]) { /* nearly every group of a near key */
            breach->rows++;
            breach_note(breach, (Violation){rows[1], rows[0], 1, 1, size});
        } else if (group_counter_is_mixed(codes, size)) {
            add_mixed_group(breach, census, rows, codes, size);
        }
        codes += size;
    }
}

bool breach_measure(Breach *breach, Trail *trail, GroupCounter *census, const Codes *dependent,
                    guint32 allowance)
{
    breach->rows = breach->violation_count = 0;
    Stretch stretch;
    for (guint32 next = 0; breach->rows <= allowance && trail_read(trail, &next, &stretch);) {
        if (dependent) {
            group_counter_gather(census, dependent, &stretch);
            add_disagreements(breach, census, &stretch);
        } else {
            add_repeats(breach, &stretch);
        }
    }
    return breach->rows <= allowance;
}

Worst worst_new(guint most)
{
    return (Worst){g_array_new(false, false, sizeof(Violation)), most, .bar.row = G_MAXUINT32};
}

static int compare_violations(const void *a, const void *b)
{
    return is_worse(*(const Violation *)b, *(const Violation *)a) -
           is_worse(*(const Violation *)a, *(const Violation *)b);
}

GArray *worst_settle(Worst *worst)
{
    g_array_sort(worst->kept, compare_violations);
    if (worst->kept->len > worst->most) {
        worst->bar = g_array_index(worst->kept, Violation, worst->most);
        g_array_set_size(worst->kept, worst->most);
    }
    return worst->kept;
}

void worst_offer(Worst *worst, Violation violation)
{
    if (is_worse(violation, worst->bar) &&
        g_array_append_val(worst->kept, violation)->len / 2 > worst->most)
        worst_settle(worst);
}

static Violation weigh_group(const GroupCounter *census, const guint32 *rows, const guint32 *codes,
                             guint32 size)
{
    guint32 distinct = group_counter_count(census, codes, size);
    guint32 usual = find_usual(census, codes, distinct);
    guint32 usual_count = census->counts[codes[usual]];
    for (guint32 i = 0; i < distinct; i++)
        census->counts[codes[census->firsts[i]]] = 0;
    return (Violation){rows[0], rows[usual], size - usual_count, usual_count, size};
}

GArray *breach_list_groups(Trail *trail, GroupCounter *census, const Codes *dependent, guint most)
{
    Worst worst = worst_new(most);
    Stretch stretch;
    for (guint32 next = 0; trail_read(trail, &next, &stretch);) {
        if (dependent)
            group_counter_gather(census, dependent, &stretch);
        for (guint32 g = 0; g < stretch.group_count; g++) {
            const guint32 *rows = stretch.rows + stretch.starts[g];
            guint32 size = stretch.starts[g + 1] - stretch.starts[g];
            const guint32 *codes =
                dependent ? census->codes + (stretch.starts[g] - stretch.starts[0]) : NULL;
            if (!codes)
                worst_offer(&worst, (Violation){.row = rows[0], .count = size});
            else if (group_counter_is_mixed(codes, size))
                worst_offer(&worst, weigh_group(census, rows, codes, size));
        }
    }
    return worst_settle(&worst);
}
