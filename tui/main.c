/* The program: a command for a person, or one of the roles in which flintop runs itself again. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "core/backend/backend.h"
#include "core/base/process.h"
#include "core/base/role.h"
#include "core/plugin/insert.h"
#include "core/plugin/plugin_helper.h"
#include "core/run/run.h"
#include "tui/cli/arguments.h"
#include "tui/cli/interrupt.h"
#include "tui/cli/output.h"

static const struct role {
    const char *name;
    int (*run)(const struct settings *settings, const json_t *task);
    bool makes_requests;
} roles[] = {
    {RUN_ROLE, run_main, true},
    {MONITOR_ROLE, backend_monitor_main, true},
    {PLUGINS_ROLE, plugins_main, false},
    {INSERT_ROLE, insert_main, false},
};

static int play_role(const char *name)
{
    const struct role *role = NULL;
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (text_equal(roles[i].name, name))
            role = &roles[i];
    if (!role)
        return output_usage(NULL, "%s is for flintop's own use", PROCESS_INTERNAL_FLAG);
    if (role->makes_requests)
        http_start();
    json_t *input = NULL;
    struct settings *settings = NULL;
    struct error err;
    int status;
    if (role_begin(&input, &err) < 0 ||
        settings_from_json(&settings, json_object_get(input, "settings"), &err) < 0)
        status = output_error(&err);
    else
        status = role->run(settings, json_object_get(input, "task"));
    settings_free(settings);
    json_decref(input);
    return status;
}

MUST_CHECK static int load_settings(struct invocation *call, struct error *err)
{
    if (invocation_load_profiles(&call->profiles, call, err) < 0)
        return -1;
    call->settings = call->profiles.items[0];
    return 0;
}

static int dispatch(struct invocation *call, int argc, char **argv)
{
    struct error err;
    bool parsed = arguments_parse(call, argc, argv, &err) == 0;
    const struct command *command = call->command;
    if (!parsed)
        return command->fail ? command->fail(call, &err) : output_usage(command->name, "%s", err.message);
    /* These two work whatever the config file holds. */
    if (call->flags[FLAG_HELP] || command->run == help_command)
        return help_command(call);
    if (call->flags[FLAG_VERSION]) {
        puts("flintop " FLINTOP_VERSION);
        return STATUS_DONE;
    }
    call->input.offline = (command->offline && !call->flags[FLAG_RETRY]) || call->flags[FLAG_LOCAL];
    bool needs_client = !call->input.offline && !command->own_client;
    /* A command on several clusters makes a client for each, so that one that fails does not stop the others.
     */
    needs_client &= !call->flags[FLAG_PROFILES] && !call->flags[FLAG_ALL_PROFILES];
    if (load_settings(call, &err) < 0 ||
        (needs_client && http_client_new(&call->http, call->settings, &err) < 0))
        return command->fail ? command->fail(call, &err) : output_error(&err);
    return command->run(call);
}

/* A reader that has seen enough, such as head, is no error; a full disk is. */
static int finish_output(int status)
{
    bool flushed = fflush(stdout) == 0;
    int cause = errno;
    if (flushed && !ferror(stdout))
        return status;
    struct pollfd reader = {.fd = fileno(stdout)};
    if (poll(&reader, 1, 0) == 1 && reader.revents & (POLLERR | POLLHUP))
        return status;
    output_line(stderr, "flintop: cannot write the output%s%s", flushed ? "" : ": ",
                flushed ? "" : strerror(cause));
    return status == STATUS_DONE ? STATUS_FAILED : status;
}

static void on_broken_pipe(int signal_number)
{
    (void)signal_number;
}

/* A closed one's number would go to the next file or socket, such as the cluster's, and our output with it.
 */
static void fill_standard_descriptors(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    fill_standard_descriptors();
    /* A handler rather than SIG_IGN, which the commands that plugins start would inherit. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_broken_pipe, .sa_flags = SA_RESTART}, NULL);
    if (argc == 3 && text_equal(argv[1], PROCESS_INTERNAL_FLAG))
        return play_role(argv[2]);

    /* Only for the width of characters: numbers and messages stay as scripts expect them. */
    setlocale(LC_CTYPE, "");
    struct invocation call;
    int status = finish_output(dispatch(&call, argc, argv));
    invocation_clear(&call);
    if (interrupt_signal() && status == STATUS_SIGNALLED + interrupt_signal()) {
        signal(interrupt_signal(), SIG_DFL);
        raise(interrupt_signal());
    }
    return status;
}
