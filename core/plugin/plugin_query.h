/* Loading one plugin file in a child process, and getting one answer from it. */
#ifndef FLINTOP_PLUGIN_PLUGIN_QUERY_H
#define FLINTOP_PLUGIN_PLUGIN_QUERY_H

#include <sys/types.h>

#include "core/plugin/plugins.h"

struct plugin_query {
    pid_t pid;
    int fd;
    const char *path;
    int64_t limit_ms, deadline_ms;
};

/* Without `question`, the answer only describes the plugin. With one, a plugin of its `name` also answers it.
 * `path` must outlive the query. */
struct plugin_query plugin_query_start(const struct settings *settings, const char *path,
                                       const struct plugin_question *question);
/* Always gives an answer, with a `problem` if the file cannot be used. */
struct plugin_answer plugin_query_finish(struct plugin_query *query);

#endif
