#include "tests/bench/web_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PICK(seed, choices) (choices)[nrand48(seed) % (long)(sizeof(choices) / sizeof(choices)[0])]

void web_log_create_table(struct sandbox *box, const char *table, const char *format)
{
    test_folder_make(sandbox_path(box, table));
    SQL_OK(box,
           "CREATE TABLE default.%s (ts TIMESTAMP, clientip STRING, method STRING, path STRING, status INT, "
           "size INT) USING %s LOCATION '%s'",
           table, format, sandbox_path(box, table));
}

static void write_row(FILE *out, bool csv, time_t when, unsigned short seed[3])
{
    static const char *const methods[] = {"GET", "GET", "GET", "GET", "POST", "PUT", "DELETE"};
    static const char *const areas[] = {"images", "api/v1", "docs", "static", "shop"};
    static const int statuses[] = {200, 200, 200, 200, 200, 200, 301, 304, 404, 500};
    char time[32];
    struct tm parts;
    (void)strftime(time, sizeof time, "%F %T", gmtime_r(&when, &parts));
    long address = nrand48(seed), page = nrand48(seed) % 100000, size = nrand48(seed) % 100000;
    const char *method = PICK(seed, methods), *area = PICK(seed, areas);
    int status = PICK(seed, statuses);
    (void)fprintf(
        out,
        csv ? "%s,10.%ld.%ld.%ld,%s,/%s/p%ld,%d,%ld\n"
            : "{\"ts\":\"%s\",\"clientip\":\"10.%ld.%ld.%ld\",\"method\":\"%s\",\"path\":\"/%s/p%ld\","
              "\"status\":%d,\"size\":%ld}\n",
        time, address >> 16 & 255, address >> 8 & 255, address & 255, method, area, page, status, size);
}

const char *web_log_write(struct sandbox *box, const char *table, const char *format, int number, int rows)
{
    const char *hidden = sandbox_text(box, "%s/%s/.new", box->dir, table);
    const char *path = sandbox_text(box, "%s/%s/part-%05d.%s", box->dir, table, number, format);
    unsigned short seed[3] = {1, (unsigned short)number, 2};
    FILE *out = fopen(hidden, "w");
    if (!out)
        FAIL_TEST("cannot write %s", hidden);
    for (int row = 0; row < rows; row++)
        write_row(out, strcmp(format, "csv") == 0, 1700000000 + (time_t)number * 10000 + row, seed);
    assert_int_equal(fclose(out), 0);
    assert_int_equal(rename(hidden, path), 0);
    return path;
}
