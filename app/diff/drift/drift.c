#include "drift.h"

#include "base/name.h"
#include "column_drift.h"
#include "divergence.h"
#include "layout_drift.h"
#include "relation_drift.h"

#define FALSE_ALARMS 0.01 /* for a whole table, by bounds that overstate them about tenfold */

enum {
    TESTS_PER_COLUMN = 8
};

static void compare_row_counts(Judge *judge, const Portrait *before, const Portrait *after)
{
    double rise = after->rows - before->rows;
    if (!rise || isnan(rise) || before->is_sample || after->is_sample)
        return;
    /* Counts are taken to vary as Poisson's do, but none at all and the same rows twice are no
     * chance. */
    bool is_doubled = after->rows == 2 * before->rows && after->duplicates >= before->rows;
    double surprise =
        is_doubled || !after->rows ? INFINITY : rise * rise / (2 * (before->rows + after->rows));
    Change *change = judge_measure(judge, CHANGE_ROW_COUNT, rise / MAX(before->rows, 1), surprise,
                                   change_number(before->rows), change_number(after->rows),
                                   "rows %s from %s to %s%s", rise > 0 ? "rose" : "fell",
                                   WHOLE_TEXT(before->rows), WHOLE_TEXT(after->rows),
                                   is_doubled ? ", as if the load were there twice" : "");
    double most = MAX(before->rows, after->rows);
    change->chart = (ChangeChart){1, {before->rows / most}, {after->rows / most}};
}

static void compare_duplicates(Judge *judge, const Portrait *before, const Portrait *after)
{
    Change *change =
        drift_of_share(judge, CHANGE_DUPLICATE_ROWS, "duplicate rows", before->duplicates,
                       before->rows, after->duplicates, after->rows);
    /* Where rows repeat by chance, their share grows with their count. */
    double growth = after->rows / before->rows;
    if (change && change->after.number >= change->before.number * MIN(growth, 1) &&
        change->after.number <= change->before.number * MAX(growth, 1))
        change->is_significant = change->is_beyond_noise = false;
}

static char *note_key(const Note *note)
{
    g_autofree char *both = g_strjoin("\n", note->name, note->column, NULL);
    return name_key(both);
}

/* Of several findings of one rule on one column, the gravest counts. */
static GHashTable *index_notes(const GArray *notes)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < notes->len; i++) {
        Note *note = &g_array_index(notes, Note, i);
        g_autofree char *key = note_key(note);
        const Note *other = g_hash_table_lookup(index, key);
        if (!other || note->number > other->number)
            g_hash_table_insert(index, g_steal_pointer(&key), note);
    }
    return index;
}

static const Note *find_note(GHashTable *index, const Note *like)
{
    g_autofree char *key = note_key(like);
    return g_hash_table_lookup(index, key);
}

static void compare_metrics(Judge *judge, const Portrait *before, const Portrait *after)
{
    g_autoptr(GHashTable) earlier = index_notes(before->metrics);
    for (guint i = 0; i < after->metrics->len; i++) {
        const Note *new = &g_array_index(after->metrics, Note, i);
        const Note *old = find_note(earlier, new);
        if (!old || !old->text || !new->text || g_str_equal(old->text, new->text))
            continue;
        bool has_numbers = !isnan(old->number + new->number);
        double effect = has_numbers ? (new->number - old->number) /
                                          fabs(old->number ? old->number : new->number)
                                    : 0;
        judge->column = new->column;
        judge_measure(judge, CHANGE_METRIC, isnan(effect) ? 0 : effect, INFINITY,
                      has_numbers ? change_number(old->number) : change_text(old->text),
                      has_numbers ? change_number(new->number) : change_text(new->text),
                      "the metric %s went from %s to %s", new->name, old->text, new->text)
            ->subject = g_strdup(new->name);
    }
}

/* A built-in rule leaves no finding when it passes. Any other was not run, if it left none. */
static void compare_findings(Judge *judge, const Portrait *before, const Portrait *after)
{
    g_autoptr(GHashTable) earlier = index_notes(before->findings);
    g_autoptr(GHashTable) later = index_notes(after->findings);
    for (guint i = 0; i < after->findings->len; i++) {
        const Note *new = &g_array_index(after->findings, Note, i);
        const Note *old = find_note(earlier, new);
        judge->column = new->column;
        if (new->number && !(old && old->number) && find_note(later, new) == new)
            changes_add(judge->changes, CHANGE_FINDING_NEW, judge->column, old && new->number > 1,
                        change_text(old ? "passed" : NULL), change_text(new->text),
                        "new finding of %s: %s", new->name, new->text);
    }
    for (guint i = 0; i < before->findings->len; i++) {
        const Note *old = &g_array_index(before->findings, Note, i);
        const Note *new = find_note(later, old);
        judge->column = old->column;
        if (old->number && (new ? !new->number : old->is_built_in) &&
            find_note(earlier, old) == old)
            changes_add(judge->changes, CHANGE_FINDING_CURED, judge->column, false,
                        change_text(old->text), change_text("passed"), "%s is cured; it was: %s",
                        old->name, old->text);
    }
}

GPtrArray *drift_between(const Portrait *before, const Portrait *after, const DriftLimits *limits,
                         const CancelToken *cancel)
{
    Judge judge = {limits, log(TESTS_PER_COLUMN * (after->columns->len + 1) / FALSE_ALARMS),
                   changes_new(), NULL, cancel};
    compare_row_counts(&judge, before, after);
    compare_duplicates(&judge, before, after);
    drift_of_share(&judge, CHANGE_REJECTED_LINES, "rejected lines", before->rejected,
                   before->rows + before->rejected, after->rejected, after->rows + after->rejected);
    drift_of_columns(&judge, before, after);
    drift_of_relations(&judge, before, after);
    compare_metrics(&judge, before, after);
    if (!before->is_imported && !after->is_imported)
        compare_findings(&judge, before, after);
    changes_sort(judge.changes);
    return judge.changes;
}
