/* Allocation that cannot fail: running out of memory aborts. Every write is conditional or atomic, so a
 * sudden end is safe. */
#ifndef FLINTOP_BASE_MEMORY_H
#define FLINTOP_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))
/* Keeps a function that seldom runs out of a hot loop's code. */
#define RARELY __attribute__((cold, noinline))

/* Grows `array` by one zeroed element, raises `count`, and gives the element's address. */
#define ARRAY_PUSH(array, count) \
    ((array) = array_grow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

/* The text of a printf-like function's arguments, for the caller to free. */
#define FORMAT_ARGUMENTS(text, format)     \
    do {                                   \
        va_list rest;                      \
        va_start(rest, format);            \
        (text) = xvasprintf(format, rest); \
        va_end(rest);                      \
    } while (0)

void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *block, size_t count, size_t size) NEVER_NULL;
/* NULL gives NULL. */
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0) NEVER_NULL;
/* For qsort, on an array of int64_t. */
int compare_int64(const void *a, const void *b);
/* For ARRAY_PUSH; the array must only ever have grown through it. */
void *array_grow(void *array, size_t count, size_t size) NEVER_NULL;

#endif
