/* The steps of a rebuild, which make plans of their own. */
#ifndef FLINTOP_OPERATION_REBUILD_H
#define FLINTOP_OPERATION_REBUILD_H

#include "core/plan/transaction.h"

step_function step_save_rebuild, step_rebuild, step_end_rebuild;

#endif
