/* flintop serve: signals, the port, and a supervisor for each cluster. */
#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/config/identity.h"
#include "core/supervise/listener.h"
#include "tui/cli/arguments.h"
#include "tui/cli/output.h"

#define NO_PORT "none"
#define LARGE_BLOCK (256 << 10)

struct service {
    const struct invocation *call;
    struct profile_list reloaded; /* empty while the invocation's are in use */
    struct supervisors supervisors;
    struct listener *listener;
    char *listen; /* as it was given */
};

static void write_log(const char *cluster, const char *text)
{
    flockfile(stderr);
    output_line(stderr, "%s %s: %s", timestamp_text(clock_now_ms()).text, text_or(cluster, "flintop"), text);
    funlockfile(stderr);
}

PRINTF_LIKE(1, 2) static void say(const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    write_log(NULL, text);
    free(text);
}

static void free_supervisors(struct supervisors *supervisors)
{
    for (size_t i = 0; i < supervisors->count; i++)
        supervisor_stop(supervisors->items[i]);
    for (size_t i = 0; i < supervisors->count; i++)
        supervisor_free(supervisors->items[i]);
    free(supervisors->items);
    *supervisors = (struct supervisors){0};
}

MUST_CHECK static int make_supervisors(struct supervisors *out, const struct invocation *call,
                                       const struct profile_list *profiles, struct error *err)
{
    const struct supervisor_options options = {call->flags[FLAG_DRY_RUN] != NULL, write_log};
    out->items = xcalloc(profiles->count, sizeof(struct supervisor *));
    for (; out->count < profiles->count; out->count++) {
        const struct settings *settings = profiles->items[out->count];
        if (supervisor_new(&out->items[out->count], settings, options, err) < 0)
            return profiles->count > 1 ? error_prefix(err, "%s", settings_cluster_name(settings)) : -1;
    }
    return 0;
}

MUST_CHECK static int listen_on(struct service *service, const char *address, struct error *err)
{
    struct listener *listener = NULL;
    if (text_equal(address, service->listen))
        return 0;
    if (!text_equal(address, NO_PORT) && listener_open(&listener, address, &service->supervisors, err) < 0)
        return -1;
    listener_close(service->listener);
    free(service->listen);
    service->listener = listener;
    service->listen = xstrdup(address);
    if (listener)
        say("serving http://%s/metrics", listener_address(listener));
    return 0;
}

/* All that can be wrong with the settings shows before the supervisors at work are stopped. */
MUST_CHECK static int adopt(struct service *service, const struct profile_list *profiles, struct error *err)
{
    struct supervisors fresh = {0};
    if (make_supervisors(&fresh, service->call, profiles, err) < 0 ||
        listen_on(service, profiles->items[0]->serve.listen, err) < 0) {
        free_supervisors(&fresh);
        return -1;
    }
    free_supervisors(&service->supervisors);
    service->supervisors = fresh;
    return 0;
}

MUST_CHECK static int start(struct service *service, struct error *err)
{
    for (size_t i = 0; i < service->supervisors.count; i++)
        if (supervisor_start(service->supervisors.items[i], err) < 0)
            return -1;
    return 0;
}

/* Fails only if the new supervisors cannot start. */
MUST_CHECK static int reload(struct service *service, struct error *err)
{
    struct profile_list profiles = {0};
    if (invocation_load_profiles(&profiles, service->call, err) < 0 || adopt(service, &profiles, err) < 0) {
        say("the configuration was not reloaded, and the old one stays in force: %s", err->message);
        profile_list_free(&profiles);
        return 0;
    }
    profile_list_free(&service->reloaded);
    service->reloaded = profiles;
    say("the configuration was reloaded");
    return start(service, err);
}

MUST_CHECK static int serve(struct service *service, int signals, struct error *err)
{
    for (;;) {
        int rest_ms = service->listener ? listener_work(service->listener) : -1;
        struct pollfd watched[] = {{signals, POLLIN, 0},
                                   {service->listener ? listener_fd(service->listener) : -1, POLLIN, 0}};
        struct signalfd_siginfo signal;
        if (poll(watched, COUNT_OF(watched), rest_ms) < 0 && errno != EINTR)
            return error_errno(err, "cannot wait for requests");
        if (!watched[0].revents || read(signals, &signal, sizeof signal) != sizeof signal)
            continue;
        if (signal.ssi_signo != SIGHUP)
            return 0;
        if (reload(service, err) < 0)
            return -1;
    }
}

int serve_command(const struct invocation *call)
{
    struct service service = {.call = call};
    struct error err;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGHUP);
    sigaddset(&wanted, SIGINT);
    sigaddset(&wanted, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    /* Otherwise the first large reply raises the threshold, and every later one stays in the heap. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    int signals = signalfd(-1, &wanted, SFD_CLOEXEC);
    int rc =
        signals < 0 ? error_errno(&err, "cannot receive signals") : adopt(&service, &call->profiles, &err);
    if (rc == 0)
        rc = start(&service, &err) < 0 ? -1 : serve(&service, signals, &err);
    listener_close(service.listener);
    free_supervisors(&service.supervisors);
    profile_list_free(&service.reloaded);
    free(service.listen);
    if (signals >= 0)
        close(signals);
    if (rc < 0)
        return output_error(&err);
    say("stopped");
    return STATUS_DONE;
}
