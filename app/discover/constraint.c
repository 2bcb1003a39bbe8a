#include "constraint.h"

#include "base/error.h"
#include "base/merge_sort.h"

/* Of a constraint's block, which also keeps the next one aligned. */
static gsize block_size(guint column_count, guint violation_count)
{
    gsize head = offsetof(Constraint, columns) + sizeof(guint16) * column_count;
    gsize unit = _Alignof(Violation);
    return (head + unit - 1) / unit * unit + sizeof(Violation) * violation_count;
}

const Violation *constraint_violations(const Constraint *constraint)
{
    return (const void *)((const char *)constraint + block_size(constraint->column_count, 0));
}

gsize draft_size(const Draft *draft)
{
    return block_size(draft->column_count, draft->violation_count);
}

void draft_write(const Draft *draft, Constraint *constraint)
{
    *constraint = (Constraint){draft->holding_rows, (gint16)draft->dependent,
                               (guint16)draft->violation_count, (guint16)draft->column_count};
    for (guint i = 0; i < draft->column_count; i++) {
        guint place = i;
        for (; place && constraint->columns[place - 1] > draft->columns[i]; place--)
            constraint->columns[place] = constraint->columns[place - 1];
        constraint->columns[place] = (guint16)draft->columns[i];
    }
    if (draft->violation_count)
        memcpy((void *)constraint_violations(constraint), draft->violations,
               sizeof(Violation) * draft->violation_count);
}

Constraints *constraints_new(Budget *budget)
{
    Constraints *constraints = g_new0(Constraints, 1);
    constraints->blocks.budget = constraints->index.budget = budget;
    return constraints;
}

void constraints_free(Constraints *constraints)
{
    buffer_clear(&constraints->blocks);
    buffer_clear(&constraints->index);
    g_free(constraints);
}

void constraints_add(Constraints *constraints, const Draft *draft)
{
    gsize start = constraints->used;
    constraints->used += draft_size(draft);
    constraints->count++;
    char *blocks = buffer_reserve(&constraints->blocks, constraints->used);
    draft_write(draft, (void *)(blocks + start));
}

static int compare_constraints(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    const Constraint *first = a;
    const Constraint *second = b;
    int order = (second->dependent == NO_DEPENDENT) - (first->dependent == NO_DEPENDENT);
    if (!order)
        order = first->column_count - second->column_count;
    for (guint i = 0; !order && i < first->column_count; i++)
        order = first->columns[i] - second->columns[i];
    return order ? order : first->dependent - second->dependent;
}

void constraints_sort(Constraints *constraints)
{
    const void **items = buffer_reserve(&constraints->index, sizeof *items * constraints->count);
    const char *block = constraints->blocks.data;
    for (gsize i = 0; i < constraints->count; i++) {
        if (cancel_is_requested(constraints->index.budget->cancel))
            return;
        const Constraint *constraint = items[i] = block;
        block += block_size(constraint->column_count, constraint->violation_count);
    }
    merge_sort(items, constraints->count, compare_constraints, NULL, constraints->index.budget);
    constraints->items = (const Constraint **)items;
}
