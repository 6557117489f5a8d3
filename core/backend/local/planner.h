/* Indices over local tables, whose jobs flintop runs itself. */
#ifndef FLINTOP_BACKEND_LOCAL_PLANNER_H
#define FLINTOP_BACKEND_LOCAL_PLANNER_H

#include "core/backend/backend.h"

extern const struct backend local_backend;

#endif
