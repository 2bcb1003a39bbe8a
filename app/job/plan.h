/* What a job file asks for. scripts/assay/job.lua reads the file, and says what each field is. */
#pragma once

#include "script/scripts.h"
#include "store/snapshot.h"

typedef enum {
    STATUS_UNFINISHED,
    STATUS_SUCCEEDED,
    STATUS_CHANGED,      /* a diff that found something, which is no failure */
    STATUS_REJECTED,     /* a load that is stored without some of its lines */
    STATUS_CHECK_FAILED, /* a check that did not pass, or an append that rejected lines */
    STATUS_FAILED,
    STATUS_SKIPPED,
} Status;

extern const char *const STATUS_NAMES[];

typedef struct {
    GStrv fields; /* each like name=value; a name may repeat */
    const char *kind;
    const char *name;
    bool is_chosen;
    Status status;
} Step;

/* The last value of that name, or NULL. */
const char *step_get(const Step *step, const char *field);
GStrv step_get_all(const Step *step, const char *field);

/* Takes the fields. */
Step step_new(GStrv fields);
void step_clear(void *step);

/* Whether it stores a load. */
static inline bool step_is_load(const Step *step)
{
    return g_str_equal(step->kind, "load") || g_str_equal(step->kind, "derive");
}

static inline bool step_has_mode(const Step *step, const char *mode)
{
    return g_strcmp0(step_get(step, "mode"), mode) == 0;
}

typedef struct {
    char *job; /* its name; NULL if the file did not come so far */
    char *hash;
    char *environment; /* may be NULL */
    GArray *steps;
    GArray *hooks; /* Steps too, of the kinds on_failure and on_finish */
    /* Of Snapshot: those that its steps have stored, or found unchanged, so far. */
    GPtrArray *loads;
    GError *failure; /* of the file, which then has no steps but the hooks that came before */
} Plan;

Plan *plan_read(const Session *session, const JobScript *script);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* The earlier steps that this one depends on. */
GPtrArray *plan_needs(const Plan *plan, const Step *step);

/* The step of this run that keeps it from running, or NULL. */
const Step *plan_find_obstacle(const Plan *plan, const Step *step);
