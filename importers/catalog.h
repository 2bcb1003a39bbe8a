/* Finds the tables that a path holds, and opens each with the reader for its format. Formats are
 * told by their first bytes, never by a file's name. */
#pragma once

#include "importers/xlsx/spreadsheet.h"
#include "read_options.h"
#include "source.h"

typedef enum {
    ITEM_TEXT,
    ITEM_SHEET,
    ITEM_SQLITE_TABLE,
    ITEM_OPEN,        /* lies in no file, and can be read once */
    ITEM_UNREADABLE,  /* opening it fails */
    ITEM_PASSED_OVER, /* lies in a folder or a zip, and is plainly no extract */
} ItemKind;

typedef struct {
    ItemKind kind;

    char *path;
    char *member;        /* the name of a zip's file, a sheet or a table; or NULL */
    char *title;         /* for messages */
    char *stem;          /* the name of its file, without folder and extensions */
    bool is_one_of_many; /* so that its dataset needs the member's name too */
    Spreadsheet *spreadsheet;
    guint sheet_index;
    GError *failure;
    Source **source;      /* of an open one; whoever reads it takes it */
    const Budget *budget; /* of the session that reads it */
} Item;

/* Either may be NULL, for all. */
typedef struct {
    const char *sheet;
    const char *table;
} Selection;

/* Lists at least one Item. `path` may be a file, a folder or "-". Files in a folder for which
 * `is_own` is true are left out. */
GPtrArray *catalog_list(const Budget *budget, const char *path, Selection selection,
                        bool (*is_own)(const char *path));

Source *item_open(const Item *item, const ReadOptions *options, GError **error);

/* Reads the item to its end, and returns the digest that loading it would give. NULL if it cannot
 * be read, which loading it will then report. Not for a pipe. */
char *item_digest(const Item *item, const ReadOptions *options);

/* Between two items, lets go of what the first shared with those before it, but not with the next.
 */
void items_move_on(Item *const *items, guint count, guint done);

/* Fails, naming it, for a format that would otherwise be refused as mere binary data, or misread as
 * text. */
bool refuse_other_format(Text head, GError **error);
