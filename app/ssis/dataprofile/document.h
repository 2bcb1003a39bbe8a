/* Reads DataProfile XML as a stream: requests, an output file, or the tasks of a .dtsx package. */
#pragma once

#include "importers/input.h"
#include "result.h"

/* Is called for each result as it is read. */
typedef bool (*ResultSink)(void *context, Result *result, GError **error);

typedef struct {
    GPtrArray *requests;
    GPtrArray *notices; /* of strings */
    guint64 result_count;
} Document;

/* Whether the bytes begin like XML, in UTF-8 or UTF-16. */
bool document_is_likely(Text head);

/* `sink` may be NULL. A message names the line, but not the file. */
Document *document_read(Input *input, ResultSink sink, void *context, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)
