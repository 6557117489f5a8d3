#include "tests/unit/fake_host.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <zlib.h>

#include "core/base/memory.h"
#include "core/model/type.h"
#include "lib/job.h"
#include "lib/refresh/refresh.h"

static struct fake *fake_of(struct flintop_job *job)
{
    return (struct fake *)job;
}

static int record_failure(struct flintop_job *job, enum flintop_retry retry, const char *format, ...)
{
    struct fake *fake = fake_of(job);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fake->failure, sizeof fake->failure, format, arguments);
    va_end(arguments);
    fake->retry = retry;
    return -1;
}

static void record_warning(struct flintop_job *job, const char *format, ...)
{
    struct fake *fake = fake_of(job);
    size_t used = strlen(fake->warnings);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fake->warnings + used, sizeof fake->warnings - used, format, arguments);
    va_end(arguments);
}

static void progress(struct flintop_job *job, uint64_t done, uint64_t total)
{
    fake_of(job)->done = done;
    fake_of(job)->total = total;
}

static const char *lookup(const struct flintop_pairs *pairs, const char *key)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (strcasecmp(pairs->items[i].key, key) == 0)
            return pairs->items[i].value;
    return NULL;
}

static bool stopping(struct flintop_job *job)
{
    return fake_of(job)->stop;
}

static bool wait_for(struct flintop_job *job, int fd, int64_t timeout_ms)
{
    struct fake *fake = fake_of(job);
    if (fake->on_wait)
        fake->stop |= !fake->on_wait(fake, fd, timeout_ms);
    else
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)timeout_ms);
    return !fake->stop;
}

static bool dies(struct fake *fake)
{
    fake->dead |= fake->calls_left > 0 && --fake->calls_left == 0;
    return fake->dead;
}

static int change(struct fake *fake, const char *id, json_t *document)
{
    if (json_object_get(fake->unflushed, id))
        FAIL_TEST("%s was changed twice without a flush", id);
    json_object_set_new(fake->unflushed, id, json_true());
    if (document)
        json_object_set_new(fake->documents, id, document);
    else
        json_object_del(fake->documents, id);
    if (json_object_size(fake->documents) < fake->fewest_documents)
        fake->fewest_documents = json_object_size(fake->documents);
    return 0;
}

static int write_row(struct flintop_job *job, const char *id, const char *json, size_t length)
{
    if (dies(fake_of(job)))
        return -1;
    json_t *document = json_loadb(json, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);
    if (!json_is_object(document) || memchr(json, '\n', length))
        FAIL_TEST("not one object on one line: %.*s", (int)length, json);
    fake_of(job)->writes++;
    if (fake_of(job)->on_write)
        fake_of(job)->on_write(fake_of(job));
    struct fake *fake = fake_of(job);
    if (!fake->refused || !memmem(json, length, fake->refused, strlen(fake->refused)))
        return change(fake, id, document);
    json_decref(document);
    fake->unanswered++;
    return json_array_append_new(fake->rejections, json_string(id));
}

static int flush(struct flintop_job *job)
{
    json_object_clear(fake_of(job)->unflushed);
    fake_of(job)->unanswered = 0;
    return fake_of(job)->dead ? -1 : 0;
}

static const struct flintop_rejection *take_rejection(struct flintop_job *job)
{
    static struct flintop_rejection lent = {.cause = "HTTP 400: unfit"};
    struct fake *fake = fake_of(job);
    size_t known = json_array_size(fake->rejections) - fake->unanswered;
    if (!known) {
        fake->unanswered -= fake->unanswered > 0; /* one more answer has come by the next time */
        return NULL;
    }
    lent.id = sandbox_text(fake->box, "%s", json_string_value(json_array_get(fake->rejections, known - 1)));
    json_array_remove(fake->rejections, known - 1);
    return &lent;
}

static void report_waiting(struct flintop_job *job, const char *why)
{
    (void)snprintf(fake_of(job)->waiting, sizeof fake_of(job)->waiting, "%s", why ? why : "");
}

static int delete_row(struct flintop_job *job, const char *id)
{
    return dies(fake_of(job)) ? -1 : change(fake_of(job), id, NULL);
}

static int count_rows(struct flintop_job *job, uint64_t *count)
{
    *count = json_object_size(fake_of(job)->documents);
    return flush(job);
}

static int sweep_rows(struct flintop_job *job, bool (*keep)(const char *id, void *context), void *context)
{
    const char *id = NULL;
    json_t *document = NULL;
    void *next = NULL;
    fake_of(job)->sweeps++;
    json_object_foreach_safe(fake_of(job)->documents, next, id, document)
    {
        if (!keep(id, context) && delete_row(job, id) < 0)
            return -1;
    }
    return 0;
}

static const char *get(struct flintop_job *job, const char *key)
{
    return json_string_value(json_object_get(fake_of(job)->staged, key));
}

static void put(struct flintop_job *job, const char *key, const char *value)
{
    if (value)
        assert_int_equal(json_object_set_new(fake_of(job)->staged, key, json_string(value)), 0);
    else
        json_object_del(fake_of(job)->staged, key);
}

static void each(struct flintop_job *job, void (*visit)(const char *key, const char *value, void *context),
                 void *context)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(fake_of(job)->staged, key, value)
    {
        visit(key, json_string_value(value), context);
    }
}

static int commit(struct flintop_job *job)
{
    struct fake *fake = fake_of(job);
    if (dies(fake))
        return -1;
    assert_int_equal(json_array_size(fake->rejections), 0);
    fake->commits++;
    json_object_clear(fake->unflushed);
    json_object_clear(fake->checkpoint);
    return json_object_update(fake->checkpoint, fake->staged);
}

static const struct flintop_host host = {
    .size = sizeof host,
    .fail = record_failure,
    .log = record_warning,
    .warn = record_warning,
    .progress = progress,
    .lookup = lookup,
    .stopping = stopping,
    .wait = wait_for,
    .write_row = write_row,
    .delete_row = delete_row,
    .flush = flush,
    .count_rows = count_rows,
    .sweep_rows = sweep_rows,
    .take_rejection = take_rejection,
    .report_waiting = report_waiting,
    .checkpoint_get = get,
    .checkpoint_put = put,
    .checkpoint_each = each,
    .commit = commit,
};

static char *copy_of(struct fake *fake, const char *text)
{
    return sandbox_keep(fake->box, strdup(text), free);
}

static struct flintop_pairs split_pairs(struct flintop_pair *items, char *text)
{
    size_t count = 0;
    for (char *pair = NULL; (pair = strsep(&text, "&")) && *pair; count++) {
        items[count].key = strsep(&pair, "=");
        items[count].value = pair;
    }
    return (struct flintop_pairs){items, count};
}

static void release(void *fake)
{
    type_clear(&((struct fake *)fake)->schema);
    free(fake);
}

struct fake *fake_new(struct sandbox *box, const char *format, const char *columns, const char *options)
{
    struct fake *fake = sandbox_keep(box, xcalloc(1, sizeof *fake), release);
    struct error err;
    if (type_parse(&fake->schema, NULL, sandbox_text(box, "struct<%s>", columns), &err) < 0)
        FAIL_TEST("cannot parse the columns %s", columns);
    fake->box = box;
    fake->job = (struct flintop_job){
        .size = sizeof fake->job, .host = &host, .index = &fake->index, .table = &fake->table};
    fake->table = (struct flintop_table){
        .name = "glue.default.things",
        .format = format,
        .location = sandbox_path(box, "table"),
        .columns = fake->schema.members,
        .column_count = fake->schema.member_count,
        .options = split_pairs(fake->table_options, copy_of(fake, options)),
    };
    fake->index = (struct flintop_index){.name = "things",
                                         .kind = "covering",
                                         .columns = fake->columns,
                                         .column_count = fake->schema.member_count};
    for (size_t i = 0; i < fake->schema.member_count; i++)
        fake->columns[i].name = fake->schema.members[i].name;
    fake->documents = sandbox_json(box, "{}");
    fake->checkpoint = sandbox_json(box, "{}");
    fake->staged = sandbox_json(box, "{}");
    fake->unflushed = sandbox_json(box, "{}");
    fake->rejections = sandbox_json(box, "[]");
    test_folder_make(fake->table.location);
    test_folder_remove(fake->table.location);
    return fake;
}

void fake_index(struct fake *fake, const char *columns)
{
    char *rest = copy_of(fake, columns);
    size_t count = 0;
    fake->index.kind = strchr(columns, ':') ? "skipping" : "covering";
    for (char *column = NULL; (column = strsep(&rest, " ")); count++) {
        fake->columns[count].name = strsep(&column, ":");
        fake->columns[count].skipping = strsep(&column, ":");
        fake->columns[count].parameters = split_pairs(fake->parameters[count], column);
    }
    fake->index.column_count = count;
}

void fake_index_options(struct fake *fake, const char *options)
{
    fake->index.options = split_pairs(fake->index_options, copy_of(fake, options));
}

void fake_date(const char *path, int seconds_ago)
{
    /* Later writes get later times, which is the order in which files are read. */
    struct timespec then;
    clock_gettime(CLOCK_REALTIME, &then);
    then.tv_sec -= seconds_ago;
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static const char *prepare_path(struct fake *fake, const char *name)
{
    const char *path = sandbox_text(fake->box, "%s/%s", sandbox_path(fake->box, "table"), name);
    test_folder_make(sandbox_text(fake->box, "%.*s", (int)(strrchr(path, '/') - path), path));
    return path;
}

const char *fake_write_bytes(struct fake *fake, const char *name, const char *data, size_t length,
                             bool append)
{
    const char *path = prepare_path(fake, name);
    FILE *file = fopen(path, append ? "a" : "w");
    if (!file)
        FAIL_TEST("cannot write %s", path);
    assert_int_equal(fwrite(data, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    fake_date(path, 60);
    return path;
}

const char *fake_write(struct fake *fake, const char *name, const char *text)
{
    return fake_write_bytes(fake, name, text, strlen(text), false);
}

const char *fake_append(struct fake *fake, const char *name, const char *text)
{
    return fake_write_bytes(fake, name, text, strlen(text), true);
}

const char *fake_append_zipped(struct fake *fake, const char *name, const char *text)
{
    const char *path = prepare_path(fake, name);
    gzFile file = gzopen(path, "ab");
    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
    fake_date(path, 60);
    return path;
}

int fake_run(struct fake *fake, enum refresher_mode mode)
{
    fake->failure[0] = fake->warnings[0] = '\0';
    fake->writes = fake->commits = fake->sweeps = fake->step = 0;
    fake->dead = fake->stop = false;
    fake->fewest_documents = json_object_size(fake->documents);
    json_object_clear(fake->unflushed);
    json_array_clear(fake->rejections);
    fake->unanswered = 0;
    json_object_clear(fake->staged);
    json_object_update(fake->staged, fake->checkpoint);
    int result = mode == REFRESHER_STREAMING ? refresh_stream(&fake->job) : refresh_once(&fake->job, mode);
    fake->calls_left = 0;
    return result;
}

void fake_run_ok(struct fake *fake, enum refresher_mode mode)
{
    if (fake_run(fake, mode) != 0)
        FAIL_TEST("the refresh failed: %s", fake->failure);
}

void fake_check(const char *file, int line, struct fake *fake, const char *expected)
{
    json_t *left = sandbox_json(fake->box, "%s", sandbox_replace(fake->box, expected, "`", "\"")),
           *document = NULL;
    const char *id = NULL;
    json_object_foreach(fake->documents, id, document)
    {
        size_t i = 0;
        while (i < json_array_size(left) && !json_equal(json_array_get(left, i), document))
            i++;
        if (json_array_remove(left, i) < 0)
            test_fail_at(file, line, "unexpected %s; expected %s", sandbox_dump(fake->box, document),
                         expected);
    }
    if (json_array_size(left))
        test_fail_at(file, line, "missing %s", sandbox_dump(fake->box, left));
}
