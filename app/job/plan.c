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

static GArray *steps_new(void)
{
    GArray *steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(steps, step_clear);
    return steps;
}

/* The answer has them under keys like "step 1". */
static void take_steps(GArray *steps, GVariantDict *answer, const char *noun)
{
    for (GStrv fields = NULL;;) {
        g_autofree char *key = g_strdup_printf("%s %u", noun, steps->len + 1);
        if (!g_variant_dict_lookup(answer, key, "^aay", &fields))
            return;
        Step step = step_new(fields);
        g_array_append_val(steps, step);
    }
}

static char *hash_file(const char *path)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, &length, NULL);
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
}

Plan *plan_read(SandboxSettings settings, const PlanRequest *request)
{
    GVariantDict given = G_VARIANT_DICT_INIT(NULL);
    g_variant_dict_insert(&given, "path", "^ay", request->path);
    if (request->environment)
        g_variant_dict_insert(&given, "environment", "^ay", request->environment);
    g_variant_dict_insert(&given, "settings", "^aay", request->settings);
    g_variant_dict_insert(&given, "groups", "^aay", request->groups);
    g_variant_dict_insert(&given, "names", "^aay", request->names);
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){.steps = steps_new(), .hooks = steps_new(), .loads = snapshots_new()};
    g_autoptr(Sandbox) sandbox = sandbox_new(settings);
    g_autoptr(GVariant) answer =
        sandbox_run(sandbox, "assay.job", g_variant_dict_end(&given), &plan->failure);
    g_autoptr(GVariantDict) parts = g_variant_dict_new(answer);
    g_autofree char *failure = NULL;
    g_variant_dict_lookup(parts, "job", "^ay", &plan->job);
    g_variant_dict_lookup(parts, "environment", "^ay", &plan->environment);
    if (g_variant_dict_lookup(parts, "fault", "^ay", &failure))
        error_set(&plan->failure, "%s", failure);
    take_steps(plan->steps, parts, "step");
    take_steps(plan->hooks, parts, "hook");
    plan->hash = plan->job ? hash_file(request->path) : NULL;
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
