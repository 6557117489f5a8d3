/* What a supervisor must not forget: open outages and incidents, notices not yet delivered, and attempts. The
 * leader keeps it in OpenSearch for whoever comes next, and on disk for when the cluster is away. */
#ifndef FLINTOP_SUPERVISE_STATE_H
#define FLINTOP_SUPERVISE_STATE_H

#include "core/supervise/incidents.h"
#include "core/supervise/policy.h"

/* Start from {0}. */
struct supervisor_state {
    struct outages outages;
    struct incidents incidents;
    struct budgets budgets;
    struct text_list quiet;
    char *txn; /* of the stored state that this one is, or descends from; or NULL */
    struct document_version version;
};

void supervisor_state_clear(struct supervisor_state *state);

/* Takes the stored state in place of `state`, unless that descends from it, or `writer` wrote it. */
MUST_CHECK int supervisor_state_fetch(struct supervisor_state *state, struct http_client *http,
                                      const char *writer, struct error *err);
/* Conditional: ERROR_CONFLICT once another supervisor has taken over. Nothing is done before this has
 * succeeded. */
MUST_CHECK int supervisor_state_store(struct supervisor_state *state, struct http_client *http,
                                      const char *writer, struct error *err);

/* A missing file gives an empty state. */
MUST_CHECK int supervisor_state_load(struct supervisor_state *out, const char *path, struct error *err);
MUST_CHECK int supervisor_state_save(const struct supervisor_state *state, const char *path,
                                     struct error *err);

#endif
