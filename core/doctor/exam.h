/* What the checks behind doctor.h share. */
#ifndef FLINTOP_DOCTOR_EXAM_H
#define FLINTOP_DOCTOR_EXAM_H

#include "core/doctor/doctor.h"
#include "core/http/client.h"

struct exam {
    const struct settings *settings;
    const struct doctor_options *options;
    struct diagnosis *diagnosis;
    struct http_client *http; /* read-only */

    /* What earlier checks tell later ones. */
    struct ability write; /* as far as the user's rights go */
    bool secured;         /* the security plugin is there, or may be */
    bool folders_usable, lacks_basic_read;
    char version[32];
    struct text_list spark_plugins; /* those that are configured and ready */
    const char *failed_plugin;      /* one of them that a statement did not get through */
};

/* `advice` may be NULL. */
void exam_report(struct exam *exam, enum finding_level level, const char *topic, const char *advice,
                 const char *format, ...) PRINTF_LIKE(5, 6);

/* machine.c */
void exam_config(struct exam *exam);
void exam_folders(struct exam *exam);
void exam_plugins(struct exam *exam);
void exam_spark(struct exam *exam);

/* cluster.c. The others need a connection, which the first gives or not. */
bool exam_connection(struct exam *exam);
void exam_access(struct exam *exam);
void exam_permissions(struct exam *exam);
void exam_clock(struct exam *exam);

/* sources.c */
void exam_sources(struct exam *exam);

#endif
