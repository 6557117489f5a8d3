/* A fresh, exact look at one index, fit to act on: entries are read in real time, and absence is proved. */
#ifndef FLINTOP_WATCH_SURVEY_H
#define FLINTOP_WATCH_SURVEY_H

#include "core/model/condition.h"
#include "core/store/log.h"

/* `log` and `id` pick the entry where the caller knows it, as the dashboard does; else they are NULL. */
struct target {
    const char *name, *datasource, *log, *id;
    bool prefers_twin; /* an empty entry in another log, if there is one, to the real entry */
};

struct survey {
    struct index_row row;
    struct record record;
    char *log, *id; /* where the entry is, or would be; `log` is NULL if that cannot be told */
    char *name, *datasource, *unreadable;
};

/* What cannot be read for want of permission is PRESENCE_UNKNOWN in the row. An index that does not exist is
 * not an error: see survey_found. */
int survey_take(struct survey *out, struct http_client *http, const struct target *target, struct error *err);
void survey_free(struct survey *survey);
/* False when both entry and data index are proved absent. */
bool survey_found(const struct survey *survey);

struct limits limits_from_settings(const struct settings *settings);

#endif
