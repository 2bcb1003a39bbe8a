#include "plan.h"

const char *const STATUS_NAMES[] = {"unfinished",   "succeeded", "changed", "rejected",
                                    "did not pass", "failed",    "skipped", NULL};

static const char *value_of(const char *item, const char *field)
{
    Text rest = text_of(item);
    return text_take(&rest, field) && text_take(&rest, "=") ? rest.bytes : NULL;
}

const char *step_get(const Step *step, const char *field)
{
    const char *value = NULL;
    for (int i = 0; step->fields[i]; i++)
        value = value_of(step->fields[i], field) ? value_of(step->fields[i], field) : value;
    return value;
}

GStrv step_get_all(const Step *step, const char *field)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (int i = 0; step->fields[i]; i++)
        if (value_of(step->fields[i], field))
            g_strv_builder_add(values, value_of(step->fields[i], field));
    return g_strv_builder_end(values);
}

Step step_new(GStrv fields)
{
    Step step = {.fields = fields};
    step.kind = step_get(&step, "kind");
    step.name = step_get(&step, "name");
    step.is_chosen = step_get(&step, "is_chosen");
    return step;
}

void step_clear(void *step)
{
    g_strfreev(((Step *)step)->fields);
}

static GArray *steps_new(const GPtrArray *described)
{
    GArray *steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(steps, step_clear);
    for (guint i = 0; i < described->len; i++) {
        Step step = step_new(g_strdupv(described->pdata[i]));
        g_array_append_val(steps, step);
    }
    return steps;
}

static char *hash_file(const char *path)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, &length, NULL);
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
}

Plan *plan_read(const Session *session, const JobScript *script)
{
    g_autoptr(JobDescription) job = scripts_read_job(session, script);
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .job = g_strdup(job->name),
        .hash = job->name ? hash_file(script->path) : NULL,
        .environment = g_strdup(job->environment),
        .steps = steps_new(job->steps),
        .hooks = steps_new(job->hooks),
        .loads = snapshots_new(),
        .failure = g_steal_pointer(&job->error),
    };
    return plan;
}

void plan_free(Plan *plan)
{
    g_free(plan->job);
    g_free(plan->hash);
    g_free(plan->environment);
    g_array_unref(plan->steps);
    g_array_unref(plan->hooks);
    g_ptr_array_unref(plan->loads);
    g_clear_error(&plan->failure);
    g_free(plan);
}

GPtrArray *plan_needs(const Plan *plan, const Step *step)
{
    g_auto(GStrv) numbers = step_get_all(step, "needs");
    GPtrArray *needs = g_ptr_array_new();
    for (int i = 0; numbers[i]; i++)
        g_ptr_array_add(
            needs, &g_array_index(plan->steps, Step, g_ascii_strtoull(numbers[i], NULL, 10) - 1));
    return needs;
}

/* One that it depends on, directly or not. */
static const Step *find_rejecting(const Plan *plan, const Step *step)
{
    const Step *first = (const Step *)plan->steps->data;
    g_autofree bool *is_needed = g_new0(bool, plan->steps->len);
    is_needed[step - first] = true;
    for (gssize at = step - first; at >= 0; at--) {
        if (is_needed[at] && first[at].status == STATUS_REJECTED)
            return &first[at];
        g_autoptr(GPtrArray) needs = is_needed[at] ? plan_needs(plan, &first[at]) : NULL;
        for (guint i = 0; needs && i < needs->len; i++)
            is_needed[(const Step *)needs->pdata[i] - first] = true;
    }
    return NULL;
}

/* Rejected lines stop only an append, which the rerun with the mended file would double. */
const Step *plan_find_obstacle(const Plan *plan, const Step *step)
{
    g_autoptr(GPtrArray) needs = plan_needs(plan, step);
    for (guint i = 0; i < needs->len; i++)
        if (((const Step *)needs->pdata[i])->status >= STATUS_CHECK_FAILED)
            return needs->pdata[i];
    return step_has_mode(step, "append") ? find_rejecting(plan, step) : NULL;
}
