/* The names by which others know a cluster, and whoever changes it. */
#ifndef FLINTOP_CONFIG_IDENTITY_H
#define FLINTOP_CONFIG_IDENTITY_H

#include "core/config/settings.h"

/* For metrics and notices: the profile, else cluster.label, else the URL. */
const char *settings_cluster_name(const struct settings *settings);

#endif
