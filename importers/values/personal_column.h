/* Judges whether a column holds personal data, by its values and by whole words of its name. */
#pragma once

#include "personal.h"
#include "type.h"

/* `dataset` tells what a column that is just called "name" names. */
PersonalKind personal_judge(const PersonalEvidence *evidence, const char *dataset,
                            const char *column, ValueType type);

/* Whether a word from plain_words is one of those that name personal data, or a person's role. */
bool word_is_personal(const char *word);
