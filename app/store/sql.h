/* A SQLite connection that remembers its first error. After an error the functions here do nothing,
 * and sql_check reports it. So a transaction is a plain series of statements with one check at its
 * end. */
#pragma once

#include "base/cancel.h"
#include "sql/value.h"

#include <math.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    sqlite3 *db;
    const char *title; /* names the file in messages */
    const CancelToken *cancel;
    GError *error;
    GHashTable *statements; /* the prepared statements, by their text */
    GHashTable *verified;   /* see sql_is_verified */
    bool forbids_writing;

    /* What users' SQL means on this connection. Datasets are known by name_key. */
    GHashTable *bound_names;      /* the snapshot that a name stands for, if not the latest */
    GHashTable *stale_names;      /* the datasets that may not be read */
    GHashTable *reported_columns; /* the columns whose invalid values the user was told of */
} Sql;

/* The value of a parameter. `type` is a SQLite type such as SQLITE_TEXT, and 0 ends a list. Text
 * and blobs are borrowed. */
typedef struct {
    int type;
    gint64 integer;
    double real;
    Text text;
} SqlValue;

#define SQL_VALUES(...) ((const SqlValue[]){__VA_ARGS__, {0}})
#define SQL_NULL ((SqlValue){.type = SQLITE_NULL})

static inline SqlValue sql_int(guint64 value)
{
    return (SqlValue){SQLITE_INTEGER, .integer = (gint64)value};
}

/* Gives NULL for NaN and for infinity. */
static inline SqlValue sql_real(double value)
{
    return isfinite(value) ? (SqlValue){SQLITE_FLOAT, .real = value} : SQL_NULL;
}

/* Gives NULL for a negative count, which stands for an unknown one. */
static inline SqlValue sql_count(gint64 value)
{
    return value < 0 ? SQL_NULL : sql_int((guint64)value);
}

/* Gives an integer if the number is whole and a double holds it exactly, and otherwise a real. */
static inline SqlValue sql_number(double value)
{
    return value == trunc(value) && fabs(value) < 1e15 ? sql_int((guint64)(gint64)value)
                                                       : sql_real(value);
}

/* Gives NULL for a null pointer, as sql_string, sql_bytes and sql_blob do. */
static inline SqlValue sql_text(const char *value)
{
    return value ? (SqlValue){SQLITE_TEXT, .text = text_of(value)} : SQL_NULL;
}

static inline SqlValue sql_string(const GString *value)
{
    return value ? (SqlValue){SQLITE_TEXT, .text = {value->str, value->len}} : SQL_NULL;
}

static inline SqlValue sql_bytes(Text text)
{
    return text.bytes ? (SqlValue){SQLITE_TEXT, .text = text} : SQL_NULL;
}

static inline SqlValue sql_blob(const void *bytes, gsize size)
{
    return bytes ? (SqlValue){SQLITE_BLOB, .text = {bytes, size}} : SQL_NULL;
}

/* Takes ownership of the connection, and borrows the title. */
void sql_init(Sql *sql, sqlite3 *db, const char *title, const CancelToken *cancel);
void sql_clear(Sql *sql);

/* Records the error if `status`, a result code of SQLite, is one. Returns whether the connection is
 * still free of errors. */
bool sql_note(Sql *sql, int status);

/* Records the error that the file holds something that assay would not have written. */
G_GNUC_PRINTF(2, 3) void sql_note_damage(Sql *sql, const char *format, ...);

/* These remember which things have been checked for damage, so that each is checked once on a
 * connection. A thing is known by a name and a number, such as "snapshot" and its id. */
bool sql_is_verified(const Sql *sql, const char *what, guint64 id);
void sql_set_verified(Sql *sql, const char *what, guint64 id);

/* Returns false if an error was recorded. It moves that error to the caller, so the connection can
 * be used again. */
bool sql_check(Sql *sql, GError **error);

/* Runs statements written with sqlite3_mprintf's formats: %w in a quoted name, %Q for text. */
void sql_script(Sql *sql, const char *format, ...);

/* Finalizes the cached statements if there are many. That happens when they name the tables of one
 * snapshot after another. SQLite visits them all at each change of the schema. */
void sql_trim_cache(Sql *sql);

/* Forbids or allows all writing, even to temporary tables. */
void sql_forbid_writing(Sql *sql, bool forbids);

/* For statements that the caller has prepared itself. sql_step returns whether there is a row. */
int sql_bind(sqlite3_stmt *statement, int index, const SqlValue *value);
bool sql_step(Sql *sql, sqlite3_stmt *statement);

/* Runs one statement, and returns the first value of its first row as an integer. Returns 0 if
 * there is no row. `values` may be NULL. The statement stays prepared for the next call. */
gint64 sql_run(Sql *sql, const char *statement, const SqlValue *values);

/* Adds rows to a table. `values` has the SqlValues of one row after another. */
void sql_insert(Sql *sql, const char *table, const GArray *values, gsize row_count);

/* Looks in the main database. Unlike a search of sqlite_schema, it is fast among thousands of
 * tables. */
bool sql_has_table_or_index(Sql *sql, const char *name);

/* The size of the main database in bytes, including what the transaction has added. */
gint64 sql_size(Sql *sql);

/* A query's whole result. */
typedef struct AssayRows {
    guint count;
    guint column_count;
    GStrv names;
    GPtrArray *values; /* of sqlite3_value, row after row */
} Rows;

/* Runs a query. After an error the result has no rows. A null in a NOT NULL column is recorded as
 * damage. */
Rows *sql_rows(Sql *sql, const char *query, const SqlValue *values);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

typedef struct {
    const Rows *rows;
    guint index;
} Row;

/* The result must have a column of this name. */
sqlite3_value *row_value(Row row, const char *column);

static inline bool row_has(Row row, const char *column)
{
    return sqlite3_value_type(row_value(row, column)) != SQLITE_NULL;
}

/* Returns 0 for a null. */
static inline guint64 row_integer(Row row, const char *column)
{
    return (guint64)sqlite3_value_int64(row_value(row, column));
}

static inline double row_real(Row row, const char *column)
{
    return sqlite3_value_double(row_value(row, column));
}

static inline double row_real_or_nan(Row row, const char *column)
{
    return row_has(row, column) ? row_real(row, column) : NAN;
}

/* Returns NULL for a null. */
static inline const char *row_string(Row row, const char *column)
{
    return (const char *)sqlite3_value_text(row_value(row, column));
}

/* Returns the empty text for a null. */
static inline Text row_text(Row row, const char *column)
{
    return value_text(row_value(row, column));
}

/* Returns the index of a text among `names`, or 0 if it is not there. */
static inline int row_choice(Row row, const char *column, const char *const *names)
{
    return MAX(text_find(row_text(row, column), names), 0);
}

/* Returns one column of all rows. A null becomes the empty string. */
GStrv rows_strings(const Rows *rows, const char *column);

/* Runs a query with one column, and returns its values as rows_strings does. */
GStrv sql_strings(Sql *sql, const char *query, const SqlValue *values);

/* Returns the items of a JSON array. */
GStrv sql_json_strings(Sql *sql, const char *array);

/* Copies a table from an attached database into the main one. */
void sql_copy_table(Sql *sql, const char *schema, const char *table);

/* Appends to SQL text, with sqlite3_mprintf's formats. */
void sql_append(GString *text, const char *format, ...);
