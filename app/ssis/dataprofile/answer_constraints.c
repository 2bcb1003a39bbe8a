/* Requests for keys and dependencies. The named columns are in every candidate, and the wildcards
 * add one more column at each level. A candidate that passes is not extended for its dependent.
 * Unlike discover, this reports the trivial ones too, as SSIS does. */
#include "request_run.h"

#include "base/parallel.h"
#include "discover/violations.h"

enum {
    BATCH_SIZE = 64 /* candidates whose answers are held at once */
};

typedef struct {
    ColumnList *columns; /* the named ones, and then the others in ascending order */
    bool *settled;       /* by target, whether it or a part of it has passed */
    Answer **answers;    /* by target; NULL where it is not reported */
} Trial;

typedef struct {
    const RequestRun *inquiry;
    CodedTable table;
    Trailhead head;
    const ColumnList *dependents; /* NULL for keys, which have one target */
    guint target_count;
    guint named_count;
    const ColumnList *wild; /* what a wildcard may be, less the named columns */
    guint32 allowance;
    bool prunes;
    /* Each Trial's `settled`, by the bytes of its columns: for the last level, and for this one
     * unless it is the top. */
    GHashTable *was_settled;
    GHashTable *is_settled;
    GArray *batch; /* of Trial */
} Climb;

static GBytes *key_without(const ColumnList *columns, guint left_out)
{
    GByteArray *key = g_byte_array_new();
    for (guint i = 0; i < columns->count; i++)
        if (i != left_out)
            g_byte_array_append(key, (const guint8 *)&columns->columns[i], sizeof(guint));
    return g_byte_array_free_to_bytes(key);
}

static bool *inherit_settled(const Climb *climb, const ColumnList *columns)
{
    bool *settled = g_new0(bool, climb->target_count);
    for (guint i = climb->named_count; i < columns->count; i++) {
        g_autoptr(GBytes) key = key_without(columns, i);
        const bool *of_part = g_hash_table_lookup(climb->was_settled, key);
        for (guint target = 0; of_part && target < climb->target_count; target++)
            settled[target] |= of_part[target];
    }
    return settled;
}

static Answer *try_target(const Climb *climb, const ColumnList *columns, guint target, Trail *trail,
                          GroupCounter *census)
{
    g_autofree ColumnList *other =
        climb->dependents ? column_list_new(&climb->dependents->columns[target], 1) : NULL;
    const Codes *dependent = other ? &climb->table.columns[*other->columns] : NULL;
    Breach breach;
    if (!breach_measure(&breach, trail, census, dependent, climb->allowance))
        return NULL;
    guint most = (guint)climb->inquiry->request->numbers[REQUEST_MAX_VIOLATIONS];
    g_autoptr(GArray) violations =
        breach.rows && most ? breach_list_groups(trail, census, dependent, most) : NULL;
    return request_run_answer_violations(climb->inquiry, columns, other, breach.rows,
                                         climb->table.row_count, violations);
}

static void run_trial(void *context, gsize number)
{
    const Climb *climb = context;
    Trial *trial = &g_array_index(climb->batch, Trial, number);
    const Session *session = climb->inquiry->subjects[0]->loaded->session;
    g_autoptr(Trail) trail = trail_new(&climb->table, &climb->head);
    g_auto(GroupCounter) census = group_counter_new(session->budget);
    trail_follow_quickest(trail, trial->columns->columns, trial->columns->count);
    for (guint target = 0; target < climb->target_count && session_pulse(session); target++)
        if (!trial->settled[target] &&
            !(climb->dependents &&
              column_list_has(trial->columns, climb->dependents->columns[target])))
            trial->answers[target] = try_target(climb, trial->columns, target, trail, &census);
}

static void run_batch(Climb *climb)
{
    parallel_for(climb->inquiry->subjects[0]->loaded->session->threads, climb->batch->len,
                 run_trial, climb);
    for (guint i = 0; i < climb->batch->len; i++) {
        Trial trial = g_array_index(climb->batch, Trial, i);
        for (guint target = 0; target < climb->target_count; target++) {
            trial.settled[target] |= climb->prunes && trial.answers[target];
            request_run_store(climb->inquiry, trial.answers[target]);
        }
        if (climb->is_settled)
            g_hash_table_insert(climb->is_settled, key_without(trial.columns, G_MAXUINT),
                                trial.settled);
        else
            g_free(trial.settled);
        g_free(trial.answers);
        g_free(trial.columns);
    }
    g_array_set_size(climb->batch, 0);
}

/* Tries `columns` with each choice of so many more, from the wild column `first` on. */
static void try_extensions(Climb *climb, ColumnList *columns, guint first, guint more)
{
    if (!more) {
        Trial trial = {column_list_new(columns->columns, columns->count),
                       inherit_settled(climb, columns), g_new0(Answer *, climb->target_count)};
        if (g_array_append_val(climb->batch, trial)->len == BATCH_SIZE)
            run_batch(climb);
        return;
    }
    for (guint i = first; i + more <= climb->wild->count &&
                          !session_is_cancelled(climb->inquiry->subjects[0]->loaded->session);
         i++) {
        columns->columns[columns->count++] = climb->wild->columns[i];
        try_extensions(climb, columns, i + 1, more - 1);
        columns->count--;
    }
}

static GHashTable *settled_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 g_free);
}

static void climb_levels(Climb *climb, ColumnList *named, guint wild_count)
{
    climb->was_settled = settled_new();
    for (guint level = !named->count; level <= wild_count; level++) {
        climb->is_settled = level < wild_count ? settled_new() : NULL;
        try_extensions(climb, named, 0, level);
        run_batch(climb);
        g_hash_table_unref(climb->was_settled);
        climb->was_settled = climb->is_settled;
    }
}

static double count_candidates(guint columns, guint wild_count)
{
    double total = 1;
    double of_level = 1;
    for (guint level = 1; level <= MIN(wild_count, columns); level++)
        total += of_level *= (double)(columns - level + 1) / level;
    return total;
}

bool answer_constraints(const RequestRun *inquiry, GError **error)
{
    const Request *request = inquiry->request;
    const LoadedTable *loaded = inquiry->subjects[0]->loaded;
    guint place_count = inquiry->choices[0]->len;
    g_autofree ColumnList *named = column_list_with_capacity(place_count);
    const ColumnList *covered = NULL;
    for (guint i = 0; i < place_count; i++)
        if (request_run_is_wild(inquiry, 0, i))
            covered = request_run_choices(inquiry, 0, i);
        else
            named->columns[named->count++] = *request_run_choices(inquiry, 0, i)->columns;
    g_autofree ColumnList *wild = column_list_with_capacity(loaded->column_count);
    for (guint i = 0; covered && i < covered->count; i++)
        if (!column_list_has(named, covered->columns[i]))
            wild->columns[wild->count++] = covered->columns[i];

    bool is_key = request->kind == PROFILE_KEY;
    const ColumnList *dependents = is_key ? NULL : request_run_choices(inquiry, 1, 0);
    guint target_count = is_key ? 1 : dependents->count;
    if (!request_run_check_size(
            count_candidates(wild->count, place_count - named->count) * target_count, error))
        return false;
    g_autofree Codes *columns = table_codes(loaded);
    Threshold threshold = request_threshold(
        request, REQUEST_SETTING, is_key ? REQUEST_KEY_STRENGTH : REQUEST_DEPENDENCY_STRENGTH);
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(Trial));
    Climb climb = {inquiry,
                   {columns, loaded->column_count, loaded->snapshot->row_count},
                   .dependents = dependents,
                   .target_count = target_count,
                   .named_count = named->count,
                   .wild = wild,
                   .allowance =
                       (guint32)threshold_allowance(threshold, loaded->snapshot->row_count),
                   .prunes = threshold.setting != THRESHOLD_NONE,
                   .batch = batch};
    trailhead_init(&climb.head, loaded->snapshot->row_count, loaded->session->budget);
    climb_levels(&climb, named, place_count - named->count);
    trailhead_clear(&climb.head);
    return session_check(inquiry->subjects[0]->loaded->session, error);
}
