#include "lib/refresh/hooks.h"
#include "lib/refresh/refresh.h"

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD,   .role = FLINTOP_STREAMING,
    .name = "auto",        .summary = "Follows a local table's files as they arrive, grow and go",
    .run = refresh_stream, HOOKS_FOR_FILES,
};
