/* What a plugin is told: as JSON on its way, and opened into the structs that the plugin reads. */
#ifndef FLINTOP_PLUGIN_JOB_SPEC_H
#define FLINTOP_PLUGIN_JOB_SPEC_H

#include <flintop/plugin.h>

#include "core/config/settings.h"
#include "core/model/definition.h"

/* A brief is what a plugin is told, as JSON; it becomes a struct flintop_job in the child. `meta`, `table`
 * and `state` may be NULL. Add "statement" (text) and "force" (boolean) as they apply. */
json_t *job_spec_new(const char *operation, const char *index, const char *datasource, json_t *meta,
                     const char *state, json_t *table);

/* Must not move once opened: `job` points into it. */
struct job_spec {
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
int job_spec_open(struct job_spec *brief, const json_t *json, const struct settings *settings,
                  const char *plugin, const char *plugin_path, struct error *err);
void job_spec_close(struct job_spec *brief);
/* Frees `block` with the brief. */
void *job_spec_keep(struct job_spec *brief, void *block);

#endif
