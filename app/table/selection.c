#include "selection.h"

#include "profile/statistics.h"
#include "value_test.h"
#include "values/abridge.h"

static Dictionary **dictionaries_of(const Frame *frame, const ColumnList *columns)
{
    Dictionary **dictionaries = g_new(Dictionary *, columns->count + 1);
    for (guint i = 0; i < columns->count; i++)
        dictionaries[i] = frame->dictionaries[columns->columns[i]];
    return dictionaries;
}

Groups *frame_groups(const Frame *frame, const ColumnList *columns)
{
    g_autofree Dictionary **dictionaries = dictionaries_of(frame, columns);
    return groups_new(dictionaries, columns->count, frame->snapshot->row_count,
                      frame->session->budget);
}

RowSet *select_filled(const Frame *frame, const ColumnList *columns)
{
    RowSet *filled = row_set_new_full(frame->snapshot->row_count);
    for (guint i = 0; i < columns->count; i++) {
        g_autofree RowSet *nulls = sift_nulls(frame->dictionaries[columns->columns[i]]);
        row_set_apply(filled, SET_ONLY_FIRST, nulls);
    }
    return filled;
}

RowSet *select_orphans(const Frame *frame, const ColumnList *columns, const Frame *parent,
                       const ColumnList *parent_columns, double *coverage)
{
    g_autofree Dictionary **ours = dictionaries_of(frame, columns);
    g_autofree Dictionary **theirs = dictionaries_of(parent, parent_columns);
    Groups *sides[2];
    groups_join(sides, (Dictionary *const *const[]){ours, theirs}, columns->count);
    g_autoptr(Groups) children = sides[0];
    g_autoptr(Groups) parents = sides[1];
    RowSet *orphans = select_filled(frame, columns);
    g_autofree RowSet *parent_rows = select_filled(parent, parent_columns);
    AUTO_BLOCK guint32 *parent_counts = groups_count(parents, parent_rows);
    AUTO_BLOCK guint32 *counts = groups_count(children, orphans);
    gsize keys = 0;
    gsize referred = 0;
    for (gsize group = 0; group < parents->limit; group++) {
        keys += parent_counts[group] > 0;
        referred += parent_counts[group] && counts[group];
    }
    if (coverage)
        *coverage = (double)referred / (double)MAX(keys, 1);
    g_autofree RowSet *matched = groups_select(children, orphans, parent_counts);
    row_set_apply(orphans, SET_ONLY_FIRST, matched);
    return orphans;
}

RowSet *select_repeated(const Groups *groups)
{
    g_autofree RowSet *all = row_set_new_full(groups->row_count);
    g_autofree RowSet *repeats = groups_repeats(groups, all);
    AUTO_BLOCK guint32 *counts = groups_count(groups, repeats);
    return groups_select(groups, all, counts);
}

RowSet *select_dissenters(const Frame *frame, const ColumnList *determinant, guint dependent)
{
    g_autofree Dictionary **both = dictionaries_of(frame, determinant);
    both[determinant->count] = frame->dictionaries[dependent];
    g_autoptr(Groups) groups = frame_groups(frame, determinant);
    g_autoptr(Groups) parts =
        groups_new(both, determinant->count + 1, groups->row_count, frame->session->budget);
    g_autofree RowSet *all = row_set_new_full(groups->row_count);
    return groups_dissenters(groups, all, parts);
}

/* The rows of the spellings that pass, misfits among them. Takes the test. */
static RowSet *select_spellings(const Frame *frame, guint column, ValueTest *taken, GError **error)
{
    g_autoptr(ValueTest) test = taken;
    const Dictionary *dictionary = frame->dictionaries[column];
    g_autofree RowSet *others =
        test ? value_test_sift(test, dictionary, true, frame->session, error) : NULL;
    if (!others)
        return NULL;
    g_autofree ColumnList *columns = column_list_new(&column, 1);
    RowSet *rows = select_filled(frame, columns);
    row_set_apply(rows, SET_ONLY_FIRST, others);
    return rows;
}

RowSet *select_length(const Frame *frame, guint column, guint64 length)
{
    g_autofree char *bound = g_strdup_printf("%" G_GUINT64_FORMAT, length);
    const Text bounds[] = {text_of(bound), text_of(bound)};
    return select_spellings(frame, column,
                            value_test_new(TEST_LENGTH, TYPE_TEXT, false, bounds, 2, NULL), NULL);
}

RowSet *select_matching(const Frame *frame, guint column, Text regex, GError **error)
{
    return select_spellings(
        frame, column, value_test_new(TEST_MATCHES, TYPE_TEXT, COMPARE_VALUE, &regex, 1, error),
        error);
}

RowSet *select_value(const Frame *frame, guint column, Text value)
{
    const Dictionary *dictionary = frame->dictionaries[column];
    g_autoptr(ValueTest) test = value_test_new(TEST_AMONG, dictionary_type(dictionary),
                                               dictionary->meaning.comparison, &value, 1, NULL);
    AUTO_BLOCK guint8 *is_chosen = dictionary_new_array(dictionary, sizeof *is_chosen);
    g_auto(ValueRoom) room = {0};
    guint32 spelled = NULL_CODE;
    g_autoptr(GString) brief = g_string_new(NULL);
    bool is_listed = false;
    for (guint32 code = 1; code < dictionary->tally.size; code++) {
        Text spelling = tally_text(&dictionary->tally, code, &room.spelling);
        if (text_equal(spelling, value) ||
            (spelling.length > LONGEST_QUOTED &&
             text_equal(text_abridge(dictionary_listed(dictionary, code, &room), brief), value)))
            spelled = code;
        is_chosen[code] = frame->comparison != COMPARE_TEXT &&
                          dictionary_has_value(dictionary, code) &&
                          value_test_try(test, dictionary_value(dictionary, code, &room), NULL);
        is_listed |= is_chosen[code];
    }
    /* A spelling that was read as null stands for itself alone. */
    guint32 class = classes_get(&dictionary->classes, spelled);
    for (guint32 code = 1; !is_listed && spelled && code < dictionary->tally.size; code++)
        is_chosen[code] =
            class ? classes_get(&dictionary->classes, code) == class : code == spelled;
    return sift_codes(dictionary, is_chosen);
}

RowSet *select_outliers(const Frame *frame, guint column)
{
    const Dictionary *dictionary = frame->dictionaries[column];
    g_autoptr(Reading) reading = reading_new(dictionary->reading->attempt, G_MAXUINT64);
    Line line = line_arrange(reading);
    g_free(line.sum);
    AUTO_BLOCK guint8 *is_outlier = dictionary_new_array(dictionary, sizeof *is_outlier);
    Span usual = line.count ? statistics_find_usual(&line) : (Span){0};
    for (gsize i = 0; i < line.count; i++)
        is_outlier[line.points[i].code] = i < usual.start || i >= usual.end;
    return sift_codes(dictionary, is_outlier);
}
