#include "constraint.h"

#include "base/merge_sort.h"

/* The size is rounded so that the violations, and the next block, are aligned. */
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

ColumnList *constraint_columns(const Constraint *constraint)
{
    ColumnList *list = column_list_with_capacity(constraint->column_count);
    for (; list->count < constraint->column_count; list->count++)
        list->columns[list->count] = constraint->columns[list->count];
    return list;
}

gsize constraint_size(const ConstraintParts *parts)
{
    return block_size(parts->column_count, parts->violations ? parts->violations->len : 0);
}

static Constraint *assemble(Constraint *constraint, const ConstraintParts *parts)
{
    guint violation_count = parts->violations ? parts->violations->len : 0;
    *constraint = (Constraint){parts->holding_rows, violation_count, (gint16)parts->dependent,
                               (guint16)parts->column_count};
    for (guint i = 0; i < parts->column_count; i++) { /* an insertion sort */
        guint place = i;
        for (; place && constraint->columns[place - 1] > parts->columns[i]; place--)
            constraint->columns[place] = constraint->columns[place - 1];
        constraint->columns[place] = (guint16)parts->columns[i];
    }
    if (violation_count)
        memcpy((void *)constraint_violations(constraint), parts->violations->data,
               sizeof(Violation) * violation_count);
    return constraint;
}

Constraint *constraint_new(const ConstraintParts *parts)
{
    return assemble(g_malloc(constraint_size(parts)), parts);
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

void constraints_add(Constraints *constraints, const ConstraintParts *parts)
{
    gsize start = constraints->used;
    constraints->used += constraint_size(parts);
    constraints->count++;
    char *blocks = buffer_reserve(&constraints->blocks, constraints->used);
    assemble((void *)(blocks + start), parts);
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
