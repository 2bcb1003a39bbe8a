/* Prints a stored profile on the terminal. */
#pragma once

#include "profile/profile.h"
#include "terminal.h"

/* Prints one line with the snapshot's name, label and size. The profile needs no parts. */
void profile_print_title(const Terminal *terminal, const Profile *profile);

/* Prints the title, a line for each column, and what is worth a look. The profile must be loaded
 * WITH_SUMMARY. */
void profile_print_summary(const Terminal *terminal, const Profile *profile);

/* Prints all that is known of one column, with charts. The profile must be loaded WITH_DETAIL, for
 * that column's position. */
void profile_print_column(const Terminal *terminal, const Profile *profile);

/* Prints the metrics of the table and of its columns, after an empty line. Prints nothing if there
 * are none. The profile must be loaded WITH_METRICS. */
void profile_print_metrics(const Terminal *terminal, const Profile *profile);
