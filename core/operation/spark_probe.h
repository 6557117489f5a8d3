/* Finding out whether statements reach Spark at all. */
#ifndef FLINTOP_OPERATION_SPARK_PROBE_H
#define FLINTOP_OPERATION_SPARK_PROBE_H

#include "core/config/settings.h"

/* Proves through the profile's plugin that Flint runs, and reaches the log that `*log` is set to, which the
 * caller frees. That stays NULL for a plugin that brings its own proof. ERROR_NOT_FOUND when the profile
 * names no plugin; ERROR_READ_ONLY in read-only mode. */
int spark_probe(char **log, const struct settings *settings, struct error *err);
/* Only has the plugin validate a statement, which makes it check its own settings. */
int spark_probe_settings(const struct settings *settings, const char *plugin, struct error *err);

#endif
