#include "tests/support/client.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/process.h"
#include "tests/support/files.h"

void client_check(const char *file, int line, int result, const struct error *err)
{
    if (result != 0)
        test_fail_at(file, line, "%s", err->message);
}

static void release_settings(void *item)
{
    settings_free(item);
}

const struct settings *client_settings(struct sandbox *box, const char *const *overrides)
{
    struct settings_input input = {0};
    text_list_take(&input.overrides, xasprintf("cluster.url=%s", box->url));
    for (size_t i = 0; i < COUNT_OF(box->options) && box->options[i]; i++)
        text_list_add(&input.overrides, box->options[i]);
    for (; *overrides; overrides++)
        text_list_add(&input.overrides, *overrides);
    struct settings *settings = NULL;
    struct error err;
    int rc = settings_load(&settings, &input, &err);
    text_list_free(&input.overrides);
    ASSERT_OK(rc, &err);
    return sandbox_keep(box, settings, release_settings);
}

static void release_client(void *item)
{
    http_client_free(item);
}

struct http_client *client_open(struct sandbox *box, const struct settings *settings)
{
    struct http_client *http = NULL;
    struct error err;
    ASSERT_OK(http_client_new(&http, settings, &err), &err);
    return sandbox_keep(box, http, release_client);
}

static void release_reply(void *item)
{
    http_reply_free(item);
    free(item);
}

const struct http_reply *client_send(struct sandbox *box, struct http_client *http,
                                     const struct http_request *request)
{
    struct http_reply *reply = sandbox_keep(box, xcalloc(1, sizeof *reply), release_reply);
    int rc = http_send(reply, http, request);
    assert_int_equal(rc, reply->status / 100 == 2 ? 0 : -1);
    return reply;
}

/* Core starts its helpers by running its own program again, which here is the test's. */
__attribute__((constructor)) static void leave_roles_to_flintop(int argc, char **argv)
{
    if (argc != 3 || !text_equal(argv[1], PROCESS_INTERNAL_FLAG))
        return;
    execv(xasprintf("%s/flintop", test_build_root()), argv);
    _exit(1);
}
