#include "core/base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

static void store(struct error *err, enum error_kind kind, const char *head, const char *tail)
{
    if (!err)
        return;
    char *whole = tail ? xasprintf("%s: %s", head, tail) : xstrdup(head);
    text_repair_utf8(whole);
    text_copy(err->message, sizeof err->message, whole);
    err->kind = kind;
    free(whole);
}

void error_format(struct error *err, enum error_kind kind, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    store(err, kind, text, NULL);
    free(text);
}

void error_format_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    char cause[128];
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    store(err, code == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, text, strerror_r(code, cause, sizeof cause));
    free(text);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
    if (!err)
        return;
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    store(err, err->kind, text, err->message);
    free(text);
}
