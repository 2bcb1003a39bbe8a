#include "hook.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    bool has_ended;
    int status;
} Ending;

static void note_end(GPid child, int status, void *ending)
{
    *(Ending *)ending = (Ending){true, status};
    g_spawn_close_pid(child);
}

/* The input lies in a nameless file, so that a program that does not read it blocks nothing. What
 * it prints goes among the notices. */
bool hook_run(char **arguments, Text input, GError **error)
{
    FILE *file = tmpfile();
    GPid child = 0;
    g_autoptr(GError) failure = NULL;
    Ending ending = {0};
    if (!file || fwrite(input.bytes, 1, input.length, file) != input.length ||
        fseek(file, 0, SEEK_SET) != 0)
        error_set(&failure, "its input cannot be written");
    else if (g_spawn_async_with_fds(NULL, arguments, NULL,
                                    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                    &child, fileno(file), STDERR_FILENO, STDERR_FILENO, &failure))
        g_child_watch_add(child, note_end, &ending);
    while (!failure && !ending.has_ended)
        g_main_context_iteration(NULL, true);
    if (file)
        fclose(file);
    return (!failure && g_spawn_check_wait_status(ending.status, &failure)) ||
           fail(error, "%s: %s.", arguments[0], failure->message);
}
