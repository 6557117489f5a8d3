/* What a plugin is told: as it travels, and opened into the structs that the plugin reads. */
#ifndef FLINTOP_PLUGIN_JOB_SPEC_H
#define FLINTOP_PLUGIN_JOB_SPEC_H

#include <flintop/plugin.h>

#include "core/base/struct_json.h"
#include "core/config/settings.h"
#include "core/model/definition.h"

/* Only `operation` is always set. */
struct job_spec {
    const char *operation, *index, *datasource, *state, *statement;
    const char *job_id, *application_id; /* the entry's */
    bool force;
    json_t *meta, *table;
    const char *plugin, *plugin_path; /* once one is chosen */
};

extern const struct member job_spec_members[];

/* Must not move once opened: `job` points into it. */
struct opened_spec {
    struct flintop_job job;
    struct flintop_index index;
    struct flintop_table table;
    struct definition *definition; /* NULL when there is no index */

    struct flintop_type *types; /* the table's columns, then the index's */
    size_t type_count;
};

/* What `spec` points to, and `settings`, must outlive it. It lasts until the process ends. */
MUST_CHECK int job_spec_open(struct opened_spec *opened, const struct job_spec *spec,
                             const struct settings *settings, struct error *err);

#endif
