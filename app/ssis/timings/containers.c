/* SSISDB gives paths, and they decide. Elsewhere a container looks much like a long task beside
 * which short ones ran, and to take that task for a container would hide the very answer. So to
 * enclose other runs is not enough. A container does no work of its own. So either
 * its name says what it is and the runs in it fill its time, or the fit is tight: it starts with
 * its first task and ends with its last, every time. */
#include "containers.h"

enum {
    /* A container's first and last tasks are among so many neighbours. */
    MAX_NEIGHBOURS = 256,
};

/* So long may a container wait before its first task and after its last. */
#define MIN_SLACK (5 * TICKS_PER_SECOND)
#define MAX_SLACK TICKS_PER_MINUTE

/* The designer's default names, and the prefixes of the common naming conventions. */
static const char CONTAINER_NAMES[] =
    "(?<!\\pL)((sequenz|schleifen)?container|sequence|for ?each|loop)(?!\\pL)"
    "|^(seqc?|sqc|felc?|flc?|fec)(?!\\pL)";

/* What all the runs of one executable show. */
typedef struct {
    bool is_named; /* like a container */
    bool encloses;
    bool idles;     /* for much of its time, no run in it was going */
    bool fits;      /* tightly around two runs or more */
    bool misfits;   /* it took time, and not for the runs in it */
    bool fits_all;  /* around a whole execution */
    bool lacks_any; /* some run of an execution lay outside it */
} Nesting;

typedef struct {
    const Words *words;
    const GRegex *names;
    GHashTable *nestings; /* by executable */
} Survey;

static void classify(Executable *executable, TaskKind kind, Basis basis)
{
    executable->kind = MAX(executable->kind, kind);
    executable->basis = MAX(executable->basis, basis);
}

static void follow_paths(const Timing *timing)
{
    Words *words = timing->log->words;
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) with_paths = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, timing->executables);
    for (Executable *one; g_hash_table_iter_next(&all, (void **)&one, NULL);) {
        Text path = words_text(words, one->path);
        const char *last = memrchr(path.bytes, '\\', path.length);
        if (last && last > path.bytes)
            g_hash_table_add(parents,
                             GUINT_TO_POINTER(words_add(words, text_between(path.bytes, last))));
        if (last == path.bytes)
            classify(one, TASK_PACKAGE, BASIS_HIERARCHY);
        else if (last)
            g_ptr_array_add(with_paths, one);
    }
    for (guint i = 0; i < with_paths->len; i++) {
        Executable *one = with_paths->pdata[i];
        if (!one->moves_data && g_hash_table_contains(parents, GUINT_TO_POINTER(one->path)))
            classify(one, TASK_CONTAINER, BASIS_HIERARCHY);
    }
}

static bool lies_in(const TaskRun *inner, const TaskRun *outer)
{
    return inner->start != NO_TIME && inner->total != outer->total &&
           inner->opened > outer->opened &&
           (!outer->closed || (inner->closed && inner->closed < outer->closed));
}

static int compare_closings(const void *a, const void *b)
{
    guint first = (*(const TaskRun *const *)a)->closed;
    guint second = (*(const TaskRun *const *)b)->closed;
    return (first > second) - (first < second);
}

static Nesting *nesting_of(const Survey *survey, Executable *executable)
{
    Nesting *nesting = g_hash_table_lookup(survey->nestings, executable);
    if (!nesting) {
        Text name = words_text(survey->words, executable->name);
        g_hash_table_insert(survey->nestings, executable, nesting = g_new0(Nesting, 1));
        nesting->is_named =
            name.length &&
            g_regex_match_full(survey->names, name.bytes, (gssize)name.length, 0, 0, NULL, NULL);
    }
    return nesting;
}

/* The time in which no run inside this whole one was going, but for the short pauses of a loop. */
static gint64 measure_idling(const Execution *execution, const TaskRun *run)
{
    const TaskRun *stop = execution_run(execution, 0) + execution->runs->len;
    const TaskRun *last_inner = run;
    gint64 reached = run->start;
    gint64 idle = 0;
    for (const TaskRun *other = run + 1; other < stop && other->opened < run->closed &&
                                         reached < run->end && other - last_inner <= MAX_NEIGHBOURS;
         other++) {
        if (!lies_in(other, run))
            continue;
        idle += other->start - reached > MIN_SLACK ? other->start - reached : 0;
        reached = MAX(reached, other->end);
        last_inner = other;
    }
    return idle + (run->end - reached > MIN_SLACK ? run->end - reached : 0);
}

/* Counts to two. */
static guint find_first_inner(const Execution *execution, const TaskRun *run, const TaskRun **first)
{
    const TaskRun *stop = execution_run(execution, 0) + execution->runs->len;
    guint count = 0;
    for (const TaskRun *other = run + 1;
         other < stop && count < 2 && other - run <= MAX_NEIGHBOURS &&
         (!run->closed || other->opened < run->closed);
         other++)
        if (lies_in(other, run) && !count++)
            *first = other;
    return count;
}

/* `run` is `by_closing[place]`. */
static const TaskRun *find_last_inner(const TaskRun *const *by_closing, guint place)
{
    for (guint i = place; i-- > place - MIN(place, MAX_NEIGHBOURS);)
        if (lies_in(by_closing[i], by_closing[place]))
            return by_closing[i];
    return NULL;
}

static void observe(Nesting *nesting, const Execution *execution, const TaskRun *const *by_closing,
                    guint place)
{
    const TaskRun *run = by_closing[place];
    const TaskRun *first = NULL;
    guint count = run->start == NO_TIME ? 0 : find_first_inner(execution, run, &first);
    nesting->encloses |= count > 0;
    if (!run_is_whole(run))
        return;
    const TaskRun *last = first ? find_last_inner(by_closing, place) : NULL;
    gint64 length = run->end - run->start;
    gint64 gap = last ? MAX(first->start - run->start, run->end - last->end) : length;
    gint64 slack = CLAMP(length / 100, MIN_SLACK, MAX_SLACK);
    /* Anything fits around what took no time. */
    gint64 tenth = MAX(length / 10, TICKS_PER_SECOND);
    nesting->fits |= count > 1 && gap <= MIN(slack, tenth) && length > 2 * TICKS_PER_SECOND;
    nesting->misfits |= gap > slack;
    nesting->idles |= nesting->is_named && measure_idling(execution, run) > tenth;
    /* A package also validates, and cleans up. */
    bool is_outermost = run == execution_run(execution, 0) && place + 1 == execution->runs->len;
    nesting->fits_all |= is_outermost && last && run->end - last->end <= MIN(tenth, MAX_SLACK);
    nesting->lacks_any |= !is_outermost;
}

static void observe_execution(const Survey *survey, const Execution *execution)
{
    g_autoptr(GPtrArray) by_closing = g_ptr_array_sized_new(execution->runs->len);
    for (guint i = 0; i < execution->runs->len; i++)
        g_ptr_array_add(by_closing, execution_run(execution, i));
    g_ptr_array_sort(by_closing, compare_closings);
    for (guint i = 0; i < by_closing->len; i++) {
        Executable *executable = ((const TaskRun *)by_closing->pdata[i])->total->executable;
        if (!executable->path && !executable->basis && !executable->moves_data)
            observe(nesting_of(survey, executable), execution,
                    (const TaskRun *const *)by_closing->pdata, i);
    }
}

static void follow_nesting(const Timing *timing)
{
    g_autoptr(GHashTable) nestings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GRegex) names = g_regex_new(CONTAINER_NAMES, G_REGEX_CASELESS, 0, NULL);
    for (guint i = 0; i < timing->executions->len; i++)
        observe_execution(&(Survey){timing->log->words, names, nestings},
                          timing->executions->pdata[i]);
    GHashTableIter all;
    g_hash_table_iter_init(&all, nestings);
    Executable *executable = NULL;
    for (Nesting *nesting; g_hash_table_iter_next(&all, (void **)&executable, (void **)&nesting);) {
        if (nesting->is_named && nesting->encloses && !nesting->idles)
            classify(executable, TASK_CONTAINER, BASIS_NAME);
        else if (nesting->fits_all && !nesting->lacks_any)
            classify(executable, TASK_PACKAGE, BASIS_NESTING);
        else if (nesting->fits && !nesting->misfits)
            classify(executable, TASK_CONTAINER, BASIS_NESTING);
    }
}

void containers_find(Timing *timing)
{
    follow_paths(timing);
    follow_nesting(timing);
}
