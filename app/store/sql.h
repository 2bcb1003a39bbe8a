/* A SQLite connection whose first error sticks: later calls do nothing, and sql_check reports it.
 * A transaction is then a plain run of statements with one check at its end. */
#pragma once

#include "base/cancel.h"
#include "sql/value.h"

#include <math.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    sqlite3 *db;
    const char *title;        /* of the file, for messages */
    GHashTable *statements;   /* prepared ones, by their text */
    GHashTable *verified;     /* names of what has been looked over for damage */
    GHashTable *bound_names;  /* by a name's key, the snapshot that it means in users' SQL */
    GHashTable *stale_names;  /* the keys of those that may not stand for their latest snapshots */
    GHashTable *told_columns; /* whose invalid values have had their notice */
    const CancelToken *cancel;
    GError *error;
    bool forbids_writing;
} Sql;

/* A parameter. `type` is one of SQLite's, and 0 ends a list. */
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

/* Like those after it, gives NULL for a value that is missing. */
static inline SqlValue sql_real(double value)
{
    return isfinite(value) ? (SqlValue){SQLITE_FLOAT, .real = value} : SQL_NULL;
}

/* One that is missing is negative. */
static inline SqlValue sql_count(gint64 value)
{
    return value < 0 ? SQL_NULL : sql_int((guint64)value);
}

/* An integer, if it is a whole number that a double holds for sure. */
static inline SqlValue sql_number(double value)
{
    return value == trunc(value) && fabs(value) < 1e15 ? sql_int((guint64)(gint64)value)
                                                       : sql_real(value);
}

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

/* Takes the connection. */
void sql_init(Sql *sql, sqlite3 *db, const char *title, const CancelToken *cancel);
void sql_clear(Sql *sql);

/* Records what `status` says went wrong, if anything did. Returns whether all is still well. */
bool sql_note(Sql *sql, int status);

/* Records that the file holds what assay would not have written. */
G_GNUC_PRINTF(2, 3) void sql_note_damage(Sql *sql, const char *format, ...);

/* These remember which things have been checked for damage, so that each is checked once on a
 * connection. A thing is known by a name and a number, such as "snapshot" and its id. */
bool sql_is_verified(const Sql *sql, const char *what, guint64 id);
void sql_set_verified(Sql *sql, const char *what, guint64 id);

/* Hands over the error, if there was one, and forgets it. */
bool sql_check(Sql *sql, GError **error);

/* Runs statements written with sqlite3_mprintf's formats: %w in a quoted name, %Q for text. */
void sql_script(Sql *sql, const char *format, ...);

/* Lets go of the prepared statements if they have become many, as those that name one load's tables
 * do. SQLite walks them all at each change of the schema. */
void sql_tidy(Sql *sql);

/* Even to temporary tables. */
void sql_forbid_writing(Sql *sql, bool forbids);

/* For statements that the caller has prepared itself. sql_step returns whether there is a row. */
int sql_bind(sqlite3_stmt *statement, int index, const SqlValue *value);
bool sql_step(Sql *sql, sqlite3_stmt *statement);

/* Runs one statement, and returns the first value of its first row as an integer, or 0.
 * `values` may be NULL. */
gint64 sql_run(Sql *sql, const char *statement, const SqlValue *values);

/* Adds rows to a table. `values` has the SqlValues of one row after another. */
void sql_insert(Sql *sql, const char *table, const GArray *values, gsize row_count);

/* In the main database. Unlike a search of sqlite_schema, it stays quick among thousands. */
bool sql_has_table_or_index(Sql *sql, const char *name);

/* Of the main database, in bytes, with what the transaction has added. */
gint64 sql_size(Sql *sql);

/* A query's whole result. */
typedef struct AssayRows {
    guint count;
    guint column_count;
    GStrv names;
    GPtrArray *values; /* of sqlite3_value, row after row */
} Rows;

/* After an error the result is empty. A null where the table allows none is an error. */
Rows *sql_rows(Sql *sql, const char *query, const SqlValue *values);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

typedef struct {
    const Rows *rows;
    guint index;
} Row;

sqlite3_value *row_value(Row row, const char *column);

static inline bool row_has(Row row, const char *column)
{
    return sqlite3_value_type(row_value(row, column)) != SQLITE_NULL;
}

static inline guint64 row_count(Row row, const char *column)
{
    return (guint64)sqlite3_value_int64(row_value(row, column));
}

static inline double row_real(Row row, const char *column)
{
    return sqlite3_value_double(row_value(row, column));
}

/* NULL for a null. */
static inline const char *row_string(Row row, const char *column)
{
    return (const char *)sqlite3_value_text(row_value(row, column));
}

static inline Text row_text(Row row, const char *column)
{
    return value_text(row_value(row, column));
}

/* One column of all rows, as strings. */
GStrv rows_strings(const Rows *rows, const char *column);

/* The items of a JSON array. */
GStrv sql_json_strings(Sql *sql, const char *array);

/* Into the main database, from an attached one. */
void sql_copy_table(Sql *sql, const char *schema, const char *table);

/* Appends to SQL text, with sqlite3_mprintf's formats. */
void sql_append(GString *text, const char *format, ...);
