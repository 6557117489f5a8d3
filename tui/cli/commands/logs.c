/* flintop logs */
#include <stdlib.h>
#include <unistd.h>

#include "core/backend/backend.h"
#include "core/inspect/index_lookup.h"
#include "tui/cli/command.h"
#include "tui/cli/output.h"

#define LINES_BEFORE_CAUSE 20
#define LINES_AFTER_CAUSE 10
#define LAST_LINES 40
#define LOCAL_FOLLOW_MS 250
#define REMOTE_POLLS_PER_READING 3
/* This much of the text already shown is looked for in the next reading. */
#define OVERLAP_BYTES 4096

MUST_CHECK static int read_log(struct job_log *log, const struct invocation *call, struct error *err)
{
    const struct target target = {.name = call->operands.items[0],
                                  .datasource = call->settings->cluster.datasource};
    struct index_lookup lookup;
    if (index_lookup_read(&lookup, call->http, &target, err) < 0)
        return -1;
    int rc = backend_read_job_log(log, call->settings, &lookup.row, NULL, err);
    if (rc < 0 && err->kind == ERROR_NOT_FOUND && !row_exists(&lookup.row))
        error_set(err, ERROR_NOT_FOUND, "there is no index %s; `flintop list` shows those there are",
                  target.name);
    index_lookup_free(&lookup);
    return rc;
}

static size_t lines_back(const char *text, size_t at, int lines)
{
    while (at > 0 && (text[at - 1] != '\n' || lines-- > 0))
        at--;
    return at;
}

static size_t lines_on(const char *text, size_t at, int lines)
{
    while (text[at] && (text[at++] != '\n' || lines-- > 0))
        continue;
    return at;
}

static void print_part(const char *text, size_t from, size_t to)
{
    char *part = xstrndup(text + from, to - from), *safe = text_printable(part, true);
    printf("%s%s", safe, from == to || text_has_suffix(safe, "\n") ? "" : "\n");
    fflush(stdout);
    free(safe);
    free(part);
}

/* A terminal gets the part that matters, and a pipe gets everything. */
static void print_once(const struct job_log *log)
{
    size_t length = strlen(log->text), from = 0, to = length;
    if (isatty(STDOUT_FILENO)) {
        from = log->cause ? lines_back(log->text, log->cause_at, LINES_BEFORE_CAUSE)
                          : lines_back(log->text, length, LAST_LINES);
        to = log->cause ? lines_on(log->text, log->cause_at, LINES_AFTER_CAUSE) : length;
    }
    print_part(log->text, from, to);
    output_line(stderr, "-- %s%s", log->source,
                !length              ? ", which has logged nothing"
                : to - from < length ? "; pipe this to see more of it"
                                     : "");
    if (log->cause)
        output_line(stderr, "-- root cause: %s", log->cause);
}

/* Only the end of a log is read, so its start moves. */
static size_t already_shown(const char *shown, const char *text)
{
    size_t length = strlen(shown), overlap = length < OVERLAP_BYTES ? length : OVERLAP_BYTES;
    if (text_has_prefix(text, shown))
        return length;
    const char *found = strstr(text, shown + length - overlap);
    return found ? (size_t)(found - text) + overlap : 0;
}

/* A line that is still being written waits for the next reading. */
static void drop_partial_line(struct job_log *log)
{
    log->text[lines_back(log->text, strlen(log->text), 0)] = '\0';
}

static int follow(struct job_log *shown, const struct invocation *call)
{
    struct error err, told = {0};
    drop_partial_line(shown);
    size_t length = strlen(shown->text);
    output_line(stderr, "-- following %s; Ctrl-C ends this", shown->source);
    print_part(shown->text, isatty(STDOUT_FILENO) ? lines_back(shown->text, length, LAST_LINES) : 0, length);
    while (!ferror(stdout)) {
        struct job_log next;
        clock_sleep_ms(shown->is_remote ? REMOTE_POLLS_PER_READING * call->settings->spark.poll_interval
                                        : LOCAL_FOLLOW_MS);
        if (read_log(&next, call, &err) < 0) {
            if (!text_equal(err.message, told.message))
                output_line(stderr, "-- %s", err.message);
            told = err;
            continue;
        }
        bool same = text_equal(next.source, shown->source);
        if (!same)
            output_line(stderr, "-- following %s", next.source);
        drop_partial_line(&next);
        print_part(next.text, same ? already_shown(shown->text, next.text) : 0, strlen(next.text));
        job_log_clear(shown);
        *shown = next;
    }
    return STATUS_DONE;
}

int logs_command(const struct invocation *call)
{
    struct job_log log;
    struct error err;
    int status = STATUS_DONE;
    if (read_log(&log, call, &err) < 0)
        return output_error(&err);
    if (call->flags[FLAG_FOLLOW_LOG])
        status = follow(&log, call);
    else
        print_once(&log);
    job_log_clear(&log);
    return status;
}
