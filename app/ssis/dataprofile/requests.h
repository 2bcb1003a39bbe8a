/* Answers the requests of SSIS's Data Profiling Task for some snapshots. */
#pragma once

#include "document.h"
#include "store/session.h"

typedef struct {
    GPtrArray *all;
    GPtrArray *valid;    /* the requests that have no error */
    GPtrArray *failures; /* of GError: what could not be answered, and why */
} Requests;

/* Fails if a file has no request. A request with an error is added to `failures`. */
Requests *requests_read(const Session *session, const char *const *paths, GError **error);
void requests_free(Requests *requests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Requests, requests_free)

/* Lists the tables that the valid requests name, each as SCHEMA.TABLE or TABLE. */
GStrv requests_list_tables(const Requests *requests);

/* Answers the requests for each snapshot in a transaction of its own. The new answers replace
 * earlier ones, unless no request could be answered. Returns the snapshots that got answers, which
 * it borrows. */
GPtrArray *requests_answer(const Session *session, Requests *requests, const GPtrArray *snapshots,
                           GError **error);
