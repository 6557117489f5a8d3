/* `flintop serve` in a sandbox, with a shared history of the sandbox's own. */
#ifndef TESTS_SUPPORT_SERVING_H
#define TESTS_SUPPORT_SERVING_H

#include "tests/support/support.h"

/* A receiver that adds each notice to the sandbox's file `notices`. */
#define NOTIFY_FILE "[notify file]\ncommand = sh -c 'cat >>notices'\n"

/* Writes the config file: quick timings, a free port, and then `sections`. */
void serve_configure(struct sandbox *box, const char *sections);
const char *serve_history(struct sandbox *box);
/* Whether its standard error has the text by now. Fails the test if it has ended. */
bool serve_said(struct program *serve, const char *text);
/* Starts one and waits until it has read the cluster. */
#define SERVE(box, ...) serve_await(FLINTOP_START((box), __VA_ARGS__))
struct program *serve_await(struct program *serve);
/* With SIGTERM; checks that it exits 0. */
void serve_stop(struct program *serve);
int serve_port(struct program *serve);
/* The body of a page of a server on loopback; "" if there is no answer. */
const char *loopback_page(struct sandbox *box, int port, const char *path);
/* The notices in that file with this `event` and `problem`, as an array. */
json_t *serve_notices(struct sandbox *box, const char *event, const char *problem);
#define NOTICE_COUNT(box, event, problem) json_array_size(serve_notices((box), (event), (problem)))

#endif
