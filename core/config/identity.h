/* The names by which others know a cluster, and whoever changes it. */
#ifndef FLINTOP_CONFIG_IDENTITY_H
#define FLINTOP_CONFIG_IDENTITY_H

#include "core/config/settings.h"

/* For metrics and notices: the profile, else cluster.label, else the URL. */
const char *settings_cluster_name(const struct settings *settings);
/* "user@host", or "policy NAME (user@host)". The caller frees it. */
char *settings_operator(const struct settings *settings);
/* A copy, under which changes are made in a policy's name. */
MUST_CHECK int settings_for_policy(struct settings **out, const struct settings *settings, const char *policy,
                                   struct error *err);

#endif
