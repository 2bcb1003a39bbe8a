/* The five kinds of request that are about one column at a time. */
#include "request_run.h"

#include "base/parallel.h"
#include "profile/lengths.h"
#include "profile/tokens.h"
#include "profile/top_k.h"

typedef struct {
    const RequestRun *inquiry;
    TokenRules token_rules;
    Answer **answers; /* by choice */
} Work;

static bool state_statistics(Answer *answer, Row column)
{
    if (!row_has(column, "median"))
        return false;
    answer->min_value = answer_keep(answer, row_text(column, "min_value"));
    answer->max_value = answer_keep(answer, row_text(column, "max_value"));
    answer->mean = row_has(column, "mean") ? row_real(column, "mean") : NAN;
    answer->stddev = row_has(column, "stddev") ? row_real(column, "stddev") : NAN;
    return true;
}

static bool list_lengths(Answer *answer, const Request *request, const EncodedColumn *column)
{
    answer->trims_start = (gint64)request->numbers[REQUEST_TRIM_START];
    answer->trims_end = (gint64)request->numbers[REQUEST_TRIM_END];
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(LengthCount));
    lengths_list_trimmed(lengths, &column->dictionary, answer->trims_start, answer->trims_end);
    for (guint i = 0; i < lengths->len; i++) {
        AnswerItem *item = answer_add_item(answer);
        item->length = (gint64)g_array_index(lengths, LengthCount, i).length;
        item->count = (gint64)g_array_index(lengths, LengthCount, i).count;
    }
    return lengths->len;
}

static bool list_values(Answer *answer, const Request *request, const EncodedColumn *column)
{
    const Dictionary *dictionary = &column->dictionary;
    AUTO_ARRAY guint32 *counts = encoded_column_new_array(column, sizeof *counts);
    for (guint32 code = 1; code < dictionary->size; code++)
        counts[canonical_code(&column->classes, code)] += dictionary_count(dictionary, code);
    double least =
        request->numbers[REQUEST_ALL_VALUES] ? 0 : request->numbers[REQUEST_FREQUENT_FRACTION];
    g_auto(TopK) ranking;
    top_k_init(&ranking, dictionary, (guint)MIN(dictionary->size, G_MAXUINT / 4), 0);
    answer->distinct_count = 0;
    for (guint32 code = 1; code < dictionary->size; code++) {
        answer->distinct_count += counts[code] > 0;
        if ((double)counts[code] / (double)answer->row_count > least)
            top_k_offer(&ranking, (Candidate){candidate_by_spelling(dictionary, code).order, code,
                                              counts[code]});
    }
    top_k_settle(&ranking);
    g_auto(ValueScratch) room = {0};
    for (guint i = 0; i < ranking.kept->len; i++) {
        Candidate value = g_array_index(ranking.kept, Candidate, i);
        AnswerItem *item = answer_add_item(answer);
        item->value = answer_keep(answer, encoded_column_listed(column, value.code, &room));
        item->count = value.count;
    }
    return true;
}

static bool list_patterns(Answer *answer, const TokenRules *rules, const EncodedColumn *column)
{
    g_autoptr(Profile) found = profile_new(1, column->dictionary.entries.budget);
    GArray *patterns = found->columns->patterns;
    guint64 rows = tokens_list_patterns(patterns, &column->dictionary, rules);
    for (guint i = 0; i < patterns->len; i++) {
        const Pattern *pattern = &g_array_index(patterns, Pattern, i);
        gint64 percent = llround(100 * (double)pattern->count / (double)rows);
        if (!percent && !pattern->example) /* a catch-all that would tell nothing */
            continue;
        AnswerItem *item = answer_add_item(answer);
        item->value = answer_keep(answer, text_of(pattern->regex));
        item->count = (gint64)pattern->count;
        item->percent = percent;
    }
    return rows;
}

/* Returns whether the column has such a profile. */
static bool fill(Answer *answer, const Work *work, guint column)
{
    const RequestTable *subject = work->inquiry->subjects[0];
    const EncodedColumn *encoded = subject->loaded->encoded_columns[column];
    switch (answer->kind) {
    case PROFILE_NULLS:
        answer->null_count = (gint64)row_count((Row){subject->columns, column}, "null_count");
        return true;
    case PROFILE_STATISTICS:
        return state_statistics(answer, (Row){subject->columns, column});
    case PROFILE_LENGTHS:
        return list_lengths(answer, work->inquiry->request, encoded);
    case PROFILE_VALUES:
        return list_values(answer, work->inquiry->request, encoded);
    default:
        return list_patterns(answer, &work->token_rules, encoded);
    }
}

static void answer_column(void *context, gsize number)
{
    const Work *work = context;
    const guint *column = &request_run_choices(work->inquiry, 0, 0)->columns[number];
    g_autofree ColumnList *alone = column_list_new(column, 1);
    g_autoptr(Answer) answer = request_run_begin_answer(work->inquiry, alone, NULL);
    if (session_pulse(work->inquiry->subjects[0]->loaded->session) && fill(answer, work, *column))
        work->answers[number] = g_steal_pointer(&answer);
}

static bool read_tags(Glossary *glossary, const RequestRun *inquiry, GError **error)
{
    const LoadedTable *loaded = inquiry->subjects[1]->loaded;
    const EncodedColumn *tags =
        loaded->encoded_columns[*request_run_choices(inquiry, 1, 0)->columns];
    const EncodedColumn *terms =
        loaded->encoded_columns[*request_run_choices(inquiry, 1, 1)->columns];
    g_auto(ValueScratch) tag_room = {0};
    RawText term_room = {""};
    for (gsize row = 0; row < loaded->snapshot->row_count; row++) {
        Text tag = encoded_column_at(tags, row, &tag_room);
        guint32 term = codes_get(&terms->codes, row);
        if (tag.bytes && term != NULL_CODE &&
            !glossary_add(glossary, text_trim(tag),
                          text_trim(dictionary_text(&terms->dictionary, term, &term_room))))
            return fail(error, "%s has more than %s tags, which is the limit.",
                        loaded->snapshot->dataset, COUNT_TEXT(MAX_TAGS));
    }
    return true;
}

bool answer_columns(const RequestRun *inquiry, GError **error)
{
    const Request *request = inquiry->request;
    bool ignores_case = !request->numbers[REQUEST_CASE];
    g_autoptr(Glossary) glossary = glossary_new(ignores_case);
    if (inquiry->choices[1]->len && !read_tags(glossary, inquiry, error))
        return false;
    bool has_tokens = request->kind == PROFILE_PATTERNS;
    g_autofree char *delimiters =
        has_tokens ? request_characters(request, REQUEST_DELIMITERS) : NULL;
    g_autofree char *symbols = has_tokens ? request_characters(request, REQUEST_SYMBOLS) : NULL;
    guint count = request_run_choices(inquiry, 0, 0)->count;
    g_autofree Answer **answers = g_new0(Answer *, count);
    Work work = {inquiry,
                 {(guint)request->numbers[REQUEST_MAX_PATTERNS],
                  (guint)request->numbers[REQUEST_COVERAGE], ignores_case, delimiters, symbols,
                  glossary},
                 answers};
    parallel_for(inquiry->subjects[0]->loaded->session->threads, count, answer_column, &work);
    for (guint i = 0; i < count; i++)
        request_run_store(inquiry, answers[i]);
    return session_check(inquiry->subjects[0]->loaded->session, error);
}
