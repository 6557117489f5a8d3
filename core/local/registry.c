#include "core/local/registry.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/map.h"
#include "core/local/checkpoint.h"
#include "core/local/stored.h"
#include "core/model/location.h"

#define INSTALLATION_FORMAT 1
#define INDEX_FORMAT 1
#define INDEX_FOLDER "indices"
#define STATE_RECORD_FORMAT 1
#define STATE_RECORD_FOLDER "state-folders"

MUST_CHECK static int read_installation(char id[RANDOM_ID_SIZE], const char *path, struct error *err)
{
    json_t *stored = NULL;
    struct error why;
    if (json_load_versioned(&stored, path, INSTALLATION_FORMAT, &why) < 0)
        return why.kind == ERROR_NOT_FOUND ? 0 : error_copy(err, &why);
    const char *found = text_or(json_text_at(stored, "id"), "");
    bool valid = random_id_valid(found);
    if (valid)
        text_copy(id, RANDOM_ID_SIZE, found);
    json_decref(stored);
    return valid ? 0 : error_set(err, ERROR_MALFORMED, "%s is damaged: it holds no id", path);
}

MUST_CHECK static int create_installation(const char *folder, const char *path, struct error *err)
{
    char id[RANDOM_ID_SIZE];
    random_id(id);
    json_t *stored = json_pack("{s:s}", "id", id);
    struct error why;
    int rc = stored_create(folder, path, stored, INSTALLATION_FORMAT, &why);
    json_decref(stored);
    return rc < 0 && why.kind != ERROR_CONFLICT ? error_copy(err, &why) : 0;
}

int installation_id(char id[RANDOM_ID_SIZE], const struct settings *settings, bool create, struct error *err)
{
    const char *folder = settings->data_dir;
    char *path = xasprintf("%s/installation" STORED_SUFFIX, folder);
    id[0] = '\0';
    int rc = read_installation(id, path, err);
    if (rc == 0 && create && !id[0])
        rc = create_installation(folder, path, err) < 0 ? -1 : read_installation(id, path, err);
    free(path);
    return rc;
}

int installation_add_state_folder(const struct settings *settings, struct error *err)
{
    const char *state = settings->state_dir;
    char *path = xasprintf("%s/" STATE_RECORD_FOLDER "/%016llx" STORED_SUFFIX, settings->data_dir,
                           (unsigned long long)hash_text(0, state));
    json_t *stored = json_object();
    json_set_text(stored, "path", state);
    int rc = access(path, F_OK) == 0 ? 0 : json_save_versioned(path, stored, STATE_RECORD_FORMAT, err);
    json_decref(stored);
    free(path);
    return rc;
}

int installation_other_state_folders(struct text_list *folders, const struct settings *settings,
                                     struct error *err)
{
    char *records = xasprintf("%s/" STATE_RECORD_FOLDER, settings->data_dir);
    struct text_list names = {0};
    int rc = stored_list(&names, records, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        char *path = xasprintf("%s/%s" STORED_SUFFIX, records, names.items[i]);
        json_t *stored = NULL;
        rc = json_load_versioned(&stored, path, STATE_RECORD_FORMAT, err);
        const char *state = json_text_at(stored, "path");
        if (text_has_prefix(state, "/") && !text_equal(state, settings->state_dir) &&
            !text_list_has(folders, state))
            text_list_add(folders, state);
        json_decref(stored);
        free(path);
    }
    text_list_free(&names);
    free(records);
    return rc;
}

/* A key comes from the cluster. NULL if it is not one that this program could have made. */
static char *index_path(const struct settings *settings, const char *key)
{
    if (!key || !random_id_valid(key))
        return NULL;
    return xasprintf("%s/" INDEX_FOLDER "/%s" STORED_SUFFIX, settings->data_dir, key);
}

static bool is_complete(const struct local_index *index)
{
    return index->cluster && index->name && index->table &&
           (text_has_prefix(index->checkpoint, "/") || checkpoint_is_remote(index->checkpoint));
}

int local_index_save(const struct settings *settings, const struct local_index *index, struct error *err)
{
    char *path = is_complete(index) ? index_path(settings, index->key) : NULL;
    if (!path)
        return error_set(
            err, ERROR_FAILED,
            "a local index needs a key, a cluster, a name, a table and an absolute checkpoint folder");
    json_t *stored = json_object();
    json_set_text(stored, "cluster", index->cluster);
    json_set_text(stored, "name", index->name);
    json_set_text(stored, "table", index->table);
    json_set_text(stored, "checkpoint", index->checkpoint);
    int rc = json_save_versioned(path, stored, INDEX_FORMAT, err);
    json_decref(stored);
    free(path);
    return rc;
}

MUST_CHECK static int read_index(struct local_index *out, const char *path, const char *key,
                                 struct error *err)
{
    json_t *stored = NULL;
    if (json_load_versioned(&stored, path, INDEX_FORMAT, err) < 0)
        return -1;
    struct local_index index = {
        .key = xstrdup(key),
        .cluster = xstrdup(json_text_at(stored, "cluster")),
        .name = xstrdup(json_text_at(stored, "name")),
        .table = xstrdup(json_text_at(stored, "table")),
        .checkpoint = xstrdup(json_text_at(stored, "checkpoint")),
    };
    json_decref(stored);
    if (!is_complete(&index)) {
        local_index_clear(&index);
        return error_set(err, ERROR_MALFORMED, "%s is damaged: it lacks a cluster, name, table or checkpoint",
                         path);
    }
    *out = index;
    return 0;
}

int local_index_load(struct local_index *out, const struct settings *settings, const char *key,
                     struct error *err)
{
    char *path = index_path(settings, key);
    if (!path)
        return error_set(err, ERROR_NOT_FOUND, "no local index has the key '%.40s'", text_or(key, ""));
    int rc = read_index(out, path, key, err);
    free(path);
    return rc;
}

int local_index_remove(const struct settings *settings, const char *key, struct error *err)
{
    char *path = index_path(settings, key);
    int rc = path && unlink(path) < 0 && errno != ENOENT ? error_errno(err, "cannot remove %s", path) : 0;
    free(path);
    return rc;
}

void local_index_resolve_checkpoint(json_t *options, const struct settings *settings,
                                    const struct index_row *row)
{
    const char *key = row->definition ? row->definition->home.key : NULL;
    struct local_index index = {0};
    if (location_is_relative(json_text_at(options, "checkpoint_location")) && !text_is_empty(key) &&
        local_index_load(&index, settings, key, NULL) == 0 && text_equal(index.name, row->name))
        json_set_text(options, "checkpoint_location", index.checkpoint);
    local_index_clear(&index);
}

void local_index_clear(struct local_index *index)
{
    free(index->key);
    free(index->cluster);
    free(index->name);
    free(index->table);
    free(index->checkpoint);
    *index = (struct local_index){0};
}

int local_indices_list(struct local_indices *out, const struct settings *settings, struct error *err)
{
    *out = (struct local_indices){0};
    char *folder = xasprintf("%s/" INDEX_FOLDER, settings->data_dir);
    struct text_list keys = {0};
    int rc = stored_list(&keys, folder, err);
    for (size_t i = 0; rc == 0 && i < keys.count; i++) {
        struct local_index index = {0};
        struct error why;
        if (local_index_load(&index, settings, keys.items[i], &why) == 0)
            *ARRAY_PUSH(out->items, out->count) = index;
        else if (why.kind != ERROR_NOT_FOUND)
            text_list_add(&out->damaged, why.message);
    }
    text_list_free(&keys);
    free(folder);
    return rc;
}

void local_indices_free(struct local_indices *indices)
{
    for (size_t i = 0; i < indices->count; i++)
        local_index_clear(&indices->items[i]);
    free(indices->items);
    text_list_free(&indices->damaged);
    *indices = (struct local_indices){0};
}
