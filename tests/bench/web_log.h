/* Made-up web-server logs, the same on every run: about 64 bytes a row as CSV. */
#ifndef TESTS_BENCH_WEB_LOG_H
#define TESTS_BENCH_WEB_LOG_H

#include "tests/support/support.h"

/* Registers default.TABLE over the sandbox's folder TABLE. `format` is "csv" or "json". */
void web_log_create_table(struct sandbox *box, const char *table, const char *format);
/* The file appears whole. Its rows depend on `number` alone. Returns its path. */
const char *web_log_write(struct sandbox *box, const char *table, const char *format, int number, int rows);

#endif
