#include "lib/table/insertion_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/encoding.h"
#include "core/base/files.h"
#include "core/storage/storage.h"

struct insertion_output {
    const struct source *source;
    struct error *err;
    iconv_t converter; /* if the table has an encoding */
    struct buffer encoded;
    gzFile stream; /* NULL while the text is only checked */
    const char *path;
};

struct publication {
    struct flintop_job *job;
    const struct source *source;
    const struct insertion_files *files;
    struct error *err;
    char *name;                              /* the same in every folder */
    struct buffer folder, hidden_path, path; /* of the file that `locate` was last given */
};

int insertion_output_add(struct insertion_output *output, const struct buffer *text)
{
    const char *encoding = output->source->encoding;
    if (encoding) {
        size_t left = text->length, room = 4 * left + 16;
        buffer_reset(&output->encoded);
        char *from = text->data, *to = buffer_reserve(&output->encoded, room);
        if (iconv(output->converter, &from, &left, &to, &room) != 0)
            return error_set(output->err, ERROR_USAGE,
                             "the rows hold a character that the table's encoding, %s, lacks", encoding);
        buffer_set_length(&output->encoded, (size_t)(to - output->encoded.data));
        text = &output->encoded;
    }
    if (output->stream && gzfwrite(text->data, 1, text->length, output->stream) != text->length)
        return error_errno(output->err, "cannot write %s", output->path);
    return 0;
}

static int write_text(struct publication *work, size_t file, gzFile stream)
{
    const char *encoding = work->source->encoding;
    struct insertion_output output = {
        .source = work->source, .err = work->err, .stream = stream, .path = work->hidden_path.data};
    if (encoding && (intptr_t)(output.converter = iconv_open(encoding, "UTF-8")) == -1)
        return error_errno(work->err, "cannot convert to %s", encoding);
    int result = work->files->write(work->files->context, file, &output);
    if (encoding)
        iconv_close(output.converter);
    buffer_free(&output.encoded);
    return result;
}

static void locate(struct publication *work, size_t file)
{
    buffer_reset(&work->folder);
    buffer_reset(&work->hidden_path);
    buffer_reset(&work->path);
    buffer_printf(&work->folder, "%s%s", work->source->root, work->files->folders->items[file]);
    buffer_printf(&work->hidden_path, "%s/.%s.tmp", work->folder.data, work->name);
    buffer_printf(&work->path, "%s/%s", work->folder.data, work->name);
}

MUST_CHECK static int make_folders(char *path, struct error *err)
{
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char kept = *end;
        struct stat status;
        *end = '\0';
        int result = 0;
        if (stat(path, &status) < 0)
            result =
                mkdir(path, 0777) < 0 && errno != EEXIST ? error_errno(err, "cannot create %s", path) : 0;
        else if (!S_ISDIR(status.st_mode))
            result = error_set(err, ERROR_USAGE, "INSERT adds a file to a folder, but %s is not one", path);
        *end = kept;
        if (result < 0)
            return -1;
    }
    return 0;
}

/* Closes `fd`. */
static int write_file(struct publication *work, size_t file, int fd)
{
    const char *path = work->hidden_path.data;
    if (fd < 0)
        return error_errno(work->err, "cannot write in %s", work->folder.data);
    gzFile stream = gzdopen(fd, work->source->compress ? "wb" : "wbT");
    int result = stream ? write_text(work, file, stream) : error_errno(work->err, "cannot write %s", path);
    if (result == 0 && (gzflush(stream, Z_FINISH) != Z_OK || fsync(fd) < 0))
        result = error_errno(work->err, "cannot write %s", path);
    if ((stream ? gzclose_w(stream) : close(fd)) != 0 && result == 0)
        result = error_errno(work->err, "cannot write %s", path);
    return result;
}

static int write_hidden(struct publication *work, size_t file)
{
    locate(work, file);
    if (make_folders(work->folder.data, work->err) < 0)
        return -1;
    return write_file(work, file,
                      open(work->hidden_path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

/* An object appears whole, so it needs no hidden name. */
static int upload(struct publication *work, size_t file)
{
    struct buffer bytes = {0};
    locate(work, file);
    work->job->host->progress(work->job, file, work->files->folders->count);
    int fd = memfd_create("insert", MFD_CLOEXEC);
    int result = write_file(work, file, fd < 0 ? fd : dup(fd));
    if (result == 0 && (lseek(fd, 0, SEEK_SET) < 0 || fd_read_all(&bytes, fd, SIZE_MAX) < 0))
        result = error_errno(work->err, "cannot write %s", work->path.data);
    if (fd >= 0)
        close(fd);
    const struct storage_write write = {.bytes = bytes.data, .length = bytes.length, .if_absent = true};
    if (result == 0)
        result = storage_write(NULL, work->source->storage, work->path.data, &write, work->err);
    buffer_free(&bytes);
    return result;
}

static int reveal(struct publication *work, size_t file)
{
    locate(work, file);
    work->job->host->progress(work->job, file, work->files->folders->count);
    if (rename(work->hidden_path.data, work->path.data) < 0)
        return error_errno(work->err, "cannot create %s", work->path.data);
    int folder = open(work->folder.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder); /* not every file system can */
        close(folder);
    }
    return 0;
}

/* Of the first `count` files. Returns how many may be left. */
static size_t remove_files(struct publication *work, size_t count)
{
    struct error err;
    for (; count; count--) {
        locate(work, count - 1);
        if (!work->source->is_remote) {
            unlink(work->hidden_path.data);
            unlink(work->path.data);
        } else if (storage_remove(work->source->storage, work->path.data, &err) < 0) {
            break;
        }
    }
    return count;
}

static int upload_all(struct publication *work)
{
    size_t file = 0;
    while (file < work->files->folders->count && upload(work, file) == 0)
        file++;
    if (file == work->files->folders->count)
        return 0;
    /* An upload that got no answer may have arrived. */
    if (remove_files(work, file + (work->err->kind == ERROR_UNREACHABLE)))
        work->job->host->warn(work->job,
                              "objects named %s may be left under %s; remove them before you try again",
                              work->name, work->source->root);
    return -1;
}

static int write_locally(struct publication *work)
{
    int result = 0;
    for (size_t file = 0; file < work->files->folders->count && result == 0; file++)
        result = write_hidden(work, file);
    for (size_t file = 0; file < work->files->folders->count && result == 0; file++)
        result = reveal(work, file);
    if (result < 0)
        remove_files(work, work->files->folders->count);
    return result;
}

/* Removes the files if the writer dies before it has finished. Signals meant for the writer must not reach
 * this process. */
_Noreturn static void clean_up_after_writer(struct publication *work, const int lifeline[2])
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    close(lifeline[1]);
    char nothing = 0;
    if (read(lifeline[0], &nothing, 1) == 0)
        remove_files(work, work->files->folders->count);
    _exit(0);
}

static int write_all(struct publication *work)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) < 0)
        return error_errno(work->err, "cannot start writing in %s", work->source->root);
    pid_t cleaner = fork();
    if (cleaner == 0)
        clean_up_after_writer(work, lifeline);
    int result = cleaner < 0 ? error_errno(work->err, "cannot start writing in %s", work->source->root) : 0;
    if (result == 0)
        result = work->source->is_remote ? upload_all(work) : write_locally(work);
    if (cleaner > 0 && kill(cleaner, SIGKILL) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(cleaner, NULL, 0));
    close(lifeline[0]);
    close(lifeline[1]);
    return result;
}

static char *new_name(const struct source *source)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char id[RANDOM_ID_SIZE];
    random_id(id);
    return xasprintf("part-%lld%06ld-%.8s.%s%s", (long long)now.tv_sec, now.tv_nsec / 1000, id,
                     source->table->format, source->compress ? ".gz" : "");
}

bool insertion_wrote(const char *path)
{
    return fnmatch("*/part-??????????????[0-9][0-9]-????????.*", path, 0) == 0;
}

int insertion_publish(struct flintop_job *job, const struct source *source,
                      const struct insertion_files *files, struct error *err)
{
    struct publication work = {
        .job = job, .source = source, .files = files, .err = err, .name = new_name(source)};
    int result = 0;
    if (source->name_filter && fnmatch(source->name_filter, work.name, 0) != 0)
        result =
            error_set(err, ERROR_USAGE, "the table's pathGlobFilter '%s' would leave out the new file %s",
                      source->name_filter, work.name);
    for (size_t file = 0; file < files->folders->count && result == 0; file++)
        result = write_text(&work, file, NULL);
    if (result == 0)
        result = write_all(&work);
    buffer_free(&work.folder);
    buffer_free(&work.hidden_path);
    buffer_free(&work.path);
    free(work.name);
    return result;
}
