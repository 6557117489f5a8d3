#include "core/config/profiles.h"

#include <stdlib.h>
#include <string.h>

#include "core/config/table.h"

MUST_CHECK static int add(struct profile_list *list, const struct settings_input *input, struct error *err)
{
    struct settings *settings = NULL;
    if (settings_load(&settings, input, err) < 0)
        return -1;
    *ARRAY_PUSH(list->items, list->count) = settings;
    return 0;
}

int profile_list_load_one(struct profile_list *out, const struct settings_input *input, struct error *err)
{
    *out = (struct profile_list){0};
    return add(out, input, err);
}

/* One cluster's login or Spark command must not reach the others. */
MUST_CHECK static int check_overrides(const struct settings_input *input, struct error *err)
{
    if (input->profile)
        return error_set(err, ERROR_USAGE,
                         "--profile names one cluster, and cannot go with several profiles");
    for (size_t i = 0; i < input->overrides.count; i++) {
        const char *text = input->overrides.items[i];
        char *key = xstrndup(text, strcspn(text, "="));
        const struct setting *setting = setting_find(key);
        bool of_one = text_has_prefix(key, "plugin.") ||
                      (setting && (setting->of_one_cluster || setting->type == SETTING_URL));
        if (of_one)
            error_format(
                err, ERROR_USAGE,
                "%s describes one cluster, and cannot go with several profiles: set it in each profile", key);
        free(key);
        if (of_one)
            return -1;
    }
    return 0;
}

MUST_CHECK static int list_all(struct text_list *names, const struct settings_input *input, struct error *err)
{
    struct settings_input quiet = *input;
    struct settings *settings = NULL;
    quiet.offline = true; /* so that no password command runs */
    if (settings_load(&settings, &quiet, err) < 0)
        return -1;
    const struct text_list *all = &settings->profiles;
    for (size_t i = 0; i < all->count; i++)
        text_list_add(names, all->items[i]);
    if (names->count == 0)
        error_format(err, ERROR_USAGE,
                     "there are no profiles: add a [profile NAME] section for each cluster to %s",
                     text_or(settings->config_path, "the config file"));
    settings_free(settings);
    return names->count > 0 ? 0 : -1;
}

MUST_CHECK static int list_named(struct text_list *names, const char *text, struct error *err)
{
    for (const char *at = text;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        char *name = xstrndup(at, length);
        at += length;
        while (length > 0 && name[length - 1] == ' ')
            name[--length] = '\0';
        if (length > 0 && !text_list_has(names, name))
            text_list_add(names, name);
        free(name);
        /* As when a shell variable is unset: watching fewer clusters than was meant would go unnoticed. */
        if (length == 0)
            return error_set(err, ERROR_USAGE, "a name is missing in the list of profiles \"%s\"", text);
        if (!*at)
            return 0;
    }
}

int profile_list_load(struct profile_list *out, const struct settings_input *input, const char *names,
                      struct error *err)
{
    struct text_list wanted = {0};
    *out = (struct profile_list){0};
    int rc = check_overrides(input, err);
    if (rc == 0)
        rc = names ? list_named(&wanted, names, err) : list_all(&wanted, input, err);
    for (size_t i = 0; rc == 0 && i < wanted.count; i++) {
        struct settings_input one = *input;
        one.profile = wanted.items[i];
        rc = add(out, &one, err);
    }
    text_list_free(&wanted);
    if (rc < 0)
        profile_list_free(out);
    return rc;
}

void profile_list_free(struct profile_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        settings_free(list->items[i]);
    free(list->items);
    *list = (struct profile_list){0};
}
