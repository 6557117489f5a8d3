#include "core/doctor/doctor.h"

#include "core/doctor/aws.h"
#include "core/doctor/manager.h"
#include "core/doctor/notify.h"
#include "core/doctor/sources.h"

void doctor_examine(struct diagnosis *out, const struct settings *settings,
                    const struct doctor_options *options)
{
    *out = (struct diagnosis){.found = options->found};
    struct machine_check machine = {.diagnosis = out, .settings = settings};
    struct cluster_check cluster = {.diagnosis = out, .settings = settings};
    check_files(&machine);
    bool connected = check_cluster(&cluster);
    check_aws_identity(out, settings);
    check_plugins(&machine, options->with_spark);
    if (connected) {
        check_job_manager(&cluster, options->with_spark);
        check_sources(&machine, &cluster);
    }
    if (options->with_notices)
        check_notices(out, settings);
    http_client_free(cluster.http);
    text_list_free(&machine.spark_plugins);
}
