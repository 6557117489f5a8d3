#include "core/store/fence.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"
#include "core/model/entry.h"
#include "core/store/request.h"

int fence_list(struct text_list *aliases, struct http_client *http, const char *name, struct error *err)
{
    json_t *reply = NULL;
    if (store_request(&reply, http, "GET", name, "?filter_path=*.aliases", NULL, err) < 0)
        return err->kind == ERROR_NOT_FOUND ? 0 : error_prefix(err, "cannot read the data index's aliases");
    json_t *found = json_at(json_object_iter_value(json_object_iter(reply)), "aliases");
    for (void *alias = json_object_iter(found); alias; alias = json_object_iter_next(found, alias))
        if (text_has_prefix(json_object_iter_key(alias), LOCAL_JOB_PREFIX))
            text_list_add(aliases, json_object_iter_key(alias));
    json_decref(reply);
    return 0;
}

static void add_alias_action(json_t *actions, const char *action, const char *name, const char *alias)
{
    json_array_append_new(actions, json_pack("{s:{s:s, s:s}}", action, "index", name, "alias", alias));
}

/* A pattern for every alias that this one's job may have by the time that the request arrives. */
static void add_removal(json_t *actions, const char *name, const char *alias)
{
    int id_length = (int)strcspn(alias, ".");
    bool of_job = (size_t)id_length == strlen(LOCAL_JOB_PREFIX) + RANDOM_ID_SIZE - 1;
    char *pattern = of_job ? xasprintf("%.*s*", id_length, alias) : xstrdup(alias);
    add_alias_action(actions, "remove", name, pattern);
    free(pattern);
}

static bool is_missing(const struct error *err)
{
    return err->kind == ERROR_NOT_FOUND || err->kind == ERROR_NO_ALIAS;
}

int fence_swap(struct http_client *http, const char *name, const struct text_list *removed, const char *added,
               struct error *err)
{
    if (!removed->count && !added)
        return 0;
    json_t *actions = json_array();
    for (size_t i = 0; i < removed->count; i++)
        add_removal(actions, name, removed->items[i]);
    if (added)
        add_alias_action(actions, "add", name, added);
    json_t *body = json_pack("{s:o}", "actions", actions);
    int rc = store_change(http, "POST", "/_aliases", body, err);
    json_decref(body);
    if (rc < 0 && !added && is_missing(err))
        return 0;
    return rc < 0 ? error_prefix(err, "cannot %s the job's alias", added ? "add" : "remove") : 0;
}

int fence_remove(struct http_client *http, const char *name, const char *job_id, struct error *err)
{
    struct text_list removed = {0};
    text_list_add(&removed, job_id);
    int rc = fence_swap(http, name, &removed, NULL, err);
    text_list_free(&removed);
    return rc;
}

char *fence_alias(const char *job_id, unsigned renewals)
{
    return renewals ? xasprintf("%s.%u", job_id, renewals) : xstrdup(job_id);
}

int fence_renew(struct http_client *http, const char *name, const char *job_id, unsigned renewals,
                struct error *err)
{
    char *old = fence_alias(job_id, renewals - 1), *renewed = fence_alias(job_id, renewals);
    json_t *actions =
        json_pack("[{s:{s:s, s:s, s:b}}]", "remove", "index", name, "alias", old, "must_exist", true);
    add_alias_action(actions, "add", name, renewed);
    json_t *body = json_pack("{s:o}", "actions", actions);
    int rc = store_change(http, "POST", "/_aliases", body, err);
    json_decref(body);
    free(renewed);
    free(old);
    /* Either an earlier try has made the exchange, or the job was fenced. */
    return rc == 0 || is_missing(err) ? 0 : error_prefix(err, "cannot renew the job's alias");
}
