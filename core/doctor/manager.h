/* The check of the plugin that is asked about jobs on Spark. */
#ifndef FLINTOP_DOCTOR_MANAGER_H
#define FLINTOP_DOCTOR_MANAGER_H

#include "core/doctor/cluster.h"

/* Tries it on the job of some index. `with_spark` also lets it try a change that is harmless. */
void check_job_manager(const struct cluster_check *cluster, bool with_spark);

#endif
