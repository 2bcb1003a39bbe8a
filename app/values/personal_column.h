/* Judges whether a column holds personal data, by its values and by whole words of its name. */
#pragma once

#include "personal.h"
#include "type.h"

/* What the names of a table and its columns say about it. That decides what a column called just
 * "name" holds. */
typedef struct {
    bool is_of_people;   /* it has a name like customers, or a column like gender */
    bool is_of_things;   /* it has a name like products */
    bool has_name_parts; /* it has the columns first and last, or given and family */
} TableSubject;

TableSubject table_subject(const char *dataset, const char *const *columns);

PersonalKind personal_judge(const PersonalEvidence *evidence, TableSubject subject,
                            const char *column, ValueType type);

/* Whether a word from word_list_split_name is one of those that name personal data, or a person's
 * role. */
bool word_is_personal(const char *word);
