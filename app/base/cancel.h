/* The token by which a session's long work is stopped. Loops on any thread test it now and then.
 *
 * Work stops for one of two reasons. The user has cancelled it, which lasts for the whole session.
 * Or something has failed where no error can be returned, such as a temporary file behind a growing
 * buffer. That lasts until the end of the step that met it, and later steps run as usual.
 *
 * A NULL token is never cancelled. */
#pragma once

#include "error.h"

#include <stdatomic.h>

/* Start from {0}. */
typedef struct {
    atomic_bool is_cancelled;
    _Atomic(char *) failure; /* the message of the step's first failure; or NULL */
} CancelToken;

/* Stops all work of the session. Safe in a signal handler. */
static inline void cancel_request(CancelToken *token)
{
    token->is_cancelled = true;
}

/* Stops the current step with an error. If there are several, the first is reported. */
G_GNUC_PRINTF(2, 3) void cancel_fail_step(CancelToken *token, const char *format, ...);

/* Forgets the step's failure. Call it when the step has reported it, and its threads have ended. */
void cancel_end_step(CancelToken *token);

/* Whether work should stop, for either reason. */
static inline bool cancel_is_requested(const CancelToken *token)
{
    return token && (token->is_cancelled || token->failure);
}

/* Fails with ASSAY_ERROR_INTERRUPTED if work should stop. The message gives the reason. */
bool cancel_check(const CancelToken *token, GError **error);
