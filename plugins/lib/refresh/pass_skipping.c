/* A document for each file. Several threads read, and the caller writes. */
#include "lib/base/crew.h"
#include "lib/base/heap.h"
#include "lib/documents/document_id.h"
#include "lib/documents/keyword.h"
#include "lib/refresh/pass_run.h"

struct summing {
    struct running *running;
    struct crew_work crew;
    struct summer {
        const atomic_bool *abandoned;
        struct skipping *skipping;
        _Atomic uint64_t bytes_read;
    } summers[CREW_MOST_WORKERS];
};

static enum read_result sum_row(void *context, struct reader *reader, uint64_t number)
{
    (void)number;
    skipping_add(((struct summer *)context)->skipping, reader->row);
    return READ_ROW;
}

static bool pulse(void *context, struct reader *reader, uint64_t rows)
{
    struct summer *summer = context;
    (void)rows;
    summer->bytes_read = reader->intake.file_offset;
    return !*summer->abandoned;
}

static void print_summary(struct file_task *task, const struct skipping *skipping)
{
    const char *too_long = skipping_too_long(skipping);
    if (!too_long) {
        skipping_print(skipping, task->uri, &task->document);
        return;
    }
    task->outcome = FILE_FAILED;
    task->problem = heap_zeroed(1, sizeof *task->problem);
    problem_set(task->problem,
                "%s, column (%s): OpenSearch indexes no string above %d bytes, and the file's least or "
                "greatest is one; give the column a BLOOM_FILTER instead",
                task->path, too_long, LONGEST_KEYWORD);
}

static void sum_file(void *context, size_t worker, size_t item)
{
    struct summing *summing = context;
    const struct running *running = summing->running;
    struct summer *summer = &summing->summers[worker];
    struct file_task *task = &running->pass->tasks[item];
    const struct file_sink sink = {
        .context = summer, .patient = running->patient, .row = sum_row, .pulse = pulse};
    skipping_clear(summer->skipping);
    file_task_run(task, &running->recipe->source, &sink);
    summer->bytes_read = 0;

    /* While a file has no whole record yet, its old document stays. */
    bool keeps_old = !task->after.rows && (task->unsettled || task->unfinished);
    task->after.documents = keeps_old ? task->before.documents : task->after.documents > 0;
    if (task->outcome == FILE_READ && task->after.documents && !keeps_old)
        print_summary(task, summer->skipping);
}

static bool write_summary(void *context, size_t item)
{
    struct running *running = ((struct summing *)context)->running;
    struct flintop_job *job = running->job;
    struct file_task *task = &running->pass->tasks[item];
    if (task->document.length) {
        struct document_id id = document_id_of(task->uri, false);
        running_note_line(running, id.text, 0, 1);
        if (!running_check(running,
                           job->host->write_row(job, id.text, task->document.data, task->document.length)))
            return false;
        bytes_release(&task->document);
    }
    return running_finish_task(running, task);
}

static bool report_summers(void *context)
{
    struct summing *summing = context;
    uint64_t bytes = 0;
    for (size_t i = 0; i < summing->crew.worker_count; i++)
        bytes += summing->summers[i].bytes_read;
    return running_report(summing->running, bytes);
}

bool pass_read_skipping(struct running *running)
{
    if (!running_disown(running))
        return false;
    size_t files = running->pass->read_count, workers = files < crew_size() ? files : crew_size();
    struct summing summing = {
        .running = running,
        .crew =
            {
                .context = &summing,
                .item_count = files,
                .worker_count = workers,
                .work = sum_file,
                .finish = write_summary,
                .idle = report_summers,
            },
    };
    struct problem problem;
    int result = 0;
    for (size_t i = 0; i < workers && result == 0; i++) {
        summing.summers[i].abandoned = &summing.crew.abandoned;
        summing.summers[i].skipping = skipping_new(&running->recipe->source, running->job->index, &problem);
        result = summing.summers[i].skipping ? 0 : -1;
    }
    if (result < 0 || crew_run(&summing.crew, &problem) < 0)
        running_check(running, problem_fail_job(running->job, &problem));
    for (size_t i = 0; i < workers; i++)
        skipping_free(summing.summers[i].skipping);
    return !running->failed && !summing.crew.abandoned;
}
