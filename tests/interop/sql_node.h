/* A node with the real SQL plugin from SQL_PLUGIN_ZIP, whose EMR Serverless is tests/tools/emr_standin.py. */
#ifndef TESTS_INTEROP_SQL_NODE_H
#define TESTS_INTEROP_SQL_NODE_H

#include "tests/interop/plugin_node.h"

/* The one application that the EMR stand-in has. */
#define EMR_APPLICATION "00standin"

/* For plugin_node_start or secured_node_start. Fails unless the plugin's AWS SDK would call loopback. */
struct plugin_node sql_node_describe(struct sandbox *box);
/* A group's setup, which starts such a node without the security plugin. */
int sql_node_setup(void **state);

/* Starts EMR for this sandbox, and registers the sandbox's data source with the SQL plugin. A job is
 * `command` with the arguments of spark-submit, or Flint's stand-in if that is NULL. The stand-ins keep their
 * files in the sandbox's folder spark/. */
void emr_start(struct sandbox *box, const char *const *command);
/* How many times EMR's journal has this text. */
int emr_count(struct sandbox *box, const char *text);
/* Runs that have started and not ended. */
int emr_live_runs(struct sandbox *box);

#endif
