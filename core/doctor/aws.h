/* Who flintop is to AWS. */
#ifndef FLINTOP_DOCTOR_AWS_H
#define FLINTOP_DOCTOR_AWS_H

#include "core/doctor/diagnosis.h"

/* Adds a finding if the cluster is signed for. */
void check_aws_identity(struct diagnosis *diagnosis, const struct settings *settings);

#endif
