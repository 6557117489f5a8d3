/* From a request to a plan, in two halves: reading the facts, and deciding. Neither writes. */
#ifndef FLINTOP_OPERATION_PLAN_MAKE_H
#define FLINTOP_OPERATION_PLAN_MAKE_H

#include "core/inspect/index_lookup.h"
#include "core/plan/planner.h"

/* Always gives a plan: what cannot be read or done is a refusal. It blocks, at worst for some seconds. */
struct plan *plan_make(struct http_client *http, const struct request *request);
/* The index of a request, as its plan would see it. */
MUST_CHECK int plan_look_up(struct index_lookup *out, struct http_client *http, const struct request *request,
                            struct error *err);
/* The second half, which asks the cluster nothing. */
struct plan *plan_decide(const struct settings *settings, const struct request *request,
                         const struct facts *facts);

#endif
