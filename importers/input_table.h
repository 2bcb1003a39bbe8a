/* Lists the tables that a file, a zip or a folder holds, and opens each with its format's reader.
 */
#pragma once

#include "formats.h"

/* One table to be loaded. Exactly one of the last five fields says where its rows come from. */
typedef struct {
    char *path;           /* to open it by; only `title` shows it as the user typed it */
    char *member;         /* the name of a file in a zip, of a sheet or of a table; or NULL */
    char *title;          /* for messages */
    char *stem;           /* the name of its file, without folder and extensions */
    bool is_one_of_many;  /* its dataset's name needs the member's name too */
    bool may_be_empty;    /* among other tables, it is skipped if it is empty */
    const Budget *budget; /* of the session that reads it */
    const char *folder;   /* borrowed from the TableSelection */
    guint index;          /* among the tables of `file` */

    TableFile *file; /* it is in a file such as a workbook or a database */
    bool is_stream;  /* it is all of a file, of a pipe or of a member of a zip */
    Source **source; /* it is already open, and the first reader takes it */
    GError *failure; /* it cannot be read, and opening it gives this error */
    bool is_skipped; /* it is in a folder or a zip, and is plainly not a data file */
} InputTable;

/* Makes an InputTable of a source that is already open. It borrows both arguments. */
static inline InputTable input_table_of_source(Source **source, const char *title)
{
    return (InputTable){.path = "", .title = (char *)title, .stem = "", .source = source};
}

/* Where to look, and which tables to list. Any field may be NULL. */
typedef struct {
    const char *sheet;  /* the value of --sheet */
    const char *table;  /* the value of --table */
    const char *folder; /* relative paths start here, and by default in the current folder */
} TableSelection;

/* Lists at least one InputTable. `path` may be a file, a folder or "-". Files in a folder for which
 * `is_own` is true are left out. */
GPtrArray *input_table_list(const Budget *budget, const char *path, TableSelection selection,
                            bool (*is_own)(const char *path));

Source *input_table_open(const InputTable *table, const ReadOptions *options, GError **error);

/* Reads the table to its end, and returns the digest that loading it would give. Returns NULL if it
 * cannot be read, and leaves it to the load to report why. Must not be used on a pipe. */
char *input_table_digest(const InputTable *table, const ReadOptions *options);

/* Call this when `tables[done]` has been opened. If the next table is in another file, it frees the
 * memory that the tables of the finished file shared. */
void input_table_release_shared(InputTable *const *tables, guint count, guint done);
