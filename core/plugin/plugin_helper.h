/* The process that lists plugins, and chooses one for a question. It loads none itself. */
#ifndef FLINTOP_PLUGIN_PLUGIN_HELPER_H
#define FLINTOP_PLUGIN_PLUGIN_HELPER_H

#include "core/config/settings.h"

/* The main function of PLUGINS_ROLE; returns the exit status. */
int plugins_main(const struct settings *settings, const json_t *task);

#endif
