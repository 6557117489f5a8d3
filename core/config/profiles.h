/* The settings of several clusters, for --profiles and --all-profiles. */
#ifndef FLINTOP_CONFIG_PROFILES_H
#define FLINTOP_CONFIG_PROFILES_H

#include "core/config/settings.h"

struct profile_list {
    struct settings **items; /* at least one; each has a settings_profile, unless it is the only one */
    size_t count;
};

/* `names` is "prod,test"; NULL stands for every profile of the config file. Overrides in `input` apply to
 * each, so one that describes a single cluster, such as a URL or a login, is ERROR_USAGE. */
MUST_CHECK int profile_list_load(struct profile_list *out, const struct settings_input *input,
                                 const char *names, struct error *err);
/* The one cluster that `input` itself names. */
MUST_CHECK int profile_list_load_one(struct profile_list *out, const struct settings_input *input,
                                     struct error *err);
void profile_list_free(struct profile_list *list);

#endif
