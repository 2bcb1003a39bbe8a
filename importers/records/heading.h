/* Finds where a table begins among a file's first records, and what its columns are called. */
#pragma once

#include "importers/read_options.h"
#include "record.h"

typedef struct {
    guint width;
    Cell *names;           /* `width` of them, empty where the file gives none */
    Record *header;        /* a copy; NULL if there is none */
    guint header_rows;     /* with a row of units or of further names */
    guint64 first_line;    /* of the header, or else of the data */
    bool has_dashes;       /* under the header, as SQL Server's tools write them */
    bool has_trailing_gap; /* rows end in a delimiter, and so in empty surplus cells */
    bool quotes_everything;
} Heading;

/* Sets `aside` on the records around the header. Joined names are kept in `owner`. Fails if the
 * records hold no table. */
bool heading_find(Heading *heading, GPtrArray *records, const RecordReader *reader,
                  const ReadOptions *options, Batch *owner, GError **error);
