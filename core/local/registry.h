/* This installation and its local indices. A job takes its paths from here, never from the cluster. */
#ifndef FLINTOP_LOCAL_REGISTRY_H
#define FLINTOP_LOCAL_REGISTRY_H

#include "core/base/encoding.h"
#include "core/config/settings.h"
#include "core/model/row.h"

/* Reads the installation's id; "" if it has none yet, unless `create`. Safe against a racing first use. */
MUST_CHECK int installation_id(char id[RANDOM_ID_SIZE], const struct settings *settings, bool create,
                               struct error *err);

/* One installation may be used with several state folders, as from cron and from a shell, and each holds the
 * locks of the jobs that were started with it. */
MUST_CHECK int installation_add_state_folder(const struct settings *settings, struct error *err);
/* Adds those that were recorded, without the one in use. */
MUST_CHECK int installation_other_state_folders(struct text_list *folders, const struct settings *settings,
                                                struct error *err);

/* Owns its text. */
struct local_index {
    char *key; /* a random id, as in the index's mark */
    char *cluster, *name, *table;
    char *checkpoint; /* an absolute folder */
};

/* Adds it, or replaces the one with its key. */
MUST_CHECK int local_index_save(const struct settings *settings, const struct local_index *index,
                                struct error *err);
/* ERROR_NOT_FOUND if there is none. */
MUST_CHECK int local_index_load(struct local_index *out, const struct settings *settings, const char *key,
                                struct error *err);
/* A missing one is fine. */
MUST_CHECK int local_index_remove(const struct settings *settings, const char *key, struct error *err);
void local_index_clear(struct local_index *index);
/* Release 0.1.0 stored a relative checkpoint_location as it was typed. If `options`, which were exported from
 * `row`, have one, replaces it with the folder in this machine's record. Without a record it stays. */
void local_index_resolve_checkpoint(json_t *options, const struct settings *settings,
                                    const struct index_row *row);

struct local_indices {
    struct local_index *items;
    size_t count;
    struct text_list damaged; /* a message for each file that cannot be read; those are not among the items */
};

MUST_CHECK int local_indices_list(struct local_indices *out, const struct settings *settings,
                                  struct error *err);
void local_indices_free(struct local_indices *indices);

#endif
