/* The doctor's check of the [notify NAME] and [policy NAME] sections. */
#ifndef FLINTOP_DOCTOR_NOTIFY_H
#define FLINTOP_DOCTOR_NOTIFY_H

#include "core/doctor/diagnosis.h"

/* Sends a test notice to each receiver. */
void check_notices(struct diagnosis *diagnosis, const struct settings *settings);

#endif
