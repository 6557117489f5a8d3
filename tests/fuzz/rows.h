#ifndef TESTS_FUZZ_ROWS_H
#define TESTS_FUZZ_ROWS_H

#include <stddef.h>

/* The input is a file of the table. In a text format, a line of options comes first, as KEY=VALUE&... */
void fuzz_read_rows(const char *format, const char *columns, char *text, size_t size);

#endif
