/* A throwaway OpenSearch node with real plugins, which the os_ helpers and later sandboxes then use. */
#ifndef TESTS_INTEROP_PLUGIN_NODE_H
#define TESTS_INTEROP_PLUGIN_NODE_H

#include "tests/support/support.h"

/* Each text is whole lines, or NULL. */
struct plugin_node {
    const char *const *plugins; /* names from scripts/opensearch-plugins.txt, or the full paths of zips */
    const char *settings;       /* for opensearch.yml */
    const char *jvm_options;
    const char *environment; /* NAME=VALUE */
    const char *files;       /* a folder with config/NAME and home/plugins/PLUGIN/NAME, copied to the node */
};

/* Returns once the node is ready. A running node that is set up so already is kept. One with the same plugins
 * restarts with its data; any other is replaced. The runner removes the last. `box` may be offline. */
void plugin_node_start(struct sandbox *box, const struct plugin_node *node);

#endif
