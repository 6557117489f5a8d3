/* --since and --until. */
#ifndef FLINTOP_TUI_CLI_PERIOD_H
#define FLINTOP_TUI_CLI_PERIOD_H

#include "tui/cli/command.h"

struct period {
    int64_t since_ms;
    int64_t until_ms; /* 0: now */
};

/* "12h" ago, or a time such as "2026-05-01T22:00Z", which is local unless it names its zone. */
MUST_CHECK int moment_parse(int64_t *out_ms, const char *text, int64_t now_ms, struct error *err);
/* Without --since, it is the day before its end. */
MUST_CHECK int period_read(struct period *out, const struct invocation *call, struct error *err);

#endif
