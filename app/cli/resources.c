#include "resources.h"

void resources_report(const Session *session)
{
    if (!session->budget->raised_limit)
        return;
    g_autofree char *size =
        g_format_size_full(session->budget->raised_limit, G_FORMAT_SIZE_IEC_UNITS);
    session_notice(
        session,
        "this work all but stood still within --memory, so up to %s stayed resident.\n"
        "  The excess was cached pages of temporary files, which the system can take back.",
        size);
}
