#include "core/store/request.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"

void store_back_off(int attempt)
{
    if (attempt > 0)
        clock_sleep_ms((25 << attempt) + random_below(25U << attempt));
}

char *store_path(const char *name, const char *rest)
{
    char *escaped = url_escape(name);
    char *path = xasprintf("/%s%s", escaped, rest);
    free(escaped);
    return path;
}

int store_request(json_t **out, struct http_client *http, const char *method, const char *name,
                  const char *rest, const json_t *body, struct error *err)
{
    char *path = store_path(name, rest);
    int rc = http_json(out, http, method, path, body, err);
    free(path);
    return rc;
}

int store_ensure_index(struct http_client *http, const char *name, const char *fields, struct error *err)
{
    json_t *body = json_pack("{s:{s:i, s:i, s:s}, s:{s:b, s:o}}", "settings", "number_of_shards", 1,
                             "number_of_replicas", 0, "auto_expand_replicas", "0-2", "mappings", "dynamic",
                             false, "properties", json_loads(fields, 0, NULL));
    int rc = -1;
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        rc = store_request(NULL, http, "GET", name, "?filter_path=*.settings.index.uuid", NULL, err);
        if (rc == 0 || err->kind != ERROR_NOT_FOUND)
            break;
        rc = store_request(NULL, http, "PUT", name, "", body, err);
        if (rc == 0 || (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_EXISTS))
            break;
    }
    json_decref(body);
    return rc < 0 ? error_prefix(err, "cannot create %s", name) : 0;
}

int store_change(struct http_client *http, const char *method, const char *path, const json_t *body,
                 struct error *err)
{
    bool in_doubt = false;
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        json_t *reply = NULL;
        int rc = http_json(&reply, http, method, path, body, err);
        bool acknowledged = json_true_at(reply, "acknowledged");
        json_decref(reply);
        if (acknowledged)
            return 0;
        if (rc == 0)
            error_set(err, ERROR_UNREACHABLE, "the cluster did not acknowledge the change in time");
        if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_MALFORMED)
            break;
        in_doubt = true;
    }
    if (in_doubt && err->kind != ERROR_NOT_FOUND)
        err->kind = ERROR_UNREACHABLE;
    return -1;
}
