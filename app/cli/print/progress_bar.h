/* One line on standard error that shows how long work is going. Short work never shows it. */
#pragma once

#include "api/assay.h"
#include "terminal.h"

typedef struct {
    Terminal terminal;
    bool is_quiet;
    bool is_shown;
    const char *stage;
    gint64 began_at; /* all times are in microseconds */
    gint64 stage_began_at;
    gint64 drawn_at;
} ProgressBar;

ProgressBar progress_bar_open(bool is_quiet);

void progress_bar_report(ProgressBar *bar, AssayProgress progress);

/* Call it before any other output. */
void progress_bar_erase(ProgressBar *bar);
