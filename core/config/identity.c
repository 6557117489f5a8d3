#include "core/config/identity.h"

/* The profile comes first, since several clusters may share a label such as "production". */
const char *settings_cluster_name(const struct settings *settings)
{
    return text_or(settings->profile, text_or(settings->cluster.label, settings->cluster.url));
}
