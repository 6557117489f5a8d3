#include "tests/support/sandbox.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "tests/support/files.h"
#include "tests/support/loopback.h"
#include "tests/support/node.h"
#include "tests/support/opensearch.h"
#include "tests/support/program.h"

struct kept {
    struct kept *next;
    void *item;
    void (*release)(void *item);
};

void *sandbox_keep(struct sandbox *box, void *item, void (*release)(void *item))
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct kept *kept = malloc(sizeof *kept);
    if (!kept)
        FAIL_TEST("out of memory");
    pthread_mutex_lock(&mutex);
    *kept = (struct kept){.next = box->kept, .item = item, .release = release};
    box->kept = kept;
    pthread_mutex_unlock(&mutex);
    return item;
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *sandbox_keep_json(struct sandbox *box, json_t *value)
{
    return sandbox_keep(box, value, release_json);
}

const char *sandbox_vtext(struct sandbox *box, const char *format, va_list arguments)
{
    char *text;
    assert_true(vasprintf(&text, format, arguments) >= 0);
    return sandbox_keep(box, text, free);
}

const char *sandbox_text(struct sandbox *box, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sandbox_vtext(box, format, arguments);
    va_end(arguments);
    return text;
}

const char *sandbox_replace(struct sandbox *box, const char *text, const char *from, const char *to)
{
    char *result = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&result, &length);
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from))
        fprintf(stream, "%.*s%s", (int)(found - text), text, to);
    fputs(text, stream);
    fclose(stream);
    return sandbox_keep(box, result, free);
}

const char *sandbox_repeat(struct sandbox *box, const char *part, size_t times)
{
    char *text = sandbox_keep(box, calloc(strlen(part) * times + 1, 1), free);
    for (char *end = text; times > 0; times--)
        end = stpcpy(end, part);
    return text;
}

json_t *sandbox_json(struct sandbox *box, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sandbox_vtext(box, format, arguments);
    va_end(arguments);
    json_error_t why;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, &why);
    if (!value)
        FAIL_TEST("not JSON (%s):\n%s", why.text, text);
    return sandbox_keep_json(box, value);
}

const char *sandbox_dump(struct sandbox *box, const json_t *value)
{
    assert_non_null(value);
    return sandbox_keep(box, json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY), free);
}

const char *sandbox_index(struct sandbox *box, const char *rest)
{
    return sandbox_text(box, "flint_%s_default_%s", box->datasource, rest);
}

const char *sandbox_path(struct sandbox *box, const char *path)
{
    return path[0] == '/' ? path : sandbox_text(box, "%s/%s", box->dir, path);
}

const char *sandbox_source(struct sandbox *box, const char *path)
{
    return sandbox_text(box, "%s/%s", test_source_root(), path);
}

const char *sandbox_built(struct sandbox *box, const char *path)
{
    return sandbox_text(box, "%s/%s", test_build_root(), path);
}

const char *sandbox_write(struct sandbox *box, const char *path, const char *text)
{
    path = sandbox_path(box, path);
    test_file_write(path, text);
    return path;
}

const char *sandbox_read(struct sandbox *box, const char *path)
{
    return sandbox_keep(box, test_file_read(sandbox_path(box, path)), free);
}

void sandbox_option(struct sandbox *box, const char *setting)
{
    size_t count = 0;
    while (box->options[count])
        count++;
    assert_true(count + 1 < sizeof box->options / sizeof *box->options);
    box->options[count] = sandbox_text(box, "%s", setting);
}

/* The pid of the process that keeps its state in the folder, or 0 if its lock is free. */
static pid_t live_process(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lock", folder);
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return 0;
    struct flock probe = {.l_type = F_WRLCK};
    bool held = fcntl(lock, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
    close(lock);
    snprintf(path, sizeof path, "%s/pid", folder);
    FILE *file = held ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    int pid;
    if (fscanf(file, "%d", &pid) != 1)
        pid = 0;
    fclose(file);
    return pid;
}

size_t sandbox_processes(struct sandbox *box, const char *kind, pid_t *pids, size_t room)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/%s/*", box->state_dir, kind);
    glob_t folders = {0};
    glob(pattern, 0, NULL, &folders);
    size_t count = 0;
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        pid_t pid = live_process(folders.gl_pathv[i]);
        if (pid > 1 && pid != getpid() && count++ < room)
            pids[count - 1] = pid;
    }
    globfree(&folders);
    return count;
}

size_t live_jobs(struct sandbox *box)
{
    return sandbox_processes(box, "jobs", NULL, 0);
}

static size_t kill_processes(struct sandbox *box, const char *kind)
{
    pid_t pids[64];
    size_t room = sizeof pids / sizeof *pids;
    size_t count = sandbox_processes(box, kind, pids, room);
    for (size_t i = 0; i < count && i < room; i++)
        kill(-pids[i], SIGKILL); /* each leads a process group */
    return count;
}

static bool is_user_setting(const char *variable)
{
    if (strncmp(variable, "FLINTOP_", 8) == 0)
        return strncmp(variable, "FLINTOP_TEST_", 13) != 0;
    return strncmp(variable, "AWS_", 4) == 0 || strncmp(variable, "NO_COLOR=", 9) == 0;
}

static void set_environment(struct sandbox *box)
{
    for (size_t i = 0; environ[i];) {
        if (is_user_setting(environ[i]))
            unsetenv(sandbox_text(box, "%.*s", (int)strcspn(environ[i], "="), environ[i]));
        else
            i++;
    }
    static const char *const folders[][2] = {
        {"XDG_CONFIG_HOME", "config"}, {"XDG_CONFIG_DIRS", "etc"},  {"XDG_DATA_HOME", "data"},
        {"XDG_DATA_DIRS", "share"},    {"XDG_STATE_HOME", "state"},
    };
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        setenv(folders[i][0], sandbox_path(box, folders[i][1]), 1);
    setenv("HOME", box->dir, 1);
    setenv("FLINTOP_URL", box->url, 1);
    setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0", 1);
    setenv("no_proxy", "127.0.0.1,localhost", 1);
}

static struct sandbox *sandbox_new(void)
{
    struct sandbox *box = calloc(1, sizeof *box);
    if (!box)
        FAIL_TEST("out of memory");
    unsigned long long bits;
    assert_int_equal(getrandom(&bits, sizeof bits, 0), sizeof bits);
    box->datasource = sandbox_text(box, "t%010llx", bits >> 24);
    box->log = sandbox_text(box, ".query_execution_request_%s", box->datasource);
    const char *temporary = getenv("TMPDIR");
    box->dir = sandbox_text(box, "%s/%s", temporary ? temporary : "/tmp", box->datasource);
    box->state_dir = sandbox_path(box, "state/flintop");
    box->config_dir = sandbox_path(box, "config/flintop");
    test_folder_make(box->dir);
    return box;
}

int sandbox_setup(void **state)
{
    const char *url = test_node_url();
    struct sandbox *box = sandbox_new();
    box->url = url;
    set_environment(box);
    *state = box;
    return 0;
}

static void close_socket(void *fd)
{
    close(*(int *)fd);
    free(fd);
}

int sandbox_setup_offline(void **state)
{
    struct sandbox *box = sandbox_new();
    int *fd = sandbox_keep(box, malloc(sizeof *fd), close_socket);
    int port = 0;
    *fd = loopback_reserve(&port);
    box->url = sandbox_text(box, "http://127.0.0.1:%d", port);
    box->offline = true;
    set_environment(box);
    *state = box;
    return 0;
}

static void clean_cluster(struct sandbox *box)
{
    os_ok(box, "DELETE", NULL, "/*%s*?expand_wildcards=all", box->datasource);
    const char *query = sandbox_text(box, "{\"query\":{\"term\":{\"dataSource\":\"%s\"}}}", box->datasource);
    os_status(box, "POST", query, "/.async-query-scheduler/_delete_by_query?conflicts=proceed");
}

int sandbox_teardown(void **state)
{
    struct sandbox *box = *state;
    for (struct kept *kept = box->kept; kept; kept = kept->next) {
        if (kept->release == program_release)
            program_kill(kept->item);
    }
    WAIT_UNTIL(kill_processes(box, "runs") + kill_processes(box, "jobs") == 0);
    if (!box->offline)
        clean_cluster(box);

    char dir[PATH_MAX];
    snprintf(dir, sizeof dir, "%s", box->dir);
    while (box->kept) {
        struct kept *kept = box->kept;
        box->kept = kept->next;
        kept->release(kept->item);
        free(kept);
    }
    test_folder_remove(dir);
    free(box);
    return 0;
}
