/* Answering the requests of SSIS on some loads. */
#pragma once

#include "document.h"
#include "store/session.h"

typedef struct {
    GPtrArray *all;
    GPtrArray *sound;    /* the Requests that have no fault */
    GPtrArray *failures; /* of GError: what could not be answered, and why */
} Requests;

/* Fails if a file has none. Those that are wrong in themselves are among the failures at once. */
Requests *requests_read(const Session *session, const char *const *paths, GError **error);
void requests_free(Requests *requests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Requests, requests_free)

/* The tables that they name, each as SCHEMA.TABLE or TABLE. */
GStrv requests_list_tables(const Requests *requests);

/* Each load that some request is about gets its answers in place of earlier ones, in a transaction
 * of its own, unless none could be answered. Returns those loads, which it borrows. */
GPtrArray *requests_answer(const Session *session, Requests *requests, const GPtrArray *snapshots,
                           GError **error);
