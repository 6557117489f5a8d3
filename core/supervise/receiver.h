/* A [notify NAME] section at work: one delivery to a webhook or a command. */
#ifndef FLINTOP_SUPERVISE_RECEIVER_H
#define FLINTOP_SUPERVISE_RECEIVER_H

#include <stdatomic.h>

#include "core/config/serve_sections.h"
#include "core/poll/filter.h"
#include "core/supervise/notice_format.h"

struct receiver {
    struct notify_section section;
    const struct notice_format *format;
    struct filter *filter;
};

struct receivers {
    struct receiver *items;
    size_t count;
};

/* Refuses a bad filter or URL, and a variable that is not set. The settings must outlive them. Free them
 * whether this fails or not. */
MUST_CHECK int receivers_load(struct receivers *out, const struct settings *settings, struct error *err);
void receivers_free(struct receivers *receivers);

/* Tries once, and blocks. A secret's command is run each time. No error quotes a secret. `cancelled` may be
 * NULL. */
MUST_CHECK int receiver_deliver(const struct receiver *receiver, json_t *body, const atomic_bool *cancelled,
                                struct error *err);
/* Sends a notice that says it is a test, and then its end. */
MUST_CHECK int receiver_test(const struct receiver *receiver, const struct settings *settings,
                             struct error *err);

#endif
