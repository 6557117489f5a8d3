/* The rows that a command's globs and --filter pick. */
#ifndef FLINTOP_TUI_CLI_SELECTION_H
#define FLINTOP_TUI_CLI_SELECTION_H

#include "core/poll/snapshot.h"
#include "tui/cli/command.h"

struct selection {
    struct snapshot *snapshot;
    const struct snapshot_row **rows; /* worst first */
    size_t count;
    bool log_blocked; /* for an index that was meant, whatever its condition, unless it is acked or dropped */
    struct text_list mistakes; /* what was asked for and does not exist, so that less was picked than meant */
};

bool selection_is_glob(const char *operand);
/* Whether a glob or a name among the operands means this index. With none, any is meant. */
bool selection_names(const struct text_list *operands, const char *index);

/* Reads the cluster. With no operand, every index is picked. Warns of the mistakes on standard error. */
MUST_CHECK int selection_read(struct selection *out, const struct invocation *call, struct error *err);
/* The same, but the caller tells of the mistakes. `confirmed` takes a second look at what may be stuck: see
 * snapshot_read_confirmed. */
MUST_CHECK int selection_read_quietly(struct selection *out, const struct invocation *call, bool confirmed,
                                      struct error *err);
/* Why there may be more indices than were seen, or NULL. */
const char *selection_blind_spot(const struct selection *selection);
/* The first operand that names no index of the cluster, or NULL. */
const char *selection_unmatched(const struct selection *selection, const struct invocation *call);
/* For that operand: "no index matches NAME", `more`, and the nearest names. The caller frees it. */
char *selection_no_match_text(const struct selection *selection, const char *operand, const char *more);
/* Whether the banner is true of the picked rows. */
bool selection_has_banner(const struct selection *selection, const struct banner *banner);
void selection_free(struct selection *selection);

#endif
