/* Errors are values: a function returns -1 and says why here. */
#ifndef FLINTOP_BASE_ERROR_H
#define FLINTOP_BASE_ERROR_H

#include "core/base/memory.h"

enum error_kind {
    ERROR_NONE,
    ERROR_FAILED,
    ERROR_USAGE,       /* bad arguments, settings or SQL: exit status 2 */
    ERROR_REFUSED,     /* understood, but not safe or not possible now */
    ERROR_CONFLICT,    /* somebody else wrote first */
    ERROR_NOT_FOUND,   /* proved absent */
    ERROR_FORBIDDEN,   /* 401 or 403 */
    ERROR_UNREACHABLE, /* no answer, or "not now": trying later may work */
    ERROR_BLOCKED,     /* a write block on the index or the cluster */
    ERROR_EXISTS,      /* the index to be created */
    ERROR_NO_ALIAS,    /* the alias to be removed, or written through, is gone */
    ERROR_READ_ONLY,
    ERROR_CANCELLED,
    ERROR_MALFORMED, /* a reply or a stored file that cannot be understood */
};

/* On every function that reports through a struct error, so that a dropped failure does not compile. */
#define MUST_CHECK __attribute__((warn_unused_result))
/* For the rare failure that changes nothing. The comment beside it says why. */
#define IGNORE_FAILURE(call) ((void)!(call))

#define ERROR_MESSAGE_SIZE 1536

struct error {
    enum error_kind kind;
    char message[ERROR_MESSAGE_SIZE]; /* valid UTF-8; may hold control characters from the cluster */
};

void error_format(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* A function, not a constant, so that the macros below may also stand as statements. */
static inline int error_result(void)
{
    return -1;
}

/* Each is -1, visibly to the static analyser. `err` may be NULL, and arguments may point into it. */
#define error_set(...) (error_format(__VA_ARGS__), error_result())
/* Appends ": " and errno's text. */
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_result())
/* Hands on an error that had to be looked at first. */
#define error_copy(err, why) error_set(err, (why)->kind, "%s", (why)->message)
/* For something stored by a later version. */
#define error_too_new(err, what, format, newest)                                                           \
    error_set(err, ERROR_MALFORMED, "%s has format %lld and this flintop reads up to %d: upgrade flintop", \
              what, (long long)(format), newest)
/* Puts context and ": " in front of the message, and keeps the kind. */
#define error_prefix(...) (error_format_prefix(__VA_ARGS__), error_result())

#endif
