#include "cancel.h"

void cancel_fail_step(CancelToken *token, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!token || !atomic_compare_exchange_strong(&token->failure, &(char *){NULL}, message))
        g_free(message);
}

void cancel_end_step(CancelToken *token)
{
    g_free(atomic_exchange(&token->failure, NULL));
}

bool cancel_check(const CancelToken *token, GError **error)
{
    if (!cancel_is_requested(token))
        return true;
    const char *failure = token->failure;
    g_set_error_literal(error, ASSAY_ERROR, ASSAY_ERROR_INTERRUPTED,
                        failure ? failure : "interrupted.");
    return false;
}
