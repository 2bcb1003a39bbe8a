/* A record is what a format's reader takes for one row, before anyone knows whether it is a title,
 * a header, data or a trailer. table.h makes a Source of them, the same way for every format. */
#pragma once

#include "importers/source.h"

#define CUT_OFF "is short and has no line end, so the file may be cut off"

typedef struct {
    /* The caller says where the cells go. */
    Cell *cells;
    gsize stride;
    guint capacity;

    guint count;           /* of cells, whether they fitted or not; 0 past the last record */
    bool has_surplus_text; /* a cell that did not fit was not empty */
    bool is_unended;       /* the input stopped before its line did */
    guint64 line;
    Text raw;          /* as it was written, without the line end */
    const char *flaw;  /* why it cannot be a row */
    const char *aside; /* what it is, if it is known to be no part of the table */
} Record;

static inline Cell *record_cell(const Record *record, guint index)
{
    return record->cells + index * record->stride;
}

static inline void record_begin(Record *record, guint64 line)
{
    *record = (Record){record->cells, record->stride, record->capacity, .line = line};
}

static inline void record_add(Record *record, Cell cell)
{
    if (G_LIKELY(record->count < record->capacity))
        *record_cell(record, record->count) = cell;
    else
        record->has_surplus_text |= cell.length > 0;
    record->count++;
}

/* The count of cells that hold more than white space. */
guint record_count_filled(const Record *record);

/* Whether a line is drawn right across a report, like "-------" or "|---|---|". */
bool is_rule(Text line);

/* It is such a line, or each of its cells is a piece of one. */
bool record_is_ruled(const Record *record);

/* A copy with cells of its own, which still point where the original's did. */
Record *record_copy(const Record *record);
void record_free(Record *record);

typedef struct RecordReader RecordReader;

/* Each format's struct begins with this. */
struct RecordReader {
    /* The record's text lives as long as what `owner` holds. */
    bool (*next)(RecordReader *reader, Record *record, Batch *owner, GError **error);
    /* Gives the source its digest and any last notices. */
    void (*finish)(RecordReader *reader, Source *source);
    void (*free)(RecordReader *reader);
    double fraction_read;
    guint width;         /* the table's, once that is known */
    bool is_near_end;    /* set before the first record that may be a trailer, if not sooner */
    bool is_from_server; /* so a row without values is a real one, and no filler */
    bool is_sparse;      /* rows leave out their empty last cells as a matter of course */
    const bool *has_native_point; /* as a Source has it */
    GStrv names;                  /* of the columns, where a format file gives them; borrowed */
};
