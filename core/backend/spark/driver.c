#include "core/backend/spark/driver.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"

#define HEADING "flintop-driver 1"
#define JOB_START_LINE "job-start "
#define FILE_LIMIT 65536
#define STOP_GRACE_MS (4 * SECOND_MS)
/* A driver whose monitor is killed gets STOP_GRACE_MS from the guard in its process group. */
#define OUTLIVES_MONITOR_MS (STOP_GRACE_MS + SECOND_MS)
#define STOP_CHECK_MS 20

static char *driver_path(const struct settings *settings, const char *job_id)
{
    char *folder = job_folder(settings, job_id), *path = xasprintf("%s/driver", folder);

    free(folder);
    return path;
}

void driver_invite(const struct settings *settings, const char *job_id)
{
    char *path = driver_path(settings, job_id);

    setenv(DRIVER_FILE_VARIABLE, path, 1);
    free(path);
}

static void read_line(struct driver *driver, const char *line)
{
    if (text_equal(line, HEADING)) {
        /* A wrapper may start a second driver when the first has failed. */
        *driver = (struct driver){.phase = DRIVER_IN_STATEMENT};
    } else if (driver->phase == DRIVER_UNSEEN) {
        return;
    } else if (text_equal(line, "streaming")) {
        driver->phase = DRIVER_STREAMING;
        driver->streamed = true;
    } else if (text_equal(line, "finished")) {
        driver->phase = DRIVER_FINISHED;
    } else if (text_has_prefix(line, JOB_START_LINE) &&
               !text_to_int64(&driver->job_start_ms, line + strlen(JOB_START_LINE))) {
        driver->job_start_ms = 0;
    }
}

/* False if the file cannot be read, or the lock cannot be asked about. */
static bool read_file(struct driver *driver, int fd)
{
    struct buffer text = {0};
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    bool read = lseek(fd, 0, SEEK_SET) == 0 && fd_read_all(&text, fd, FILE_LIMIT) == 0 &&
                fcntl(fd, F_GETLK, &lock) == 0;
    char *rest = read ? text.data : NULL;

    *driver = (struct driver){0};
    while (rest)
        read_line(driver, strsep(&rest, "\n"));
    driver->alive = driver->phase != DRIVER_UNSEEN && lock.l_type != F_UNLCK;
    driver->pid = driver->alive && lock.l_pid > 1 ? lock.l_pid : 0;
    buffer_free(&text);
    return read;
}

struct driver driver_look(const struct settings *settings, const char *job_id)
{
    struct driver driver = {0};
    char *path = driver_path(settings, job_id);
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    free(path);
    if (fd < 0)
        return driver;
    /* It locks before its first line, and may write its last one between our reading and our asking. */
    if (read_file(&driver, fd) && driver.phase != DRIVER_UNSEEN && !driver.alive)
        read_file(&driver, fd);
    struct stat status;
    if (fstat(fd, &status) == 0)
        driver.seen_ms = status.st_mtim.tv_sec * SECOND_MS + status.st_mtim.tv_nsec / 1000000;
    close(fd);
    return driver;
}

int driver_note_job_start(const struct settings *settings, const char *job_id, int64_t job_start_ms,
                          struct error *err)
{
    char *path = driver_path(settings, job_id);
    char *line = xasprintf(JOB_START_LINE "%lld", (long long)job_start_ms);
    int result = file_append_line(path, line, true, err);

    free(line);
    free(path);
    return result;
}

void driver_note_alive(const struct settings *settings, const char *job_id)
{
    char *path = driver_path(settings, job_id);

    (void)utimensat(AT_FDCWD, path, NULL, 0); /* without it, repair may need --force */
    free(path);
}

struct driver driver_stop(const struct settings *settings, const char *job_id)
{
    static const int signals[] = {SIGTERM, SIGKILL};
    struct driver driver = driver_look(settings, job_id);

    for (size_t i = 0; i < COUNT_OF(signals) && driver.pid; i++) {
        int64_t deadline_ms = clock_steady_ms() + STOP_GRACE_MS;

        kill(driver.pid, signals[i]);
        while ((driver = driver_look(settings, job_id)).alive && clock_steady_ms() < deadline_ms)
            clock_sleep_ms(STOP_CHECK_MS);
    }
    return driver;
}

struct driver driver_of_stream(char job_id[JOB_ID_SIZE], const struct settings *settings, const char *index,
                               const struct entry *entry)
{
    const struct job_choice choice = {settings->cluster.url, index, SIZE_MAX};
    struct driver found = {0};
    struct job_list jobs;

    if (!entry->job_start_ms || job_list_read(&jobs, settings, choice, NULL) < 0)
        return found;
    for (size_t i = 0; i < jobs.count && found.phase == DRIVER_UNSEEN; i++) {
        struct driver driver = driver_look(settings, jobs.items[i].id);

        if (driver.streamed && driver.job_start_ms == entry->job_start_ms) {
            found = driver;
            text_copy(job_id, JOB_ID_SIZE, jobs.items[i].id);
        }
    }
    job_list_free(&jobs);
    return found;
}

static bool was_followed(const struct job_status *job, const struct job_list *jobs, int64_t by_ms)
{
    for (const struct job_status *next = jobs->items; next < jobs->items + jobs->count; next++)
        if (text_equal(next->index, job->index) && next->started_ms > job->started_ms &&
            next->started_ms <= by_ms)
            return true;
    return false;
}

/* A driver on this machine writes this machine's times. So a write is its own if it came while the driver
 * lived, and while its claim kept other operators away, which is until its monitor knew the outcome. The time
 * of its death is known only roughly, and a repair and the next job can fit into that margin. */
static bool died_in_transaction(const struct driver *driver, const struct job_status *job,
                                const struct job_list *jobs, const struct entry *entry,
                                const struct settings *settings)
{
    int64_t begun_ms = entry->state == STATE_REFRESHING ? entry->job_start_ms : entry->last_update_ms;

    return (job->result == JOB_NO_RESULT || job->result == JOB_UNKNOWN) && entry->state != STATE_EMPTY &&
           begun_ms >= job->started_ms && !was_followed(job, jobs, begun_ms) &&
           entry->last_update_ms <= driver->seen_ms + settings->spark.poll_interval + OUTLIVES_MONITOR_MS;
}

static bool is_driver_of(const struct driver *driver, const struct job_status *job,
                         const struct job_list *jobs, const struct index_row *row,
                         const struct settings *settings)
{
    const struct entry *entry = row->entry;

    if (driver->phase == DRIVER_UNSEEN)
        return false;
    /* A write since the end that its monitor noted is the beat of some other job. */
    if (driver->streamed)
        return entry->state == STATE_REFRESHING && driver->job_start_ms == entry->job_start_ms &&
               (driver->alive || !entry->job_ended || entry->writer_ended);
    if (driver->alive)
        return driver->phase == DRIVER_IN_STATEMENT && entry->last_update_ms >= job->started_ms;
    if (driver->job_start_ms)
        return entry->state == STATE_REFRESHING && driver->job_start_ms == entry->job_start_ms;
    /* Anybody may have started a stream, and a second one would break its checkpoint. A refresh is
     * somebody else's, such as the scheduler's, unless that is what this job was for. */
    if (entry->state == STATE_REFRESHING &&
        (row_mode(row) == MODE_AUTO || !text_equal(job->operation, "refresh")))
        return false;
    return died_in_transaction(driver, job, jobs, entry, settings);
}

struct driver driver_of_entry(const char **job_id, const struct settings *settings,
                              const struct job_list *jobs, const struct index_row *row)
{
    for (const struct job_status *job = jobs->items; job < jobs->items + jobs->count; job++) {
        struct driver driver =
            text_equal(job->index, row->name) ? driver_look(settings, job->id) : (struct driver){0};

        if (is_driver_of(&driver, job, jobs, row, settings)) {
            *job_id = job->id;
            return driver;
        }
    }
    return (struct driver){0};
}
