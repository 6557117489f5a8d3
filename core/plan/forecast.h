/* How things would stand after some plans, had they been run. With it, each statement of a dry run is planned
 * after the effects of those before it. Every function takes NULL for a forecast, which changes nothing. */
#ifndef FLINTOP_PLAN_FORECAST_H
#define FLINTOP_PLAN_FORECAST_H

#include "core/local/registry.h"
#include "core/plan/plan.h"
#include "core/store/log.h"

struct forecast *forecast_new(void);
void forecast_free(struct forecast *forecast);

/* Takes in a plan that is ready. `row` and `entry` are what it was made from, or NULL for a table's. */
void forecast_learn(struct forecast *forecast, const struct plan *plan, const struct index_row *row,
                    const struct record *entry, bool stops_own_driver);
/* Lets time pass for one index, until its refusal has lapsed. */
void forecast_wait(struct forecast *forecast, const struct plan *refused);

/* If an earlier plan changed the index, replaces `row` and `entry`, which hold references. */
void forecast_index(const struct forecast *forecast, struct index_row *row, struct record *entry,
                    const char *log, const char *entry_id);
int64_t forecast_now_ms(const struct forecast *forecast, const char *index);
/* Whether its data index is one that an earlier plan creates. */
bool forecast_is_new(const struct forecast *forecast, const char *index);
bool forecast_removes_checkpoint(const struct forecast *forecast, const char *location);
/* Corrects `locations`, an object of checkpoints by index, for the indices that earlier plans changed. */
void forecast_checkpoints(const struct forecast *forecast, json_t *locations);
/* As table_load and local_index_load. */
MUST_CHECK int forecast_table(json_t **out, const struct forecast *forecast, const struct settings *settings,
                              const char *name, struct error *err);
MUST_CHECK int forecast_local_index(struct local_index *out, const struct forecast *forecast,
                                    const struct settings *settings, const char *key, struct error *err);

#endif
