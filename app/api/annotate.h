/* What a person knows of a dataset's columns, which holds for all of its loads. */
#pragma once

#include "store/session.h"
#include "store/snapshot.h"

typedef enum {
    ANNOTATION_FORGET,
    ANNOTATION_PERSONAL,
    ANNOTATION_NOT_PERSONAL,
} Annotation;

/* `column` may be one of any load. To forget, it may be NULL for all. */
bool annotate_set(const Session *session, const char *dataset, const char *column,
                  Annotation annotation, GError **error);

/* A row for each column of the latest load, or for the one that is named: column_name, personal,
 * annotated, and what outputs show of it. */
Rows *annotate_list(const Session *session, const char *dataset, const char *column,
                    GError **error);
