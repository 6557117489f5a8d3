/* Finding out whether flintop can do its work here, and what to change if not. It sends only reads, so what
 * only a write could show is reported as not known. */
#ifndef FLINTOP_DOCTOR_DOCTOR_H
#define FLINTOP_DOCTOR_DOCTOR_H

#include "core/doctor/diagnosis.h"

struct doctor_options {
    bool with_spark;   /* also run a harmless statement through the profile's plugin */
    bool with_notices; /* also send a test notice to each receiver */
    /* Told of each finding once it is complete, since some checks are slow. May be NULL. */
    void (*found)(const struct finding *finding);
};

void doctor_examine(struct diagnosis *out, const struct settings *settings,
                    const struct doctor_options *options);

#endif
