#include "tests/support/serving.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

const char *serve_history(struct sandbox *box)
{
    return sandbox_text(box, "flintop-history-%s", box->datasource);
}

void serve_configure(struct sandbox *box, const char *sections)
{
    sandbox_write(box, "config/flintop/config.ini",
                  sandbox_text(box,
                               "[serve]\nlisten = 127.0.0.1:0\nlease = 2s\nsettle_after = 500ms\n"
                               "[history]\nindex = %s\n[watch]\ninterval = 200ms\n%s",
                               serve_history(box), sections));
}

bool serve_said(struct program *serve, const char *text)
{
    if (program_ended(serve))
        FAIL_TEST("serve ended with status %d:\n%s", serve->status, serve->err);
    return strstr(serve->err, text) != NULL;
}

struct program *serve_await(struct program *serve)
{
    WAIT_UNTIL(serve_said(serve, ": watching "));
    return serve;
}

void serve_stop(struct program *serve)
{
    assert_int_equal(kill(serve->pid, SIGTERM), 0);
    ASSERT_EXIT(program_wait(serve), 0);
}

int serve_port(struct program *serve)
{
    const char *start = "serving http://127.0.0.1:";
    WAIT_UNTIL(serve_said(serve, "/metrics\n"));
    return (int)strtol(strstr(serve->err, start) + strlen(start), NULL, 10);
}

const char *loopback_page(struct sandbox *box, int port, const char *path)
{
    return RUN(box, "curl", "-s", "--noproxy", "*", sandbox_text(box, "http://127.0.0.1:%d%s", port, path))
        ->out;
}

json_t *serve_notices(struct sandbox *box, const char *event, const char *problem)
{
    json_t *notices = sandbox_keep_json(box, json_array());
    const char *at = test_file_exists(sandbox_path(box, "notices")) ? sandbox_read(box, "notices") : "";
    for (const char *end; (end = strchr(at, '\n')); at = end + 1) {
        json_t *notice = sandbox_json(box, "%.*s", (int)(end - at), at);
        if (strcmp(dig_text(notice, "event"), event) == 0 &&
            strcmp(dig_text(notice, "problem"), problem) == 0)
            json_array_append(notices, notice);
    }
    return notices;
}
