#include "part_profiles.h"

#include "profile/profiler.h"
#include "results.h"

typedef struct {
    const Frame *frame;
    const guint *columns;
    guint count;
    const char **names;
    Evidence *evidence;
    Sql *scratch;
} Profiler;

static void feed(Engine *engine, guint place, const Dictionary *column, const guint32 *rows,
                 gsize count)
{
    Cell cells[TALLY_CHUNK];
    Spelling rooms[TALLY_CHUNK];
    for (gsize done = 0; done < count; done += TALLY_CHUNK) {
        gsize chunk = MIN(TALLY_CHUNK, count - done);
        for (gsize i = 0; i < chunk; i++) {
            guint32 code = codes_get(&column->codes, rows[done + i]);
            Text text = tally_text(&column->tally, code, &rooms[i]);
            cells[i] = (Cell){code ? text.bytes : NULL, (guint32)text.length, true};
        }
        engine_add(engine, place, cells, chunk);
    }
}

/* Returns 0 on failure. */
static guint64 profile_part(const Profiler *profiler, const guint32 *rows, gsize row_count,
                            GError **error)
{
    const Frame *frame = profiler->frame;
    const Session *session = frame->session;
    g_autoptr(Engine) engine =
        engine_new(profiler->count, profiler->evidence,
                   (EngineSettings){session->threads, .budget = session->budget});
    for (guint i = 0; i < profiler->count; i++)
        feed(engine, i, frame->dictionaries[profiler->columns[i]], rows, row_count);
    g_autoptr(Profile) profile = engine_finish(engine, &session->progress, error);
    if (!profile)
        return 0;
    Sql *sql = profiler->scratch;
    g_autoptr(Snapshot) part =
        snapshot_create(sql, frame->snapshot->dataset, NULL, "", profiler->names, false);
    if (!sql_check(sql, error))
        return 0;
    snapshot_complete(sql, part, row_count, 0, NULL, NULL);
    results_store_types(sql, part, profile);
    results_store_profile(sql, part, profile);
    return part->id;
}

static bool profile_parts(const Profiler *profiler, const Groups *groups, const RowSet *scope,
                          guint64 *ids, GError **error)
{
    AUTO_BLOCK guint32 *rows =
        block_new(groups->of_row.budget, sizeof *rows * row_set_count(scope));
    AUTO_BLOCK guint32 *starts = groups_list(groups, scope, rows);
    gsize part_count = 0;
    for (gsize group = 0; group < groups->limit; group++)
        part_count += starts[group + 1] > starts[group];
    if (part_count > MOST_PARTS)
        return fail(
            error,
            "by makes %s groups, and the limit for a figure other than a count or a sum is %s.",
            COUNT_TEXT(part_count), COUNT_TEXT(MOST_PARTS));
    for (gsize group = 0; group < groups->limit; group++) {
        gsize size = starts[group + 1] - starts[group];
        if ((size || groups->limit == 1) &&
            !(ids[group] = profile_part(profiler, rows + starts[group], size, error)))
            return false;
    }
    return true;
}

guint64 *parts_profile(const Frame *frame, const guint *columns, guint count, const Groups *groups,
                       const RowSet *scope, Workbench *scratch, GError **error)
{
    g_autofree const char **names = g_new0(const char *, count + 1);
    g_autofree Evidence *evidence = g_new0(Evidence, count);
    for (guint i = 0; i < count; i++) {
        names[i] = frame->names[columns[i]];
        evidence[i].settled = frame->meanings[columns[i]].attempt;
        evidence[i].comparison = frame->meanings[columns[i]].comparison;
    }
    Profiler profiler = {frame, columns, count, names, evidence, &scratch->sql};
    g_autofree guint64 *ids = g_new0(guint64, groups->limit);
    workbench_begin(scratch);
    return workbench_end(scratch, profile_parts(&profiler, groups, scope, ids, error), error)
               ? g_steal_pointer(&ids)
               : NULL;
}
