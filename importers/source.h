/* A table to be read: first its columns, then batches of cells. Each format implements this. */
#pragma once

#include "base/error.h"
#include "batch.h"

enum {
    MAX_COLUMNS = 32768,
    MAX_RECORD_BYTES = 256 << 20,
};

typedef enum {
    KEY_PRIMARY,
    KEY_UNIQUE,
    KEY_FOREIGN,
} KeyKind;

/* A key that a database declares for a table. The lists are of names, and ended by NULL. */
typedef struct {
    KeyKind kind;
    GPtrArray *columns;
    char *parent; /* for a foreign key, like the next: a table beside this one */
    GPtrArray *parent_columns;
} DeclaredKey;

/* What a database declares of a column. */
typedef struct {
    char *type;      /* like "nvarchar(50)"; NULL from SQLite, whose types bind no value */
    char *collation; /* may be NULL */
    bool is_nullable;
} Declaration;

void declaration_clear(Declaration *declaration);

typedef struct Source Source;

typedef struct {
    /* Adds rows until the batch is full or `is_drained` is set. Any thread may call, one at a time.
     * The cells are good until the batch is reset or the source is freed. */
    bool (*read)(Source *source, Batch *batch, GError **error);
    /* Says whether `totals` is a row of totals or of data, so that reading can go on. */
    void (*settle_totals)(Source *source, bool are_totals);
    void (*free)(Source *source);
} SourceMethods;

struct Source {
    const SourceMethods *methods;
    GStrv names; /* unique, whatever their case */
    guint column_count;
    GString *layout; /* what was found, in the spelling of the options that would pin it */

    GPtrArray *keys;           /* of DeclaredKey */
    Declaration *declarations; /* by column; NULL if nothing is declared */

    GStrv null_markers;     /* spellings to be read as null; NULL if nulls are not spelled */
    bool quotes_everything; /* so that a literal cell may be a null marker after all */
    bool doubts_point;      /* it comes from where the decimal mark tends to be a comma */

    /* These change as it is read. */
    /* By column: it has held a true number, as opposed to text, and spelled that with a point.
     * NULL for a source that is all text. */
    const bool *has_native_point;
    double fraction_read; /* 0 where the size is unknown */
    bool is_drained;      /* it is at its end, or before `totals` */
    const Cell *totals;   /* a last row that may hold totals, a cell for each column */
    bool is_sample;       /* at the end: there may be more rows than these */
    guint64 padded_count; /* rows that were short */
    GPtrArray *notices;   /* of strings: what the user should know */
    char *digest;         /* of the input's bytes, at the end; NULL if it has none */
};

/* For implementations, whose struct begins with a Source. */
void source_init(Source *source, const SourceMethods *methods);
G_GNUC_PRINTF(2, 3) void source_notice(Source *source, const char *format, ...);

/* Takes `parent`, and returns a key with no columns yet. */
DeclaredKey *source_declare_key(Source *source, KeyKind kind, char *parent);

/* Names the columns: trimmed, on one line, never empty and never twice the same. */
void source_name_columns(Source *source, const Cell *names, guint count);

void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
