/* A client's credentials, and the headers that they become. */
#ifndef FLINTOP_HTTP_LOGIN_H
#define FLINTOP_HTTP_LOGIN_H

#include <stdatomic.h>

#include "core/config/endpoint.h"
#include "core/config/settings.h"
#include "core/http/gate.h"
#include "core/http/reply.h"

struct login;

/* Refuses settings that cannot work, and runs no command. The arguments must outlive it. */
MUST_CHECK int login_new(struct login **out, const struct settings *settings, const struct endpoint *endpoint,
                         const atomic_bool *cancelled, struct error *err);
void login_free(struct login *login);

/* Adds the request's header lines, and gives the path and query to send, with the URL's prefix; the caller
 * frees that. Reads the credentials again when they are about to expire. */
MUST_CHECK int login_prepare(char **target, struct text_list *headers, struct login *login,
                             const struct http_request *request, struct error *err);
/* Rises whenever the credentials change. */
unsigned login_generation(const struct login *login);
/* After a refusal: reads the credentials again, unless that was just done. */
void login_renew(struct login *login, const struct http_reply *refusal);
/* Blanks out the secrets that an error reply may echo. */
void login_redact(const struct login *login, struct buffer *text);
/* Who logs in and how, without secrets. The caller frees it. */
char *login_describe(const struct login *login);

#endif
