#include "core/aws/profile.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/command_line.h"
#include "core/base/ini_file.h"
#include "core/base/machine.h"

char *aws_home_path(const char *path)
{
    if (!text_has_prefix(path, "~/"))
        return xasprintf("%s", path);
    char *home = machine_home();
    char *whole = xasprintf("%s%s", text_or(home, "."), path + 1);
    free(home);
    return whole;
}

/* The AWS CLI writes a name that has spaces in quotes: [profile 'on call']. */
static json_t *section_for(json_t *file, const char *heading)
{
    struct text_list words = {0};
    bool two_words = command_line_split(&words, heading, NULL, 0, NULL) == 0 && words.count == 2;
    char *plain = two_words ? text_list_join(&words, " ") : xstrdup(heading);
    if (!json_object_get(file, plain))
        json_object_set_new_nocheck(file, plain, json_object());
    json_t *section = json_object_get(file, plain);
    free(plain);
    text_list_free(&words);
    return section;
}

MUST_CHECK static int read_file(json_t *out, const char *variable, const char *usual, struct error *err)
{
    char *path = aws_home_path(text_or(getenv(variable), usual));
    struct ini_file file = {0};
    struct error why;
    int rc = 0;
    if (ini_file_read(&file, path, INI_AWS, &why) < 0 && why.kind != ERROR_NOT_FOUND)
        rc = error_set(err, ERROR_USAGE, "%s", why.message);
    for (size_t i = 0; i < file.count; i++) {
        const struct ini_item *item = &file.items[i];
        json_t *section = section_for(out, item->section);
        if (item->key && *item->value) {
            text_lower(item->key);
            json_set_text(section, item->key, item->value);
        }
    }
    ini_file_free(&file);
    free(path);
    return rc;
}

int aws_profile_read(struct aws_profile *out, const char *name, struct error *err)
{
    name = text_or(name, text_or(getenv("AWS_PROFILE"), text_or(getenv("AWS_DEFAULT_PROFILE"), NULL)));
    *out = (struct aws_profile){
        .name = text_or(name, "default"),
        .chosen = name != NULL,
        .config = json_object(),
        .credentials = json_object(),
    };
    if (read_file(out->config, "AWS_CONFIG_FILE", "~/.aws/config", err) < 0)
        return -1;
    return read_file(out->credentials, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", err);
}

void aws_profile_clear(struct aws_profile *profile)
{
    json_decref(profile->config);
    json_decref(profile->credentials);
    *profile = (struct aws_profile){0};
}

static const json_t *section_in(const json_t *file, const char *kind, const char *name)
{
    char *heading = xasprintf("%s %s", kind, name);
    const json_t *section = json_object_get(file, heading);
    free(heading);
    return section;
}

/* Either file may head it either way. */
const json_t *aws_profile_in(const struct aws_profile *profile, const json_t *file)
{
    const json_t *section = section_in(file, "profile", profile->name);
    return section ? section : json_object_get(file, profile->name);
}

const char *aws_profile_value(const struct aws_profile *profile, const char *key)
{
    return text_or(json_text_at(aws_profile_in(profile, profile->credentials), key),
                   json_text_at(aws_profile_in(profile, profile->config), key));
}

const char *aws_profile_setting(const struct aws_profile *profile, const char *variable, const char *key)
{
    return text_or(getenv(variable), aws_profile_value(profile, key));
}

bool aws_profile_flag(const struct aws_profile *profile, const char *variable, const char *key)
{
    return strcasecmp(text_or(aws_profile_setting(profile, variable, key), ""), "true") == 0;
}

const json_t *aws_profile_section(const struct aws_profile *profile, const char *kind, const char *name)
{
    return name ? section_in(profile->config, kind, name) : NULL;
}
