/* Rows that OpenSearch turns down. Word of them comes long after they were read, and by id alone. */
#include "lib/refresh/pass_run.h"

#include "lib/base/heap.h"
#include "lib/documents/document_id.h"
#include "lib/refresh/host_keys.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_STRETCHES = 65536
};

/* Documents of one file with consecutive numbers, from consecutive lines. */
struct stretch {
    char stem[DOCUMENT_ID_STEM];
    size_t task;
    uint64_t number, line; /* of the first */
};

struct rejection {
    size_t task;
    uint64_t number, line;
    char *cause;
    const char *id; /* in the same block */
};

void running_note_line(struct running *running, const char *id, uint64_t number, uint64_t line)
{
    if (running->stretch_count) {
        const struct stretch *last = &running->stretches[running->stretch_count - 1];
        if (last->task == running->next && line - last->line == number - last->number)
            return;
    }
    running->stretches = heap_extend(running->stretches, running->stretch_count, sizeof *running->stretches);
    struct stretch *stretch = &running->stretches[running->stretch_count++];
    *stretch = (struct stretch){.task = running->next, .number = number, .line = line};
    memcpy(stretch->stem, id, sizeof stretch->stem);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_stretches(const void *first, const void *second)
{
    const struct stretch *a = first, *b = second;
    int order = memcmp(a->stem, b->stem, sizeof a->stem);
    return order ? order : compare_numbers(a->number, b->number);
}

static int compare_rejections(const void *first, const void *second)
{
    const struct rejection *a = first, *b = second;
    return a->task == b->task ? compare_numbers(a->number, b->number) : compare_numbers(a->task, b->task);
}

/* Among the sorted stretches. */
static struct rejection locate(const struct running *running, const char *report)
{
    char *cause = heap_format("%s", report), *id = strchr(cause, '\n');
    *id++ = '\0';
    struct stretch wanted = {
        .number = running->recipe->covering ? strtoull(id + DOCUMENT_ID_STEM + 1, NULL, 10) : 0};
    memcpy(wanted.stem, id, sizeof wanted.stem);
    size_t low = 0, high = running->stretch_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (compare_stretches(&running->stretches[middle], &wanted) <= 0)
            low = middle;
        else
            high = middle;
    }
    const struct stretch *found = &running->stretches[low];
    return (struct rejection){found->task, wanted.number, found->line + wanted.number - found->number, cause,
                              id};
}

static char *describe(const struct running *running, const struct rejection *rejection)
{
    const char *path = running->pass->tasks[rejection->task].path;
    if (running->recipe->covering)
        return heap_format("%s, line %" PRIu64 ": OpenSearch rejected the row: %s", path, rejection->line,
                           rejection->cause);
    return heap_format(
        "%s, line 1 onwards: OpenSearch rejected the file's summary, without which queries miss "
        "the file: %s",
        path, rejection->cause);
}

static bool drop_row(struct running *running, const struct rejection *rejection)
{
    struct refresher *refresher = running->pass->refresher;
    struct ledger_entry *after = &running->pass->tasks[rejection->task].after;
    char *text = describe(running, rejection);
    running->job->host->log(running->job, "skipped %s", text);
    if (running->recipe->covering && rejection->number < after->rows)
        after->rejected++;
    else
        after->documents = rejection->number; /* a summary, or a last record that is read again if it grows */
    refresher->dropped += running->recipe->covering || !after->rows ? 1 : after->rows;
    if (refresher->first_drop)
        free(text);
    else
        refresher->first_drop = text;
    /* An older row of the file may have this id. */
    return running_check(running, running->job->host->delete_row(running->job, rejection->id));
}

static void refuse_row(struct running *running, const struct rejection *rejection)
{
    if (running->refusal)
        return;
    char *text = describe(running, rejection);
    running->refusal = heap_format("%s%s To skip such rows, set mode 'DROPMALFORMED'", text,
                                   text[strlen(text) - 1] == '.' ? "" : ".");
    free(text);
}

static bool settle(struct running *running, const struct rejection *rejection)
{
    struct file_task *task = &running->pass->tasks[rejection->task];
    /* Such a file is read again anyway, and if it was rewritten under the reader the row may be torn. */
    if (task->after.state == LEDGER_SUSPECT)
        return true;
    bool going = true;
    if (running->recipe->source.drop_malformed) {
        going = drop_row(running, rejection);
    } else {
        refuse_row(running, rejection);
        task->after.state = LEDGER_SUSPECT;
    }
    if (rejection->task < running->next)
        running_record(running, task->uri, &task->after);
    return going;
}

static const char *take_report(const struct running *running)
{
    return running->job->host->checkpoint_get(running->job, HOST_KEY_REJECTED);
}

/* `report` is one that has been taken already, or NULL. */
static bool collect(struct running *running, const char *report)
{
    struct rejection *rejections = NULL;
    size_t count = 0;
    char *first = report ? heap_format("%s", report) : NULL;
    bool going = running_check(running, running->job->host->flush(running->job));
    for (report = first ? first : take_report(running); going && report; report = take_report(running)) {
        if (!count)
            qsort(running->stretches, running->stretch_count, sizeof *running->stretches, compare_stretches);
        rejections = heap_extend(rejections, count, sizeof *rejections);
        rejections[count++] = locate(running, report);
    }
    running->stretch_count = 0;
    if (count)
        qsort(rejections, count, sizeof *rejections, compare_rejections);
    for (size_t i = 0; i < count; i++) {
        going = going && settle(running, &rejections[i]);
        free(rejections[i].cause);
    }
    free(rejections);
    free(first);
    return going;
}

void running_expect_rejections(struct running *running)
{
    take_report(running);
}

bool running_collect_rejections(struct running *running)
{
    return !running->stretch_count || collect(running, NULL);
}

bool running_poll_rejections(struct running *running)
{
    const char *report = take_report(running);
    if (!report && running->stretch_count < MOST_STRETCHES)
        return true;
    return collect(running, report) && (!running->refusal || running_commit(running));
}
