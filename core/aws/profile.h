/* A profile in the shared files, ~/.aws/config and ~/.aws/credentials. */
#ifndef FLINTOP_AWS_PROFILE_H
#define FLINTOP_AWS_PROFILE_H

#include "core/base/json.h"

struct aws_profile {
    const char *name;
    bool chosen; /* by the options or the environment, rather than being the default */
    /* Each file whole, as an object of sections. A copy of this struct with another name is another profile.
     */
    json_t *config, *credentials;
};

/* `name` may be NULL, and must outlive the profile, as must the environment. Missing files are empty. Clear
 * it either way. */
MUST_CHECK int aws_profile_read(struct aws_profile *out, const char *name, struct error *err);
void aws_profile_clear(struct aws_profile *profile);

/* These lend what they give, or give NULL. An empty value counts as none. */

/* The profile's section in one of its two files. */
const json_t *aws_profile_in(const struct aws_profile *profile, const json_t *file);
/* From the credentials file, or else the config file. */
const char *aws_profile_value(const struct aws_profile *profile, const char *key);
/* From the environment, or else the profile. */
const char *aws_profile_setting(const struct aws_profile *profile, const char *variable, const char *key);
bool aws_profile_flag(const struct aws_profile *profile, const char *variable, const char *key);
/* A section of the config file such as [sso-session NAME]. */
const json_t *aws_profile_section(const struct aws_profile *profile, const char *kind, const char *name);

/* Expands a leading "~/". The caller frees it. */
char *aws_home_path(const char *path) NEVER_NULL;

#endif
