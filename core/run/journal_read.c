/* Following a journal as it grows. */
#include "core/run/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/process.h"

#define JOURNAL_LIMIT ((size_t)256 << 20)

struct journal_reader {
    const struct settings *settings;
    char *folder;
    int fd;
    struct buffer unread;
    json_t *head;
    int64_t last_line_ms;
    struct run_status status;
};

static void replace_text(char **field, const char *text)
{
    char *copy = xstrdup(text);
    free(*field);
    *field = copy;
}

static bool read_item(struct run_item *item, const json_t *json)
{
    item->index = xstrdup(text_or(json_text_at(json, "index"), "?"));
    item->datasource = xstrdup(json_text_at(json, "datasource"));
    item->action = xstrdup(text_or(json_text_at(json, "action"), json_text_at(json, "operation")));
    item->message = xstrdup(text_or(json_text_at(json, "skipped"), ""));
    item->phase = json_text_at(json, "skipped") ? RUN_SKIPPED : RUN_WAITING;
    item->result = json_true_at(json, "nothing_to_do") ? RESULT_DONE : RESULT_REFUSED;
    item->step_count = (size_t)json_int_at(json, "steps", 0);
    item->progress.eta_ms = -1;
    item->operation = operation_find(json_text_at(json, "operation"));
    return item->operation;
}

static void consume(struct buffer *unread, size_t length)
{
    if (length == 0)
        return;
    unread->length -= length;
    memmove(unread->data, unread->data + length, unread->length + 1);
}

MUST_CHECK static int read_head(struct journal_reader *reader, const char *path, struct error *err)
{
    if (fd_read_all(&reader->unread, reader->fd, JOURNAL_LIMIT) < 0)
        return error_errno(err, "cannot read %s", path);
    size_t length = strcspn(buffer_text(&reader->unread), "\n");
    reader->head = json_loadb(buffer_text(&reader->unread), length, 0, NULL);
    consume(&reader->unread, length);
    long long format = json_int_at(reader->head, "format", 0);
    if (format > JOURNAL_FORMAT)
        return error_too_new(err, path, format, JOURNAL_FORMAT);

    struct run_status *status = &reader->status;
    const json_t *items = json_object_get(reader->head, "items");
    bool sound = format >= 1 && json_is_array(items);
    status->cluster = xstrdup(text_or(json_text_at(reader->head, "cluster"), ""));
    status->by = xstrdup(text_or(json_text_at(reader->head, "by"), ""));
    status->summary = xstrdup(text_or(json_text_at(reader->head, "summary"), ""));
    status->started_ms = reader->last_line_ms = json_int_at(reader->head, "time_ms", 0);
    status->alive = true;
    for (size_t i = 0; sound && i < json_array_size(items); i++)
        sound = read_item(ARRAY_PUSH(status->items, status->count), json_array_get(items, i));
    return sound ? 0
                 : error_set(err, ERROR_MALFORMED, "%s is damaged: its first line is no list of plans", path);
}

int journal_reader_new(struct journal_reader **out, const struct settings *settings, const char *id,
                       struct error *err)
{
    if (!random_id_valid(id))
        return error_set(err, ERROR_NOT_FOUND, "%s is not the id of a plan", id);
    struct journal_reader *reader = xcalloc(1, sizeof *reader);
    reader->settings = settings;
    reader->folder = run_folder(settings, id);
    reader->status.pid = process_pid(reader->folder);
    char *path = xasprintf("%s/journal", reader->folder);
    text_copy(reader->status.id, sizeof reader->status.id, id);
    reader->fd = open(path, O_RDONLY | O_CLOEXEC);
    int rc = reader->fd < 0 ? error_errno(err, "cannot read the journal of plan %s", id)
                            : read_head(reader, path, err);
    free(path);
    if (rc < 0)
        journal_reader_free(reader);
    else
        *out = reader;
    return rc;
}

void journal_reader_free(struct journal_reader *reader)
{
    if (!reader)
        return;
    if (reader->fd >= 0)
        close(reader->fd);
    run_status_clear(&reader->status);
    json_decref(reader->head);
    buffer_free(&reader->unread);
    free(reader->folder);
    free(reader);
}

/* Settles what had not ended when the run did. */
static void finish(struct journal_reader *reader, const char *ending)
{
    struct run_status *status = &reader->status;
    status->alive = false;
    status->ended_ms = reader->last_line_ms;
    replace_text(&status->ending, ending);
    for (size_t i = 0; i < status->count; i++) {
        struct run_item *item = &status->items[i];
        char *message = NULL;
        if (item->phase == RUN_WAITING) {
            item->phase = RUN_SKIPPED;
            message = xasprintf("not begun: the plan was %s", ending);
        } else if (item->phase == RUN_RUNNING) {
            item->phase = RUN_ENDED;
            item->result = RESULT_UNKNOWN;
            message = xasprintf("the plan was %s with no outcome recorded; its last step: %s", ending,
                                text_or(item->message, "none"));
        } else {
            continue;
        }
        free(item->message);
        item->message = message;
    }
}

static void apply_to_item(struct run_item *item, const struct journal_line *line)
{
    if (line->event == JOURNAL_BEGIN) {
        item->phase = RUN_RUNNING;
    } else if (line->event == JOURNAL_STEP) {
        item->steps_begun++;
        replace_text(&item->message, line->text);
        free(item->job_id);
        item->job_id = NULL;
    } else if (line->event == JOURNAL_NOTE) {
        text_list_add(&item->notes, line->text);
    } else if (line->event == JOURNAL_JOB) {
        replace_text(&item->job_id, line->text);
    } else {
        item->phase = RUN_ENDED;
        item->result = line->result;
        replace_text(&item->message, line->text);
    }
}

/* False for a line that a full disk cut short, or that a later version added. */
static bool parse_line(struct journal_line *out, const json_t *json, size_t item_count)
{
    *out = (struct journal_line){.item = (size_t)json_int_at(json, "item", -1),
                                 .result = RESULT_UNKNOWN,
                                 .text = text_or(json_text_at(json, "text"), "")};
    for (enum result result = RESULT_DONE; result < RESULT_UNKNOWN; result++)
        if (text_equal(json_text_at(json, "result"), result_name(result)))
            out->result = result;
    for (enum journal_event event = 0; event <= JOURNAL_FINISH; event++)
        if (text_equal(json_text_at(json, "event"), journal_event_name(event))) {
            out->event = event;
            return out->event == JOURNAL_FINISH || out->item < item_count;
        }
    return false;
}

static bool read_lines(struct journal_reader *reader, journal_listener *listener, void *context)
{
    fd_read_all(&reader->unread, reader->fd, JOURNAL_LIMIT);
    const char *text = buffer_text(&reader->unread);
    size_t used = 0;
    for (const char *end; (end = memchr(text + used, '\n', reader->unread.length - used));
         used = (size_t)(end + 1 - text)) {
        json_t *json = json_loadb(text + used, (size_t)(end - text) - used, 0, NULL);
        struct journal_line line;
        if (reader->status.alive && parse_line(&line, json, reader->status.count)) {
            reader->last_line_ms = json_int_at(json, "time_ms", reader->last_line_ms);
            if (line.event == JOURNAL_FINISH)
                finish(reader, line.text);
            else
                apply_to_item(&reader->status.items[line.item], &line);
            if (listener)
                listener(context, &reader->status, &line);
        }
        json_decref(json);
    }
    consume(&reader->unread, used);
    return used > 0;
}

/* Progress is taken from the job's own status file, so that a long refresh does not grow the journal. */
static void read_progress(struct journal_reader *reader)
{
    for (size_t i = 0; i < reader->status.count; i++) {
        struct run_item *item = &reader->status.items[i];
        struct job_status job;
        if (item->phase == RUN_RUNNING && item->job_id &&
            job_read(&job, reader->settings, item->job_id, NULL) == 0) {
            item->progress = job.progress;
            job_status_clear(&job);
        }
    }
}

bool journal_read(struct journal_reader *reader, journal_listener *listener, void *context)
{
    if (!reader->status.alive)
        return false;
    /* The lock comes first: once it is free, nothing more can be written. */
    bool running = process_is_alive(reader->folder);
    bool news = read_lines(reader, listener, context);
    if (reader->status.alive && !running)
        finish(reader, "interrupted");
    read_progress(reader);
    return news || !reader->status.alive;
}

struct run_status *journal_status(struct journal_reader *reader)
{
    return &reader->status;
}

const json_t *journal_request(const struct journal_reader *reader, size_t item)
{
    return json_object_get(json_array_get(json_object_get(reader->head, "items"), item), "request");
}

char *run_folder(const struct settings *settings, const char *id)
{
    return xasprintf("%s/runs/%s", settings->state_dir, id);
}

void run_status_clear(struct run_status *status)
{
    for (size_t i = 0; i < status->count; i++) {
        struct run_item *item = &status->items[i];
        free(item->index);
        free(item->datasource);
        free(item->action);
        free(item->message);
        free(item->job_id);
        text_list_free(&item->notes);
    }
    free(status->items);
    free(status->cluster);
    free(status->by);
    free(status->summary);
    free(status->ending);
    *status = (struct run_status){0};
}
