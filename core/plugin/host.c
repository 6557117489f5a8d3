#include "core/plugin/host.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/model/type.h"
#include "core/plugin/job_output.h"
#include "core/sql/statement.h"

struct host *host_of(struct flintop_job *job)
{
    struct host *host = (struct host *)job;
    atomic_fetch_add_explicit(&host->shared->pulse, 1, memory_order_relaxed);
    return host;
}

int host_blame(struct host *host, enum flintop_retry retry, const struct error *cause)
{
    if (host->shared->cause.kind == ERROR_NONE) {
        host->shared->retry = retry;
        host->shared->cause = *cause;
    }
    return -1;
}

PRINTF_LIKE(3, 4) static int fail(struct flintop_job *job, enum flintop_retry retry, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    struct error cause;
    error_set(&cause, ERROR_FAILED, "%s", text);
    free(text);
    return host_blame(host_of(job), retry, &cause);
}

PRINTF_LIKE(2, 3) static void log_line(struct flintop_job *job, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    host_of(job);
    job_output_line("%s", text);
    free(text);
}

PRINTF_LIKE(2, 3) static void warn(struct flintop_job *job, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    struct shared_status *shared = host_of(job)->shared;
    char *line = text_printable(text, false);
    size_t used = strlen(shared->warnings);
    if (used + 2 < sizeof shared->warnings) {
        text_copy(shared->warnings + used, sizeof shared->warnings - used - 1, line);
        shared->warnings[strlen(shared->warnings)] = '\n';
    }
    job_output_line("warning: %s", line);
    free(line);
    free(text);
}

void shared_status_warnings(struct text_list *warnings, const struct shared_status *shared)
{
    const char *end = shared->warnings + sizeof shared->warnings;
    for (const char *line = shared->warnings; line < end && *line;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        if (!newline)
            return;
        text_list_take(warnings, xstrndup(line, (size_t)(newline - line)));
        line = newline + 1;
    }
}

static void progress(struct flintop_job *job, uint64_t done, uint64_t total)
{
    struct shared_status *shared = host_of(job)->shared;
    shared->total = total;
    shared->done = done;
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
    const struct host *host = host_of(job);
    return host->shared->stop || (host->deadline_ms && clock_steady_ms() >= host->deadline_ms);
}

static bool wait_for(struct flintop_job *job, int fd, int64_t timeout_ms)
{
    struct host *host = host_of(job);
    struct pollfd readable[] = {{.fd = host->stop_fd, .events = POLLIN}, {.fd = fd, .events = POLLIN}};
    bool endless = timeout_ms < 0 || timeout_ms > INT64_MAX / 2;
    int64_t deadline_ms = endless ? INT64_MAX : clock_steady_ms() + timeout_ms;
    if (host->deadline_ms && host->deadline_ms < deadline_ms)
        deadline_ms = host->deadline_ms;
    host->shared->inside_host = true;
    int ready = 0;
    do
        ready = poll(readable, COUNT_OF(readable), clock_ms_until(deadline_ms));
    while ((ready < 0 && errno == EINTR) || (ready == 0 && clock_steady_ms() < deadline_ms));
    host->shared->inside_host = false;
    return !stopping(job);
}

static int request(struct flintop_job *job, const char *method, const char *path, const char *body,
                   struct flintop_response *response)
{
    struct host *host = host_of(job);
    struct error err;
    if (!method || !text_has_prefix(path, "/"))
        return fail(job, FLINTOP_RETRY_FUTILE,
                    "a plugin's request needs a method, and a path that starts with /");
    if (!host->http && http_client_new(&host->http, host->settings, &err) < 0)
        return host_blame(host, FLINTOP_RETRY_UNKNOWN, &err);
    if (!host->may_change)
        http_forbid_changes(host->http);
    http_reply_free(&host->reply);
    host->shared->inside_host = true;
    int rc = http_send(&host->reply, host->http,
                       &(struct http_request){.method = method, .path = path, .body = body});
    host->shared->inside_host = false;
    if (rc < 0 && host->reply.error.kind == ERROR_READ_ONLY)
        return host_blame(host, FLINTOP_RETRY_FUTILE, &host->reply.error);
    if (rc < 0 && host->reply.status == 0)
        job_output_line("%s %s: %s", method, path, host->reply.error.message);
    *response = (struct flintop_response){host->reply.status, buffer_text(&host->reply.body),
                                          host->reply.body.length};
    return 0;
}

static void add_step(struct flintop_job *job, enum flintop_step_kind kind, const char *text)
{
    struct host *host = host_of(job);
    *ARRAY_PUSH(host->steps, host->step_count) = (struct plugin_step){kind, xstrdup(text)};
}

static void add_column(struct flintop_job *job, const char *name, const char *type, bool is_partition)
{
    struct host *host = host_of(job);
    struct flintop_type parsed = {0};
    struct error err;
    if (type_parse(&parsed, name, type, &err) < 0) {
        error_format_prefix(&err, "the inferred column %s", name);
        host_blame(host, FLINTOP_RETRY_FUTILE, &err);
        return;
    }
    host->columns = host->columns ? host->columns : json_array();
    json_array_append_new(host->columns, json_pack("{s:o, s:o}", "columnName", json_text(name), "columnType",
                                                   json_text(parsed.text)));
    if (is_partition)
        text_list_add(&host->partition_columns, name);
    type_clear(&parsed);
}

static const char *alter_statement(struct flintop_job *job, const char *options)
{
    struct host *host = host_of(job);
    struct statement alter = {0};
    struct error err = {ERROR_FAILED, "there is no index to alter"};
    if (!job->index ||
        statement_for_index(&alter, VERB_ALTER, job->index->name, host->opened.definition, &err) < 0) {
        host_blame(host, FLINTOP_RETRY_FUTILE, &err);
        return "";
    }
    char *head = statement_print(&alter);
    /* Without options, whatever follows the last quoted name is an empty WITH. */
    const char *last_quote = strrchr(head, '`');
    int length = last_quote ? (int)(last_quote + 1 - head) : (int)strlen(head);
    char *text = xasprintf("%.*s WITH (%s)", length, head, options);
    free(head);
    statement_clear(&alter);
    return text;
}

static const char *state_folder(struct flintop_job *job)
{
    struct host *host = host_of(job);
    struct error err;
    if (!host->state_folder)
        host->state_folder = settings_cluster_dir(host->settings, "plugin-state");
    if (folder_make(host->state_folder, &err) == 0)
        return host->state_folder;
    host_blame(host, FLINTOP_RETRY_UNKNOWN, &err);
    return NULL;
}

int host_open(struct host *host, const struct job_spec *spec, struct error *err)
{
    int rc = job_spec_open(&host->opened, spec, host->settings, err);
    struct flintop_host *table = xmalloc(sizeof *table);
    *table = (struct flintop_host){
        .size = sizeof *table,
        .fail = fail,
        .log = log_line,
        .warn = warn,
        .progress = progress,
        .lookup = lookup,
        .stopping = stopping,
        .wait = wait_for,
        .request = request,
        .add_step = add_step,
        .add_column = add_column,
        .alter_statement = alter_statement,
        .state_folder = state_folder,
    };
    host_rows_fill_table(table);
    host_services_fill_table(table);
    host_jobs_fill_table(table);
    host->opened.job.host = table;
    return rc;
}
