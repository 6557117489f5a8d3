/* What an index is: the _meta of its data index. */
#ifndef FLINTOP_MODEL_DEFINITION_H
#define FLINTOP_MODEL_DEFINITION_H

#include "core/model/name.h"
#include "core/model/options.h"

#define HOME_FORMAT 1

/* _meta.properties.flintop = {format, installation, host, key}: the mark of a local index. If the mark is
 * damaged or too new, the index is local and malformed, and these are "". */
struct home {
    const char *installation, *host;
    const char *key; /* a random id, checked: it names the index in that installation's registry */
};

/* Immutable and shared by reference. Everything else points into `meta`, and may be NULL if it is malformed.
 */
struct definition {
    json_t *meta;
    const char *malformed; /* what could not be understood, or NULL */
    enum kind kind;
    enum mode mode;
    const char *name, *source, *latest_id, *filter;
    const json_t *options; /* an object of strings */
    const json_t *columns; /* Flint's indexedColumns */
    bool local;
    struct home home;

    _Atomic int references;
};

/* Takes a reference to `meta`. Never fails: see `malformed`. */
struct definition *definition_new(json_t *meta);
struct definition *definition_ref(struct definition *definition);
void definition_unref(struct definition *definition);

/* Lends an option, or NULL. `definition` may be NULL. */
const char *definition_option(const struct definition *definition, const char *name);
/* Whether it may be given scheduler_mode, which Flint before 0.5 rejects: it has one, or a later version. */
bool definition_knows_scheduler(const struct definition *definition);
/* Lends the ids of the job on EMR Serverless that wrote the definition; both NULL if none did. */
struct emr_ids {
    const char *job, *application;
} definition_emr_ids(const struct definition *definition);
/* Lends catalog.database.table, or the view's own name; or NULL. */
const char *definition_subject(const struct definition *definition);
/* Its first part in lower case, for the caller to free; or NULL. */
char *definition_catalog(const struct definition *definition);

#endif
