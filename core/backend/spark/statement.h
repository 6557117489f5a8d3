/* The statement that asks Flint for an operation, and what it should lead to. */
#ifndef FLINTOP_BACKEND_SPARK_STATEMENT_H
#define FLINTOP_BACKEND_SPARK_STATEMENT_H

#include "core/plan/planner.h"

/* Owns everything. */
struct spark_statement {
    char *text; /* NULL once the plan is refused */
    enum goal goal;
    json_t *options; /* the index's, once it is carried out */
};

struct spark_statement spark_statement_create(struct planning *planning);
struct spark_statement spark_statement_alter(struct planning *planning, enum auto_refresh change);
/* A REFRESH, RECOVER, DROP or VACUUM. */
struct spark_statement spark_statement_plain(struct planning *planning, enum verb verb, enum goal goal);
void spark_statement_clear(struct spark_statement *statement);
/* What a statement that a plugin put in the plan should lead to; GOAL_NONE if that cannot be told. */
enum goal spark_goal_of(const char *text, const struct spark_statement *asked);

#endif
