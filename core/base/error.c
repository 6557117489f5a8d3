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
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    store(err, kind, text, NULL);
    free(text);
}

void error_format_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    char cause[128];
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    store(err, code == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, text, strerror_r(code, cause, sizeof cause));
    free(text);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    store(err, err->kind, text, err->message);
    free(text);
}
