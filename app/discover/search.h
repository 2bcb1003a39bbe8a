/* Finds the keys and functional dependencies of a table of codes. */
#pragma once

#include "constraint.h"

/* Finds the minimal exact constraints, and the minimal ones that reach the strength. Each is
 * verified on all rows. A determinant may be empty, but a key may not. A table without rows has no
 * constraints. No violations are listed for a dependency on one of the keys found.
 *
 * Fails if it is cancelled, or if results and candidates need more than half of the budget. */
Constraints *search_run(const CodedTable *table, const SearchSettings *settings, GError **error);

/* Finds the candidates of a template that pass, with up to `wildcard_count` added columns. A result
 * lists only the added columns, and has one violation for each group. The table must have rows, and
 * the template's columns must be loaded. Fails only if it is cancelled. */
Constraints *search_template(const LoadedTable *table, const CandidateTemplate *template,
                             guint wildcard_count, GError **error);

/* Measures one dependency, however weak it is. With NO_DEPENDENT it measures a key. No column may
 * be listed twice. Free the result with g_free. */
Constraint *search_test(const CodedTable *table, const guint *columns, guint count, int dependent,
                        Budget *budget);
