#include "core/config/identity.h"

#include <stdlib.h>

#include "core/base/machine.h"

/* The profile comes first, since several clusters may share a label such as "production". */
const char *settings_cluster_name(const struct settings *settings)
{
    return text_or(settings->profile, text_or(settings->cluster.label, settings->cluster.url));
}

char *settings_operator(const struct settings *settings)
{
    char *person = machine_operator();
    if (!settings->policy)
        return person;
    char *both = xasprintf("policy %s (%s)", settings->policy, person);
    free(person);
    return both;
}

int settings_for_policy(struct settings **out, const struct settings *settings, const char *policy,
                        struct error *err)
{
    json_t *json = settings_to_json(settings);
    json_set_text(json, "policy", policy);
    int rc = settings_from_json(out, json, err);
    json_decref(json);
    return rc;
}
