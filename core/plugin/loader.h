/* The search path, and dlopen. Loading runs a plugin's code, so do it only in a child process. */
#ifndef FLINTOP_PLUGIN_LOADER_H
#define FLINTOP_PLUGIN_LOADER_H

#include <flintop/plugin.h>

#include "core/config/settings.h"

/* Every *.so on the search path, in its order. */
MUST_CHECK int loader_list_files(struct text_list *paths, const struct settings *settings, struct error *err);
/* The file's name without folder and ".so". The caller frees it. */
char *loader_stem(const char *path);
/* Fills `out` with a copy of the descriptor, in which hooks that it is too old to have are NULL. On failure
 * it still holds the ABI version, if there was one. The file stays loaded. */
MUST_CHECK int loader_open(struct flintop_plugin *out, const char *path, struct error *err);

#endif
