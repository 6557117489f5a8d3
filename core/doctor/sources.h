/* For each data source: can its indices be seen, recovered and repaired? */
#ifndef FLINTOP_DOCTOR_SOURCES_H
#define FLINTOP_DOCTOR_SOURCES_H

#include "core/doctor/cluster.h"
#include "core/doctor/machine.h"

void check_sources(const struct machine_check *machine, const struct cluster_check *cluster);

#endif
