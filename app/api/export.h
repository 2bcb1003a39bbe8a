/* Running an export script. */
#pragma once

#include "script/scripts.h"
#include "store/privacy/disclosure.h"

/* The name of the export that writes the HTML report. */
#define PAGE_SCRIPT "report"

typedef struct {
    const char *script;            /* a built-in one's name, or a path that ends in .lua */
    const char *const *references; /* with none, the latest load of every dataset */
    const char *const *options;    /* for the script, each like name=value or name */
    const char *compared_ids;      /* further loads that it reads, with commas between; or NULL */
    bool is_users_script;
    bool is_raw; /* CSV cells that a spreadsheet would run are left as they are */
    bool is_redacted;
    bool shows_personal;
    bool is_to_folder;
} ExportRequest;

typedef struct {
    ScriptOutput *output;
    Disclosure disclosure; /* empty for a user's script that was shown everything */
} Exported;

Exported *export_run(const Session *session, const ExportRequest *request, GError **error);
void exported_free(Exported *exported);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exported, exported_free)
