/* A brief, opened into the structs that a plugin reads. */
#ifndef FLINTOP_JOB_BRIEF_H
#define FLINTOP_JOB_BRIEF_H

#include <flintop/plugin.h>

#include "core/config/settings.h"
#include "core/model/definition.h"

/* Must not move once opened: `job` points into it. */
struct brief {
    struct flintop_job job;
    struct flintop_index index;
    struct flintop_table table;
    struct definition *definition; /* NULL when there is no index */

    struct flintop_type *types; /* the table's columns, then the index's */
    size_t type_count;
    void **blocks; /* everything else that was allocated */
    size_t block_count;
};

/* `json` and `settings` must outlive it. Close it even if this fails. */
int brief_open(struct brief *brief, const json_t *json, const struct settings *settings, const char *plugin,
               const char *plugin_path, struct error *err);
void brief_close(struct brief *brief);
/* Frees `block` with the brief. */
void *brief_keep(struct brief *brief, void *block);

#endif
