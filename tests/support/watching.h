/* For tests of what flintop sees: indices and entries in bulk, and snapshots read in this process. Names are
 * the last part of an index's name, as for sandbox_index. */
#ifndef TESTS_SUPPORT_WATCHING_H
#define TESTS_SUPPORT_WATCHING_H

#include "core/poll/poller.h"
#include "tests/support/client.h"

#define AUTO_OPTIONS "\"auto_refresh\":\"true\""
#define MANUAL_OPTIONS "\"auto_refresh\":\"false\""

/* As SETTINGS and CLIENT, for the sandbox's data source alone. */
#define OWN_SETTINGS(box, ...) \
    SETTINGS((box), sandbox_text((box), "cluster.datasource=%s", (box)->datasource), __VA_ARGS__)
#define OWN_CLIENT(box, ...) client_open((box), OWN_SETTINGS((box), __VA_ARGS__))

/* The _meta of a covering index on the sandbox's data source, with these members in its options. */
const char *plant_meta(struct sandbox *box, const char *name, const char *options);
/* The request that creates it. */
const char *plant_body(struct sandbox *box, const char *name, const char *options);
/* Each returns the index's whole name. */
const char *plant_index(struct sandbox *box, const char *name, const char *options);
/* With an entry too, as by os_entry_put. */
const char *plant(struct sandbox *box, const char *name, const char *options, const char *fields);
/* The `fields` of an entry that was last written so long ago. */
const char *aged_fields(struct sandbox *box, const char *state, int64_t age_ms);
/* Active entries for n000000 and so on, from `first` up to `end`; `fields` goes over each. */
void plant_entries(struct sandbox *box, int first, int end, const char *fields);

/* A poller that the test drives. The sandbox owns it. */
struct polling {
    struct sandbox *box;
    struct poller *poller;
    struct snapshot *snapshot; /* the last one published */
    bool published;            /* by the last poll */
};

struct polling *polling_open(struct sandbox *box, struct http_client *http);
const struct snapshot *polling_next(struct polling *polling);
/* One reading; the second with OWN_CLIENT(box, NULL). */
const struct snapshot *look_once(struct sandbox *box, struct http_client *http);
const struct snapshot *look_own(struct sandbox *box);

/* By whole name. NULL if there is none; and "absent". */
const struct snapshot_row *seen_row(const struct snapshot *snapshot, const char *index);
const char *seen_condition(const struct snapshot *snapshot, const char *index);
/* A line for each. */
const char *seen_banners(struct sandbox *box, const struct snapshot *snapshot);

#endif
