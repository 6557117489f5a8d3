/* Notices in the shape that each kind of receiver takes. */
#ifndef FLINTOP_SUPERVISE_NOTICE_FORMAT_H
#define FLINTOP_SUPERVISE_NOTICE_FORMAT_H

#include "core/supervise/notice.h"

#define NOTICE_FORMAT_VERSION 1

struct notice_format {
    const char *name;
    json_t *(*write)(const struct notice *notice, int64_t now_ms);
    const char *default_url; /* or NULL */
    const char *path;        /* what the URL must end in, or NULL */
    const char *key_member;  /* where the section's key goes in the body, or NULL */
    /* The receiver forgets what is not repeated this often; or 0. Its bodies are arrays, which can be joined.
     */
    int64_t repeat_ms;
};

/* NULL for an unknown name. */
const struct notice_format *notice_format_find(const char *name);

#endif
