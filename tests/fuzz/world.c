#include "tests/fuzz/world.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/aws/exchange.h"
#include "core/base/clock.h"
#include "core/base/command.h"
#include "core/base/files.h"
#include "core/http/gate.h"
#include "core/http/reply.h"
#include "core/http/transfer.h"
#include "tests/fuzz/harness.h"

/* Declares stand_in_NAME, which the linker's --wrap=NAME puts in NAME's place. */
#define STAND_IN(name) __typeof__(name) stand_in_##name __asm__("__wrap_" #name)
STAND_IN(clock_now_ms);
STAND_IN(clock_steady_ms);
STAND_IN(clock_sleep_ms);
STAND_IN(command_read_secret);
STAND_IN(transfer_begin);
STAND_IN(aws_exchange_begin);

static struct {
    int64_t slept_ms;
    struct world_answer *answers;
    size_t answer_count, changes;
} input;

static char *folder;

void world_reset(void)
{
    for (size_t i = 0; i < input.answer_count; i++)
        free(input.answers[i].request_body);
    free(input.answers);
    memset(&input, 0, sizeof input);
    if (folder)
        REQUIRE(folder_remove(folder, NULL) == 0 && folder_make(folder, NULL) == 0);
}

int64_t stand_in_clock_now_ms(void)
{
    return WORLD_START_MS + input.slept_ms;
}

int64_t stand_in_clock_steady_ms(void)
{
    return DAY_MS + input.slept_ms;
}

void stand_in_clock_sleep_ms(int64_t duration_ms)
{
    input.slept_ms += duration_ms;
}

int stand_in_command_read_secret(char **out, const char *command, const atomic_bool *cancelled,
                                 struct error *err)
{
    (void)out, (void)command, (void)cancelled;
    return error_set(err, ERROR_USAGE, "a fuzz target runs no command");
}

int stand_in_aws_exchange_begin(struct aws_exchange *exchange, const struct aws_message *message,
                                struct error *err)
{
    (void)exchange, (void)message;
    return error_set(err, ERROR_UNREACHABLE, "a fuzz target opens no connection");
}

int world_file(const void *bytes, size_t size)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(ftruncate(fd, 0) == 0);
    REQUIRE(pwrite(fd, bytes, size, 0) == (ssize_t)size);
    REQUIRE(lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

const char *world_file_path(const void *bytes, size_t size)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", world_file(bytes, size));
    return path;
}

static void remove_folder(void)
{
    IGNORE_FAILURE(folder_remove(folder, NULL));
}

const char *world_folder(void)
{
    if (!folder) {
        folder = xasprintf("%s/flintop-fuzz-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    return folder;
}

void world_write(const void *bytes, size_t size, const char *format, ...)
{
    char *path = NULL;
    FORMAT_ARGUMENTS(path, format);
    REQUIRE(text_has_prefix(path, world_folder()) && file_swap(path, bytes, size, NULL) == 0);
    free(path);
}

const struct settings *world_settings(void)
{
    static struct settings *settings;
    if (!settings) {
        const char *home = world_folder();
        REQUIRE(clearenv() == 0 && setenv("HOME", home, 1) == 0);
        REQUIRE(setenv("AWS_EC2_METADATA_DISABLED", "true", 1) == 0);
        REQUIRE(setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0", 1) == 0);
        struct settings_input given = {0};
        text_list_add(&given.overrides, "cluster.url=http://cluster.invalid");
        text_list_add(&given.overrides, "monitor.give_up_after=20s");
        REQUIRE(settings_load(&settings, &given, NULL) == 0);
        text_list_free(&given.overrides);
    }
    return settings;
}

struct http_client *world_client(void)
{
    static struct http_client *http;
    if (!http)
        REQUIRE(http_client_new(&http, world_settings(), NULL) == 0);
    return http;
}

void world_script(char *text, size_t size)
{
    while (size) {
        char *rest = fuzz_take_line(&text, &size);
        const char *path_part = strsep(&rest, " ");
        long status = rest ? strtol(rest, &rest, 10) : 0;
        if (status >= 200 && status < 600)
            *ARRAY_PUSH(input.answers, input.answer_count) =
                (struct world_answer){path_part, rest + (*rest == ' '), (int)status, false, NULL};
    }
}

struct world_answer world_answer(const char *path, const char *body, size_t length)
{
    for (size_t i = 0; i < input.answer_count; i++) {
        struct world_answer *answer = &input.answers[i];
        if (!answer->given && strstr(path, answer->path_part)) {
            answer->given = true;
            answer->request_body = xstrndup(body ? body : "", length);
            return *answer;
        }
    }
    return (struct world_answer){.body = ""};
}

const struct world_answer *world_answers(size_t *count)
{
    *count = input.answer_count;
    return input.answers;
}

size_t world_changes(void)
{
    return input.changes;
}

/* A transfer that does not begin leaves its reply as it was filled here. */
int stand_in_transfer_begin(struct transfer *transfer, const struct route *route)
{
    (void)route;
    input.changes += !gate_is_read(transfer->request.method, transfer->request.path);
    struct world_answer answer =
        world_answer(transfer->request.path, transfer->request.body, transfer->request.length);
    struct http_reply *reply = transfer->reply;
    reply->status = answer.status;
    buffer_add(&reply->body, answer.body);
    if (!answer.status)
        error_format(&reply->error, ERROR_UNREACHABLE, "no answer");
    else if (answer.status / 100 != 2)
        reply_explain(reply);
    return -1;
}
