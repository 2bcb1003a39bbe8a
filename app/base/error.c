#include "error.h"

#include <stdatomic.h>

/* G_DEFINE_QUARK would cache it unguarded, and two threads can fail at once. */
GQuark assay_error_quark(void)
{
    return g_quark_from_static_string("assay");
}

static atomic_bool is_interrupted;
static _Atomic(char *) interrupt_cause;

void error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(ASSAY_ERROR, ASSAY_ERROR_FAILED, format, arguments));
    va_end(arguments);
}

void interrupt_request(void)
{
    is_interrupted = true;
}

void interrupt_with(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!atomic_compare_exchange_strong(&interrupt_cause, &(char *){NULL}, cause))
        g_free(cause);
    interrupt_request();
}

bool interrupt_is_requested(void)
{
    return is_interrupted;
}

bool interrupt_check(GError **error)
{
    if (!is_interrupted)
        return true;
    const char *cause = interrupt_cause;
    g_set_error_literal(error, ASSAY_ERROR, ASSAY_ERROR_INTERRUPTED,
                        cause ? cause : "interrupted.");
    return false;
}
