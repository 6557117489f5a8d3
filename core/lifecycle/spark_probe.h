/* Finding out whether statements reach Spark at all. */
#ifndef FLINTOP_LIFECYCLE_SPARK_PROBE_H
#define FLINTOP_LIFECYCLE_SPARK_PROBE_H

#include "core/http/client.h"

/* Runs a statement that changes nothing through the profile's plugin, and waits up to spark.start_timeout for
 * the plugin to return. ERROR_NOT_FOUND when the profile names none; ERROR_READ_ONLY in read-only mode. */
int spark_probe(struct http_client *http, struct error *err);

#endif
