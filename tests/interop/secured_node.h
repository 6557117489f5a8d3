/* A node with the real security plugin, TLS, and the roles that the docs print. The os_ helpers use its admin
 * certificate. */
#ifndef TESTS_INTEROP_SECURED_NODE_H
#define TESTS_INTEROP_SECURED_NODE_H

#include "tests/interop/plugin_node.h"

/* The three ways to set plugins.security.system_indices. */
enum log_protection {
    LOG_OPEN,          /* the plugin's default */
    LOG_HIDDEN,        /* .enabled, as in the demo set-up */
    LOG_BY_PERMISSION, /* .enabled and .permission.enabled */
};

/* `more` has further plugins, settings and files, or is NULL. */
void secured_node_start(struct sandbox *box, enum log_protection protection, const struct plugin_node *more);

/* From now on flintop logs in as a user of this sandbox who has just these roles. Each is one that the docs
 * print, the same with "_least" added for that role without its optional lines, or the plugin's own. */
#define LOG_IN(box, ...) secured_log_in((box), WORDS(__VA_ARGS__))
void secured_log_in(struct sandbox *box, const char *const *roles);
/* Or with the admin certificate, in place of a user. */
void secured_log_in_as_admin(struct sandbox *box);

/* Sends a request as that user. The reply is its text, then a line with its status. */
const char *secured_request(struct sandbox *box, const char *method, const char *body, const char *path);

#endif
