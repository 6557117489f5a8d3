/* Loading one plugin file in a child process, and getting one answer from it. */
#ifndef FLINTOP_PLUGIN_PLUGIN_QUERY_H
#define FLINTOP_PLUGIN_PLUGIN_QUERY_H

#include <sys/types.h>

#include "core/config/settings.h"

struct plugin_query {
    pid_t pid;
    int fd;
    const char *path;
    int64_t limit_ms, deadline_ms;
};

/* Without `question`, the answer only describes the plugin. `path` must outlive the interview. */
struct plugin_query plugin_query_start(const struct settings *settings, const char *path,
                                       const json_t *question);
/* Always gives an answer. A description has path, name, summary, role, abi_major, abi_minor, and `problem` if
 * the file cannot be used. With a question it also has `serves`, then `refusal`, or `warnings` and `steps`.
 */
json_t *plugin_query_finish(struct plugin_query *interview);

#endif
