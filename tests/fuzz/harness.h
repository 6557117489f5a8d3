/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <stdlib.h>
#include <string.h>

#include "core/sql/statement.h"

/* Each target defines this. `text` is the input with a NUL after it, and may be changed. */
void fuzz_one(char *text, size_t size);

/* Makes a finding of a property that does not hold. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Ends the first line with a NUL and returns it; `text` and `size` are then the rest. */
char *fuzz_take_line(char **text, size_t *size);
/* A file in memory that holds just these bytes, until the next call. */
int fuzz_file(const void *bytes, size_t size);
/* A failure must come with a kind and a message. */
void fuzz_check_error(const struct error *err);
/* Printing it and parsing that must give it back. */
void fuzz_check_printing(const struct statement *statement);
/* The first line holds table options, as KEY=VALUE with '&' between; the rest is a file of the table. */
void fuzz_read_rows(const char *format, const char *columns, char *text, size_t size);

#endif
