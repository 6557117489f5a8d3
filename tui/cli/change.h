/* The way of every change: plan, show, confirm, run, follow. */
#ifndef FLINTOP_TUI_CLI_CHANGE_H
#define FLINTOP_TUI_CLI_CHANGE_H

#include "tui/cli/command.h"

struct change {
    struct request *requests;
    size_t count;
    bool routine;      /* it needs no confirmation, unless on a terminal its plan wants something typed */
    bool confirmed;    /* with others, so it is not asked about again */
    bool waits;        /* for a refusal that will lapse by itself; only with one request */
    bool after_others; /* this command has already changed something */
};

/* Adds the invocation's --force and --plugin to the requests, and returns the exit status. */
int change_make(const struct invocation *call, const struct change *change);
/* The same for requests that build on each other. Each is planned after the effects of those before, all are
 * confirmed at once, and then each is planned afresh and run. */
int change_make_in_turn(const struct invocation *call, const struct change *change);
void change_clear(struct change *change);
/* Whether a change may be confirmed: by --yes, or by asking. */
bool change_can_be_confirmed(const struct invocation *call);

#endif
