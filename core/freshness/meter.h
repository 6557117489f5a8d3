/* What measurements read files and Glue through, and the count of their requests. It serves one thread. */
#ifndef FLINTOP_FRESHNESS_METER_H
#define FLINTOP_FRESHNESS_METER_H

#include "core/aws/client.h"
#include "core/config/settings.h"
#include "core/storage/storage.h"

struct meter {
    const struct settings *settings;
    struct storage *storage; /* read-only */
    struct aws_client *aws;
    int64_t requests; /* so far; a listing counts one for each thousand names, as S3's does */
};

/* Makes no request. `cancelled` may be NULL. */
struct meter meter_open(const struct settings *settings, int64_t timeout_ms, const atomic_bool *cancelled);
void meter_close(struct meter *meter);

/* A location that the cluster or a checkpoint names is read only under lag.locations: else ERROR_REFUSED. */
MUST_CHECK int meter_check_listed(const struct meter *meter, const char *what, const char *location,
                                  struct error *err);
MUST_CHECK int meter_list(struct meter *meter, const struct storage_listing *listing, struct error *err);
/* Visits each line of a file of any size, without its end, and holds one in memory. A line of more than a
 * megabyte is ERROR_MALFORMED. */
typedef int line_visitor(void *context, size_t number, const char *line, struct error *err);
MUST_CHECK int meter_read_lines(struct meter *meter, const char *uri, line_visitor *visit, void *context,
                                struct error *err);

#endif
