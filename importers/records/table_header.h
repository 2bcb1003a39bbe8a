/* Finds where a table begins among the first records of a file, and what its columns are called. */
#pragma once

#include "importers/read_options.h"
#include "record.h"

typedef struct {
    guint width;
    Cell *names;           /* `width` of them, empty where the file gives none */
    Record *record;        /* a copy of the header's record; NULL if there is no header */
    guint header_rows;     /* including any row of units or of further names */
    guint64 first_line;    /* of the header, or else of the data */
    bool has_dashes;       /* under the header, as SQL Server's tools write them */
    bool has_trailing_gap; /* rows end in a delimiter, and so in empty surplus cells */
    bool quotes_everything;
} TableHeader;

/* Sets `ignored_as` on the records above the header, and on dashes and further header rows. Names
 * that are joined from two rows are kept in `owner`. Fails if the records hold no table. */
bool table_header_find(TableHeader *header, GPtrArray *records, const RecordReader *reader,
                       const ReadOptions *options, Batch *owner, GError **error);
