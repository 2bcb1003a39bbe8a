/* The input is DataProfile XML or a package. If it has results, they are imported too. */
#include "drain.h"

#include "ssis/dataprofile/document.h"
#include "ssis/dataprofile/results_import.h"

static void ignore_notice(void *listener, const char *text)
{
    (void)listener, (void)text;
}

static void ignore_progress(void *context, ProgressUpdate advance)
{
    (void)context, (void)advance;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = memory_file(0, (Text){(const char *)data, size});
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_open(path, NULL, NULL, &error);
    g_autoptr(Document) document = input ? document_read(input, NULL, NULL, &error) : NULL;
    g_assert_true(!document != !error);
    if (!document || !document->result_count)
        return 0;
    Budget budget = {.limit = G_MAXSIZE};
    g_autoptr(Workbench) workbench = workbench_open_scratch(&budget, "scratch", NULL);
    Session session = {workbench, .budget = &budget, .progress.report = ignore_progress,
                       .on_notice = ignore_notice};
    InputTable item = {.is_stream = true,
                       .path = (char *)path,
                       .title = "input",
                       .stem = "input",
                       .budget = &budget};
    g_autoptr(GPtrArray) snapshots =
        results_import(&session, &(IngestRequest){0}, &item, NULL, &error);
    /* What the reader lets through, the workbench must take. */
    g_assert_true(snapshots || !strstr(error->message, "workbench scratch"));
    return 0;
}
