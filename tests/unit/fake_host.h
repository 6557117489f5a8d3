/* Runs the local plugins' code against a host that keeps the index and the checkpoint in memory, and can
 * play dead at any call. The table's files are in the sandbox, under table/. */
#ifndef TESTS_UNIT_FAKE_HOST_H
#define TESTS_UNIT_FAKE_HOST_H

#include "lib/refresh/refresher.h"
#include "tests/support/support.h"

enum {
    FAKE_MOST = 40
};

struct fake {
    struct flintop_job job;
    struct flintop_table table;
    struct flintop_index index;
    struct sandbox *box;

    json_t *documents;           /* by id */
    json_t *checkpoint, *staged; /* as committed, and as the plugin sees it */
    json_t *unflushed;           /* ids changed since the last flush */
    char failure[2048], warnings[8192];
    char waiting[2048];  /* why the stream says that it waits, or "" */
    const char *refused; /* if set, documents with this text are rejected */
    json_t *rejections;  /* those of them that the plugin has not taken */
    size_t unanswered;   /* how many of the last of those it cannot know of before a flush */
    enum flintop_retry retry;
    int writes, commits, sweeps;
    size_t fewest_documents; /* at any moment of the last run */
    uint64_t done, total;
    int calls_left; /* if positive: the write, delete or commit at which the job dies */
    bool dead, stop;
    /* Stands in for waiting, if set; false stops the job. */
    bool (*on_wait)(struct fake *fake, int fd, int64_t timeout_ms);
    void (*on_write)(struct fake *fake);
    int step; /* for those two */

    struct flintop_type schema;
    struct flintop_column columns[FAKE_MOST];
    struct flintop_pair table_options[FAKE_MOST], index_options[FAKE_MOST], parameters[FAKE_MOST][4];
};

/* `columns` is like "id int, name string", and `options` like "header=true&sep=;". The index covers every
 * column. The sandbox owns the result; an earlier table's files are removed. */
struct fake *fake_new(struct sandbox *box, const char *format, const char *columns, const char *options);
/* Covering: "id req.method". Skipping: "id:MIN_MAX name:VALUE_SET:max_size=3". */
void fake_index(struct fake *fake, const char *columns);
void fake_index_options(struct fake *fake, const char *options);

/* Write in place, and date the file a minute back, so that it is still. They return its path. */
const char *fake_write_bytes(struct fake *fake, const char *name, const char *data, size_t length,
                             bool append);
const char *fake_write(struct fake *fake, const char *name, const char *text);
const char *fake_append(struct fake *fake, const char *name, const char *text);
/* Appends a gzip member. */
const char *fake_append_zipped(struct fake *fake, const char *name, const char *text);
void fake_date(const char *path, int seconds_ago);

/* One job, which starts from the committed checkpoint. */
int fake_run(struct fake *fake, enum refresher_mode mode);
/* Fails the test with the cause if the job fails. */
void fake_run_ok(struct fake *fake, enum refresher_mode mode);

/* `expected` is a JSON array, in any order, with ` for each double quote. */
#define ASSERT_DOCUMENTS(fake, expected) fake_check(__FILE__, __LINE__, (fake), (expected))
void fake_check(const char *file, int line, struct fake *fake, const char *expected);

#endif
