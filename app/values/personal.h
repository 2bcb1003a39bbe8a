/* Recognises personal data in values. personal_column.h judges a whole column from what is counted
 * here, and from its name. docs/privacy.md lists the forms. */
#pragma once

#include "base/text.h"

typedef enum {
    PERSONAL_NONE,
    PERSONAL_EMAIL,
    PERSONAL_CARD,
    PERSONAL_IBAN,
    PERSONAL_NATIONAL_ID,
    PERSONAL_PHONE,
    PERSONAL_SECRET,
    PERSONAL_IP_ADDRESS,
    PERSONAL_BIRTH_DATE,
    PERSONAL_STREET,
    PERSONAL_NAME,
    PERSONAL_KINDS,
} PersonalKind;

enum {
    MIN_CARD_LENGTH = 14, /* digits */
    MAX_SAMPLED = 200,    /* values of a column */
};

/* Like "e-mail addresses". The first is empty, and NULL ends the list. */
extern const char *const PERSONAL_NAMES[];

/* What the distinct values of one column show. Start from {0}. */
typedef struct {
    /* From personal_search. */
    bool is_found[PERSONAL_KINDS]; /* some value holds an unmistakable one */
    guint64 card_shaped;           /* numbers with the length and the first digits of a card */
    guint64 card_checked;          /* those of them whose check digit is right */

    /* From personal_sample. */
    guint sampled;
    guint alike[PERSONAL_KINDS]; /* values that have a usual form of the kind */
    guint dialable;              /* values that could be phone numbers, if the column says so */
    guint trunk_prefixed;        /* ten or eleven digits that begin with a zero, like 0652038827 */
    guint eleven_proof;          /* nine digits that pass the check of a Dutch BSN */
    guint pesel_proof;           /* eleven digits that pass the check of a Polish PESEL */
    guint two_names;             /* two or three capitalised words, as a full name has */
    guint with_letters;
    guint short_labels; /* up to six characters, of which the first two are letters */
    guint wordy;        /* values that are words rather than a code like C17 */
    guint max_digits;   /* in one value */

    bool is_unseen; /* none of its values is available, so only its name can tell */
} PersonalEvidence;

/* Looks for forms that count wherever they appear, even once: an e-mail address, a card number, an
 * IBAN, a US social security number, or a phone number with its usual punctuation. It is fast
 * enough for every value. */
void personal_search(PersonalEvidence *evidence, Text text);

/* Judges the value as a whole, for forms that count only if much of the column has them. It is
 * slower, and meant for a few hundred values. */
void personal_sample(PersonalEvidence *evidence, Text text);

/* The kind that personal_search has found, if any. */
PersonalKind personal_found(const PersonalEvidence *evidence);

/* Whether one text, such as a message, holds any of the forms that personal_search finds. */
bool text_holds_personal(Text text);
