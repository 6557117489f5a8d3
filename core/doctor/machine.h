/* Checks of this machine: its config file, folders and plugins. */
#ifndef FLINTOP_DOCTOR_MACHINE_H
#define FLINTOP_DOCTOR_MACHINE_H

#include "core/doctor/diagnosis.h"

/* Start with the first two. The checks fill the rest. */
struct machine_check {
    struct diagnosis *diagnosis;
    const struct settings *settings;
    bool folders_usable;
    struct text_list spark_plugins; /* those that are configured and ready */
    const char *failed_plugin;      /* one of them that a statement did not get through */
};

void check_files(struct machine_check *machine);
/* `with_spark` also runs a harmless statement through the profile's plugin. */
void check_plugins(struct machine_check *machine, bool with_spark);

#endif
