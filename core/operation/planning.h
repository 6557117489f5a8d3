/* What the planners of single operations share. */
#ifndef FLINTOP_OPERATION_PLANNING_H
#define FLINTOP_OPERATION_PLANNING_H

#include "core/inspect/index_lookup.h"
#include "core/operation/plan.h"
#include "core/plugin/plugins.h"

/* A planner is called once corruption cleanup, unreadable indices and others' claims are dealt with, and the
 * plan's target and guard are filled in. */
struct planning {
    struct http_client *http;
    const struct settings *settings;
    const struct request *request;
    const struct statement *statement; /* the request's, qualified; or NULL */
    const struct index_row *row;
    const json_t *source; /* the entry as stored, or NULL */
    struct verdict verdict;
    int64_t now_ms;
    struct plan *plan;
};

/* Takes `arguments`, which may be NULL. */
void plan_add_step(struct planning *planning, const char *action, json_t *arguments, const char *format, ...)
    PRINTF_LIKE(4, 5);
void plan_warn(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* What to say when it is done. */
void plan_set_success_message(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* What the plan comes to, where that is not its operation. */
void plan_set_label(struct planning *planning, const char *action);
/* The first refusal stands, and the steps are dropped. */
void plan_refuse(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
void plan_nothing(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* With --force, warns of the risk and returns true. Without, refuses for it and returns false. */
bool plan_require_force(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* Unless the state is in `states`, refuses, naming the state and what can be done from it. */
#define IN_STATE(name) (1U << STATE_##name)
bool plan_expect_state(struct planning *planning, unsigned states);
/* What can be done with the index as it is, as a clause. */
const char *plan_ways_on(const struct planning *planning);
/* Whether a write to the entry could break a transaction of Flint's, and leave it stuck for good. */
bool plan_flint_may_be_busy(const struct planning *planning);
bool plan_is_ready(const struct planning *planning);

/* A guarded write of the state and lastUpdateTime, and of `fields`, which it takes and which may be NULL. */
void plan_write_state(struct planning *planning, enum state state, json_t *fields);
/* --plugin, else a config rule, else for a Spark index the profile's; or NULL. */
const char *plan_named_plugin(const struct planning *planning, bool local);
/* For how much longer a Spark job that last showed life at `since_ms` may be writing; 0 if it cannot be. */
int64_t plan_spark_doubt_ms(const struct planning *planning, int64_t since_ms);

#endif
