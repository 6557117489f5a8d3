/* Indices that Flint refreshes on Spark. Their statements go through a delegating plugin, and their entries
 * show the outcome. */
#ifndef FLINTOP_BACKEND_SPARK_PLANNER_H
#define FLINTOP_BACKEND_SPARK_PLANNER_H

#include "core/backend/backend.h"

extern const struct backend spark_backend;

#endif
